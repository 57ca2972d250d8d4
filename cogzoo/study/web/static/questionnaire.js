import { button, buttons, card, el, line, prose } from "./dom.js";

const radio = (common, value) => el("label", {}, el("input", { ...common, type: "radio", value }), String(value));

// Each gives an item's inputs. `common` holds their name, and whether an answer is required.
const INPUTS = {
  scale({ points, labels }, common) {
    const [low, high] = labels.map((label) => el("span", {}, label));
    return el("div", { className: "scale" }, low, Array.from({ length: points }, (_, index) => radio(common, index + 1)), high);
  },
  choice: ({ options }, common) => options.map((option) => radio(common, option)),
  number: ({ low, high, question }, common) => el("input", { ...common, type: "number", step: "any", min: low, max: high, ariaLabel: question }),
  text: ({ question }, common, most) => [
    el("textarea", { ...common, rows: 3, maxLength: most, ariaLabel: question }),
    line(`At most ${most.toLocaleString("en")} characters.`, "soft"),
  ],
};

export function questionnaire({ html, items, page, most_characters }, { answer, draft }) {
  const groups = items.map((item, index) => {
    const inputs = INPUTS[item.kind](item, { name: `q${index}`, required: item.required }, most_characters);
    return el("fieldset", {}, el("legend", {}, item.question, !item.required && " (optional)"), inputs);
  });
  const form = el("form", { onsubmit: (event) => event.preventDefault() }, groups);
  for (const [name, value] of Object.entries(draft.values)) form.elements[name].value = value;
  form.oninput = ({ target }) => {
    draft.values[target.name] = target.value;
    draft.save();
  };
  const valueOf = ({ kind }, index) => {
    const { value } = form.elements[`q${index}`];
    if (value === "") return null;
    return kind === "scale" || kind === "number" ? Number(value) : value;
  };
  const submit = () => form.reportValidity() && answer({ values: items.map(valueOf) });
  card("form", prose(html), form, buttons(page[1] > 1 && line(`Page ${page[0]} of ${page[1]}`, "soft"), button("Submit", submit)));
}
