// Any task that one person plays a step at a time. Times are taken here, from the screen refresh that first shows
// the stimulus.
import { animate, el, keyHelp, stage, write } from "./dom.js";
import { paint, scaleFor } from "./painter.js";

const NAMED_KEYS = { Space: "space", ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

// Where the layout gives no Latin letter or digit, the key's place on the keyboard counts.
const keyOf = ({ key, code }) => NAMED_KEYS[code] ?? (/^[a-z\d]$/i.test(key) ? key : code.replace(/^(Key|Digit)/, "")).toLowerCase();

function stageFor({ picture, flashed }) {
  // Around a flashed stimulus the whole page has its background, so that the eye is adapted to it.
  document.body.style.setProperty("--surround", picture.background);
  return stage(picture.width, picture.height, flashed ? "flashed" : "", scaleFor(picture));
}

function stimulus(screen, { answer, signal }) {
  const { picture, questions, flashed, progress } = screen;
  const { pen, keys } = stageFor(screen);
  const words = flashed ? picture.shapes.filter(({ kind }) => kind === "Text") : [];
  const draw = (shapes) => {
    paint(pen, { ...picture, shapes });
    write(pen, `${progress[0]} / ${progress[1]}`, picture.width - 12, picture.height - 14, { align: "right", size: 14, colour: "#444444" });
  };
  const ask = ({ prompt, options }) => keys.replaceChildren(prompt, ...keyHelp(options));
  const response = { answers: [], times: [] };
  const finish = () => {
    if (response.answers.length === questions.length && (!flashed || "shown" in response)) answer(response);
  };
  let start, onset, last, askedAt;
  draw(words);
  if (screen.fixation_ms) write(pen, "+", picture.width / 2, picture.height / 2, { size: 36 });
  ask(questions[0]);
  animate(signal, (now) => {
    const halfARefresh = (now - (last ?? now)) / 2;
    [start, last] = [start ?? now, now];
    if (onset === undefined && now - start >= screen.fixation_ms) {
      onset = askedAt = now;
      draw(picture.shapes);
      document.body.dataset.screen = "respond";
    } else if (flashed && !("shown" in response) && now - onset + halfARefresh >= screen.stimulus_ms) {
      draw(words);
      response.shown = (now - onset) / 1000;
      finish();
    }
  });
  const onKey = (event) => {
    const question = questions[response.answers.length];
    const chosen = question?.options.findIndex(([key]) => key === keyOf(event)) ?? -1;
    if (chosen < 0 || event.ctrlKey || event.metaKey) return;
    event.preventDefault(); // space and the arrows would scroll
    if (event.repeat || !(event.timeStamp >= askedAt)) return;
    response.answers.push(chosen);
    response.times.push((event.timeStamp - askedAt) / 1000);
    askedAt = event.timeStamp;
    if (response.answers.length < questions.length) ask(questions[response.answers.length]);
    finish();
  };
  addEventListener("keydown", onKey, { signal });
}

function marked(screen) {
  const { pen, keys } = stageFor(screen);
  paint(pen, screen.picture);
  keys.append(el("strong", { className: screen.good ? "good" : "bad" }, screen.text));
}

export const SCREENS = { stimulus, marked };
export const MESSAGES = {};
