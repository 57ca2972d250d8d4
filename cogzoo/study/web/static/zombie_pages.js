// The screens around Zombie Escape's trials. Each says what is happening, to whom, and what limit applies.
import { COLOURS, card, clock, el, heading, line } from "./dom.js";
import { presenceCheck } from "./pages.js";

export const SEATS = [COLOURS.red, COLOURS.blue];
const ENDS = "The study ends if the time runs out.";
const CALLS = {
  start: ["Ready to play?", "Put your fingers on F and J, or on the arrow keys."],
  partner: ["A partner is here", "Put your fingers on F and J, or on the arrow keys. If the time runs out, they move on."],
  missed: ["Are you still there?", `You did not answer in time, so the game has not started. ${ENDS}`],
  offline: ["Your connection dropped", `Your page was reloaded or lost its connection. The game is waiting for you. ${ENDS}`],
  hidden: ["You left this tab", `The game is waiting for you. ${ENDS}`],
  idle: ["Are you still there?", `You pressed no key in the last trials, so the game is waiting for you. ${ENDS}`],
  break: ["The break is over", ENDS],
};
const RELEASE = "If they are not back in time, you need not wait any longer.";
const PAUSES = {
  call: "They have been asked to confirm that they are there.",
  offline: `Their connection dropped. ${RELEASE}`,
  hidden: `They have left the study's tab, and have been called back. ${RELEASE}`,
  idle: `They pressed no key in the last trials, and have been called back. ${RELEASE}`,
  break: `They have not ended their break yet. ${RELEASE}`,
};
const WAITING_AGAIN = { no_answer: "That partner did not answer.", partner_left: "Your partner left before the first trial was over." };

const timed = (seconds, signal, title, ...texts) => card("centred", heading(title), texts.map((text) => line(text)), clock(seconds, signal));

function voidedBecause({ by, interruptions: [used, allowed] }) {
  const cause = { you: "your page was reloaded or lost its connection", partner: "your partner's connection dropped", server: "of a fault on our side" };
  return `The last trial did not count, because ${cause[by]}.${by === "you" ? ` You have used ${used} of ${allowed} such interruptions.` : ""}`;
}

function announce({ seat, speeds, environment, wins, losses, voided, practice }) {
  const row = (index) => {
    const bar = el("div", { className: "bar" });
    Object.assign(bar.style, { width: `${(100 * speeds[index]) / Math.max(...speeds)}%`, background: SEATS[index] });
    return el("div", { className: "speed" }, index === seat ? "You" : "Partner", bar, el("span", {}, `${Math.round(speeds[index])} px/s`));
  };
  const gap = speeds[seat] - speeds[1 - seat];
  const pace = gap ? `${gap > 0 ? "faster" : "slower"} than` : "as fast as";
  card(
    "centred keyed",
    heading(`${practice ? "Practice: environment" : "Environment"} ${environment[0]} of ${environment[1]}`),
    voided && line(voidedBecause(voided), "warning"),
    line(`You are the ${["upper, red", "lower, blue"][seat]} dot, and ${pace} your partner.`),
    row(0),
    row(1),
    line(`This environment ends after ${wins[1]} successes or ${losses[1]} failures.`, "soft"),
  );
}

export const SCREENS = {
  announce,
  present: presenceCheck(CALLS),
  waiting: ({ seconds, notice }, { signal }) =>
    timed(seconds, signal, "Looking for a partner", WAITING_AGAIN[notice], "Please keep this page open. A tone calls you when somebody is here. You wait at most:"),
  paused: ({ seconds, reason }, { signal }) => timed(seconds, signal, "Waiting for your partner", PAUSES[reason]),
  break: ({ seconds }, { signal }) => timed(seconds, signal, "Take a break", "Please keep this page open, and stay near it."),
};
