import { button, buttons, card, clock, el, paragraphs } from "./dom.js";

const heading = (text) => el("h1", {}, text);
const ENDINGS = {
  completed: ["All done", "Thank you for taking part."],
  no_consent: ["You did not consent", "Nothing more is needed from you."],
  failed_check: ["The study has ended", "Some answers about the instructions were still wrong, so you cannot go on."],
  no_partner: ["No partner came", "We are sorry that nobody joined in time."],
  partner_left: ["Your partner has left", "We are sorry. The study cannot go on without them."],
  dropped: ["The study has ended", "You were away or disconnected for too long."],
};

function instructions({ title, pages, questions, attempts_left }, { answer }) {
  const showPage = (index) => {
    if (index === pages.length) return questions.length ? showQuestions() : answer({ answers: [] });
    const last = index === pages.length - 1 && !questions.length;
    card(
      "",
      heading(title),
      attempts_left && el("p", { className: "warning" }, `Not every answer was right. Please read again. Tries left: ${attempts_left}.`),
      paragraphs(pages[index]),
      el("p", { className: "soft" }, `Page ${index + 1} of ${pages.length}`),
      buttons(index > 0 && button("Back", () => showPage(index - 1), "plain"), button(last ? "Start" : "Next", () => showPage(index + 1))),
    );
  };
  const showQuestions = () => {
    const option = (name, value) => el("label", {}, el("input", { type: "radio", name, value, required: true }), value);
    const groups = questions.map(({ question, options }, index) =>
      el("fieldset", {}, el("legend", {}, question), options.map((value) => option(`q${index}`, value))),
    );
    const back = pages.length > 0 && button("Back", () => showPage(pages.length - 1), "plain");
    const form = el("form", {}, groups, buttons(back, el("button", {}, "Submit")));
    form.onsubmit = (event) => {
      event.preventDefault();
      answer({ answers: [...new FormData(form).values()] });
    };
    card("", heading("A quick check"), form);
  };
  showPage(0);
}

function done({ outcome, code, bonus, prolific, again }, { startAgain }) {
  const [title, text] = ENDINGS[outcome];
  const href = `https://app.prolific.com/submissions/complete?cc=${encodeURIComponent(code)}`;
  card(
    "centred",
    heading(title),
    el("p", {}, text),
    bonus && el("p", {}, `${outcome === "completed" ? "Your bonus" : "Your payment"}: ${bonus}`),
    el("p", { className: "soft" }, "Your completion code"),
    el("p", { className: "big", id: "code" }, code),
    buttons(prolific && el("a", { className: "button", href }, "Return to Prolific"), again && button("Play again", startAgain)),
  );
}

function ready({ done, seconds }, { answer, signal }) {
  addEventListener("keydown", (event) => event.code === "Space" && !event.repeat && answer(), { signal });
  card(
    "centred",
    heading("Ready?"),
    done?.[0] > 0 && el("p", {}, `You have done ${done[0]} of ${done[1]} rounds. Rest if you like.`),
    seconds !== undefined && [el("p", {}, "Go on before the time runs out, or the study ends."), clock(seconds, signal)],
    buttons(button("Continue (space)", () => answer())),
  );
}

const timed = (title, text) => ({ seconds }, { signal }) => card("centred", heading(title), el("p", {}, text), clock(seconds, signal));
const plain = ({ text }) => card("centred", el("p", {}, text));

export const SCREENS = {
  consent: ({ title, text }, { answer }) =>
    card(
      "",
      heading(title),
      paragraphs(text),
      buttons(button("I do not agree", () => answer({ agree: false }), "plain"), button("I agree", () => answer({ agree: true }))),
    ),
  instructions,
  ready,
  done,
  waiting: timed("Looking for a partner", "Please keep this page open. The game starts as soon as you have one."),
  paused: timed("Waiting for your partner", "Their connection dropped. An unfinished trial will start again."),
  break: timed("Take a break", "Please stay near this page."),
  message: plain,
  refused: plain,
};
