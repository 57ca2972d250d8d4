// Any task that one person plays a step at a time. Times are taken here, from the screen refresh that first shows
// the stimulus. The response so far is kept as the screen's draft, so a reload loses no key press.
import { animate, button, buttons, card, el, heading, keyHelp, line, stage, write } from "./dom.js";
import { onKey } from "./keys.js";
import { pressSpace } from "./pages.js";
import { hasBitmap, inkOn, paint } from "./painter.js";

const MOST_LISTED = 12; // options in the line of keys

function stageFor({ picture, flashed }) {
  // Around a flashed stimulus the whole page has its background, so that the eye is adapted to it.
  document.body.style.setProperty("--surround", picture.background);
  document.body.style.setProperty("--on-surround", inkOn(picture.background));
  return stage(picture.width, picture.height, flashed ? "flashed" : "", flashed && hasBitmap(picture) ? 1 : devicePixelRatio);
}

function help({ prompt, options }) {
  const isLong = options.length > MOST_LISTED;
  return [el("span", {}, prompt), ...(isLong ? [...keyHelp(options.slice(0, 2)), "…", ...keyHelp(options.slice(-2))] : keyHelp(options))];
}

function stimulus(screen, page) {
  const response = page.draft.values;
  if (response.answers?.length === screen.questions.length) return page.answer(response); // it only had to be sent
  if (!page.isFirst && !response.answers) return present(screen, page);
  const kept = response.answers?.length ? "Your answer so far is kept, and the next question follows." : "You will see it again.";
  document.body.dataset.screen = "resume";
  const notice = response.answers && line(`The page was reloaded during a trial, which is noted with it. ${kept}`);
  pressSpace(page.signal, () => present(screen, page), heading("Ready to go on?"), notice);
}

function present(screen, { answer, note, draft, connection, signal }) {
  const { picture, questions, flashed, progress } = screen;
  const { pen, keys } = stageFor(screen);
  const response = draft.values;
  const isResumed = Boolean(response.answers);
  const hasChosen = response.answers?.length > 0;
  const words = flashed ? picture.shapes.filter(({ kind }) => kind === "Text") : [];
  const draw = (shapes) => paint(pen, { ...picture, shapes }, flashed);
  const count = el("span", { className: "count" }, `${screen.practice ? "Practice " : ""}${progress[0]} / ${progress[1]}`);
  const ask = () => keys.replaceChildren(...help(questions[response.answers?.length ?? 0]), count);
  const isAnswered = () => response.answers.length === questions.length;
  let start, last, onset, askedAt, hiddenAt, isFlashing;

  function update() {
    draft.save();
    if (isAnswered() && !isFlashing) answer(response);
  }

  function begin(now) {
    onset = askedAt = now;
    if (!isResumed) Object.assign(response, { answers: [], times: [], interruptions: 0, hidden: 0 });
    else if (!response.isCounted) response.interruptions += 1;
    response.isCounted = false;
    isFlashing = flashed && !hasChosen; // once a choice is made, a second look must not inform the rating
    draw(flashed && hasChosen ? words : picture.shapes);
    document.body.dataset.screen = "respond";
    draft.save();
  }

  function endFlash(now) {
    draw(words);
    [response.shown, isFlashing] = [(now - onset) / 1000, false];
    update();
  }

  function onVisibility() {
    const now = performance.now();
    start = last = undefined; // a fixation cross starts again
    if (onset === undefined || (isAnswered() && !isFlashing)) return;
    response.hidden += document.hidden ? 0.001 : (now - hiddenAt) / 1000; // so that it is marked even if never shown again
    hiddenAt = now;
    if (isFlashing) endFlash(now);
    else draft.save();
  }

  function onLost() {
    if (onset === undefined || isAnswered() || response.isCounted) return;
    Object.assign(response, { interruptions: response.interruptions + 1, isCounted: true });
    draft.save();
  }

  function onPress(key, { timeStamp }) {
    const chosen = questions[response.answers?.length]?.options.findIndex(([each]) => each === key) ?? -1;
    if (chosen < 0 || !(timeStamp >= askedAt)) return;
    const lostItsClock = hasChosen && askedAt === onset;
    response.answers.push(chosen);
    response.times.push(lostItsClock ? null : (timeStamp - askedAt) / 1000);
    askedAt = timeStamp;
    if (!isAnswered()) {
      ask();
      note({ answers: response.answers });
    }
    update();
  }

  const fixation = hasChosen ? 0 : screen.fixation_ms;
  document.body.dataset.screen = "stimulus";
  draw(words);
  if (fixation) write(pen, "+", picture.width / 2, picture.height / 2, { size: 36, colour: inkOn(picture.background) });
  ask();
  animate(signal, (now) => {
    const halfARefresh = (now - (last ?? now)) / 2;
    [start, last] = [start ?? now, now];
    if (onset === undefined && now - start >= fixation && !document.hidden) begin(now);
    else if (isFlashing && now - onset + halfARefresh >= screen.stimulus_ms) endFlash(now);
  });
  document.addEventListener("visibilitychange", onVisibility, { signal });
  connection.addEventListener("lost", onLost);
  onKey(signal, onPress);
}

function marked(screen) {
  const { pen, keys } = stageFor(screen);
  paint(pen, screen.picture);
  keys.append(el("strong", { className: screen.good ? "good" : "bad" }, screen.text));
}

function ready({ done, practice }, { answer, signal }) {
  onKey(signal, (key) => key === "space" && answer());
  card(
    "centred keyed",
    heading(practice ? "Ready to practise?" : "Ready?"),
    line(done[0] > 0 ? `You have done ${done[0]} of ${done[1]} rounds. Rest if you like.` : `Rounds in this part: ${done[1]}.`),
    buttons(button("Continue (space)", () => answer())),
  );
}

export const SCREENS = { stimulus, marked, ready };
export const MESSAGES = {};
