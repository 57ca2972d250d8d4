import { callBack } from "./attention.js";
import { button, buttons, card, clock, el, heading, line, prose } from "./dom.js";
import { onKey } from "./keys.js";
import { illustration } from "./painter.js";

const ENDINGS = {
  completed: ["All done", "Thank you for taking part."],
  no_consent: ["You did not consent", "Nothing more is needed from you."],
  failed_check: ["The study has ended", "Some answers about the instructions were still wrong, so you cannot go on."],
  full: ["The study is full", "We are sorry. The last place has just been taken."],
  no_partner: ["No partner came", "We are sorry that nobody joined in time."],
  partner_left: ["Your partner has left", "We are sorry. The study cannot go on without them."],
  dropped: ["The study has ended", "You were away or disconnected for too long, or too often."],
};

// A screen that only the space bar gets past, which shows that somebody is at a keyboard.
export function pressSpace(signal, action, ...children) {
  const pressed = new AbortController();
  signal.addEventListener("abort", () => pressed.abort());
  onKey(pressed.signal, (key) => {
    if (key !== "space") return;
    pressed.abort();
    action();
  });
  card("centred keyed", ...children, el("p", { className: "call" }, "Press the ", el("kbd", {}, "space bar"), " to go on."));
}

function consent({ title, html }, { answer, signal }) {
  const ask = () => {
    document.body.dataset.screen = "consent";
    const choice = (label, agree, kind) => button(label, () => answer({ agree }), kind);
    card("", heading(title), prose(html), buttons(choice("I do not agree", false, "plain"), choice("I agree", true)));
  };
  if (!navigator.maxTouchPoints && !matchMedia("(pointer: coarse)").matches) return ask();
  document.body.dataset.screen = "keyboard";
  const advice = "If this device has none, open the same link on a computer. You lose nothing by doing so.";
  pressSpace(signal, ask, heading("This study needs a keyboard"), line(advice));
}

function instructions({ title, pages, questions, failed, attempts }, { answer }) {
  const tries = `You have ${attempts - failed} ${attempts - failed === 1 ? "try" : "tries"}${failed ? " left" : ""}.`;
  const groups = questions.map(({ question, options }, index) => {
    const option = (value) => el("label", {}, el("input", { type: "radio", name: `q${index}`, value, required: true }), value);
    return el("fieldset", {}, el("legend", {}, question), options.map(option));
  });
  const form = el("form", { className: "check", onsubmit: (event) => event.preventDefault() }, groups);
  const submit = () => form.reportValidity() && answer({ answers: [...new FormData(form).values()] });
  const showQuestions = () => {
    const back = pages.length > 0 && button("Read again", () => showPage(0), "plain");
    const advice = `${tries} You may read the instructions again before you answer.`;
    card("wide", heading("A quick check"), line(advice, "soft"), form, buttons(back, button("Submit", submit)));
  };
  const showPage = (index) => {
    if (index === pages.length) return questions.length ? showQuestions() : answer({ answers: [] });
    const { html, picture } = pages[index];
    const isLast = index === pages.length - 1 && !questions.length;
    card(
      picture ? "wide" : "",
      heading(title),
      failed > 0 && line(`Not every answer was right. Please read again. ${tries}`, "warning"),
      picture ? el("div", { className: "illustrated" }, prose(html), illustration(picture)) : prose(html),
      buttons(
        line(`Page ${index + 1} of ${pages.length}`, "soft"),
        index > 0 && button("Back", () => showPage(index - 1), "plain"),
        button(isLast ? "Start" : "Next", () => showPage(index + 1)),
      ),
    );
  };
  showPage(0);
}

function done({ outcome, debrief, successes, code, action, bonus, prolific, again }, { note, startAgain }) {
  const [title, text] = ENDINGS[outcome];
  const href = `https://app.prolific.com/submissions/complete?cc=${encodeURIComponent(code)}`;
  const isApproved = action === "approve";
  const payment = isApproved ? `Your bonus: ${bonus}` : `You will be paid ${bonus}, in place of the advertised reward.`;
  const showCode = () => {
    document.body.dataset.screen = "done";
    card(
      "centred",
      heading(title),
      line(successes === null ? text : `${text} You had ${successes} ${successes === 1 ? "success" : "successes"}.`),
      bonus && line(payment),
      prolific && !isApproved && line("On Prolific, please return your submission. That is not a rejection."),
      line(prolific ? "Your completion code for Prolific:" : "If you were asked for a completion code, it is:", "soft"),
      el("p", { className: "big", id: "code" }, code),
      buttons(prolific && el("a", { className: "button", href }, "Return to Prolific"), again && button("Play again", startAgain)),
    );
    note();
  };
  if (!debrief) return showCode();
  document.body.dataset.screen = "debrief";
  card("", heading("About this study"), prose(debrief), buttons(button("Show my completion code", showCode)));
}

// `wording` has a title and a text for each reason that the server may give.
export const presenceCheck = (wording) => ({ reason, seconds, practice }, { answer, signal }) => {
  const [title, text] = wording[reason];
  const accept = () => {
    answer();
    card("centred", line("One moment..."));
  };
  callBack(`▶ ${title}`, signal);
  pressSpace(signal, accept, heading(title), line(text), practice && line("This part is practice."), clock(seconds, signal));
};

export const SCREENS = { consent, instructions, done, refused: ({ text }) => card("centred", line(text)) };
