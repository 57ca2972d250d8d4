// Draws the server's frames. It knows no rule: it only carries motion forward between frames, and by the round
// trip, so that what is on the screen is where things will be when a key pressed now arrives.
import { COLOURS, animate, disc, keyHelp, stage, write } from "./dom.js";
import { keyOf } from "./keys.js";
import * as pages from "./zombie_pages.js";

const DIRECTIONS = { f: -1, left: -1, j: 1, right: 1 };
const LONGEST_GUESS = 0.35; // seconds
const EASING = 0.05; // seconds over which a correction is spread

const held = new Map(); // each key's direction, by its place on the keyboard
let turns = [{ at: 0, direction: 0 }]; // this player's recent changes of direction
let report = null;
let latest, previous, shown;
let roundTrip = 0;

function steer() {
  const direction = Math.sign([...held.values()].reduce((sum, each) => sum + each, 0));
  if (direction === turns.at(-1).direction) return;
  turns = [...turns.slice(-20), { at: performance.now() / 1000, direction }];
  report?.({ type: "move", value: direction + 1 });
}

function release() {
  held.clear();
  steer();
}

addEventListener("keydown", (event) => {
  if (!(keyOf(event) in DIRECTIONS)) return;
  held.set(event.code, DIRECTIONS[keyOf(event)]);
  steer();
});
addEventListener("keyup", (event) => held.delete(event.code) && steer());
addEventListener("blur", release);
document.addEventListener("visibilitychange", release);

function receiveFrame(frame, send) {
  if (frame.ping) send({ type: "pong", value: frame.tick });
  roundTrip = (frame.round_trips[latest?.seat ?? 0] ?? 0) / 1000;
  previous = latest;
  latest = { ...frame, seat: previous?.seat, at: performance.now() / 1000 };
}

// Seconds spent moving right, less seconds moving left, between two times.
function travel(from, to) {
  return turns.reduce((sum, { at, direction }, index) => {
    const span = Math.min(turns[index + 1]?.at ?? to, to) - Math.max(at, from);
    return sum + direction * Math.max(span, 0);
  }, 0);
}

function predict(scene, now) {
  if (!previous || latest.tick === 0) return [...latest.x, ...latest.zombie];
  const ahead = Math.min(now - latest.at + roundTrip, LONGEST_GUESS);
  const steps = (ahead * scene.ticks_a_second) / (latest.tick - previous.tick);
  const before = [...previous.x, ...previous.zombie];
  const places = [...latest.x, ...latest.zombie].map((value, index) => value + (value - before[index]) * steps);
  const from = latest.at - roundTrip;
  places[scene.seat] = Math.max(latest.x[scene.seat] + scene.speeds[scene.seat] * travel(from, from + ahead), 0);
  return places;
}

function tally(pen, y, label, [count, total], colour, word) {
  write(pen, label, 16, y, { align: "left" });
  Object.assign(pen, { strokeStyle: COLOURS.ink, lineWidth: 1, fillStyle: colour });
  for (let index = 0; index < total; index++) {
    if (index < count) pen.fillRect(100.5 + 20 * index, y - 7.5, 14, 14);
    pen.strokeRect(100.5 + 20 * index, y - 7.5, 14, 14);
  }
  write(pen, `(${total} ${word})`, 106 + 20 * total, y, { align: "left", colour: COLOURS.grey });
}

function draw(pen, scene, banner, bannerColour) {
  const [width, height, cure] = scene.field;
  pen.clearRect(0, 0, width, height);
  pen.fillStyle = COLOURS.green;
  pen.fillRect(cure - 2, 72, 4, height);
  tally(pen, 24, "Success:", scene.wins, COLOURS.green, "needed");
  tally(pen, 52, "Fail:", scene.losses, COLOURS.red, "allowed");
  write(pen, `${scene.practice ? "Practice environment" : "Environment"}: ${scene.environment[0]} out of ${scene.environment[1]}`, width - 16, 24, { align: "right" });
  if (scene.bonus) write(pen, `Bonus: ${scene.bonus}`, width - 16, 52, { align: "right", colour: COLOURS.grey });
  if (banner) write(pen, banner, width / 2, 150, { size: 56, colour: bannerColour });
  if (!shown) return;
  for (const seat of [0, 1].filter((each) => latest.alive[each])) {
    disc(pen, shown[seat], scene.y[seat], 8, pages.SEATS[seat]);
    write(pen, seat === scene.seat ? "you" : "partner", shown[seat], scene.y[seat] + 44 * seat - 22, { size: 19 });
  }
  const [x, y] = shown.slice(2);
  const away = Math.atan2(latest.zombie[1] - scene.y[latest.target], latest.zombie[0] - latest.x[latest.target]);
  pen.fillStyle = COLOURS.green;
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [-0.42, 0.42]) pen.lineTo(x + 34 * Math.cos(away + side), y + 34 * Math.sin(away + side));
  pen.fill();
}

function field(scene) {
  const { pen, keys } = stage(scene.field[0], scene.field[1]);
  keys.append(...keyHelp([["F", "left"], ["J", "right"]]));
  return pen;
}

function trial(scene, { send, signal }) {
  const pen = field(scene);
  const start = performance.now() / 1000 + (scene.seconds ?? 0);
  let last = performance.now() / 1000;
  [previous, latest, report] = [null, { ...scene.frame, seat: scene.seat, at: start }, send];
  shown = predict(scene, last);
  send({ type: "move", value: turns.at(-1).direction + 1 });
  animate(signal, () => {
    const now = performance.now() / 1000;
    const share = 1 - Math.exp((last - now) / EASING);
    shown = predict(scene, now).map((value, index) => shown[index] + share * (value - shown[index]));
    last = now;
    draw(pen, scene, latest.tick === 0 && String(Math.max(Math.ceil(start - now), 1)));
  });
}

export const MESSAGES = { frame: receiveFrame };
export const SCREENS = {
  ...pages.SCREENS,
  trial,
  feedback: (scene) => draw(field(scene), scene, scene.success ? "Success!" : "Caught", scene.success ? COLOURS.green : COLOURS.red),
};
