// The one-person tasks. Times are taken here, from the screen refresh that first shows the stimulus.
import { COLOURS, animate, card, disc, el, keyHelp, stage, write } from "./dom.js";

const WIDTH = 800;
const HEIGHT = 600;
const [MIDDLE_X, MIDDLE_Y] = [WIDTH / 2, HEIGHT / 2];

function drawClouds(pen, { dots, target }) {
  const colours = [COLOURS.red, COLOURS.green, COLOURS.blue];
  for (const [x, y, cloud] of dots) disc(pen, MIDDLE_X + x, MIDDLE_Y - y, 2.5, colours[cloud]);
  disc(pen, MIDDLE_X + target[0], MIDDLE_Y - target[1], 9, "white");
  disc(pen, MIDDLE_X + target[0], MIDDLE_Y - target[1], 7, COLOURS.ink);
}

// The server has already dithered the grey levels, so they go to the canvas untouched.
function drawGabor(pen, { levels, size }) {
  const image = pen.createImageData(size, size);
  const bytes = atob(levels);
  for (let pixel = 0; pixel < bytes.length; pixel++) {
    image.data.fill(bytes.charCodeAt(pixel), 4 * pixel, 4 * pixel + 3);
    image.data[4 * pixel + 3] = 255;
  }
  pen.putImageData(image, MIDDLE_X - size / 2, MIDDLE_Y - size / 2);
}

function grid(count, top, widest, drawOne) {
  const columns = Math.min(count, count > 20 ? 20 : 10);
  const pitch = Math.min((WIDTH - 80) / columns, widest);
  for (let index = 0; index < count; index++) {
    drawOne(index, MIDDLE_X + ((index % columns) - (columns - 1) / 2) * pitch, top + (Math.floor(index / columns) + 0.5) * pitch, 0.38 * pitch);
  }
}

function drawUrn(pen, { red, size, others }) {
  write(pen, "Your sample", MIDDLE_X, 90, { colour: COLOURS.grey });
  grid(size, 115, 70, (index, x, y, radius) => disc(pen, x, y, radius, index < red ? COLOURS.red : COLOURS.green));
  if (others.length) write(pen, "The others' choices", MIDDLE_X, 290, { colour: COLOURS.grey });
  grid(others.length, 310, 160, (index, x, y, radius) => {
    const { red, confident } = others[index];
    disc(pen, x, y, radius, red ? COLOURS.red : COLOURS.green);
    for (const side of [-1, 1]) disc(pen, x + 0.35 * side * radius, y - radius / 4, radius / 8, "white");
    Object.assign(pen, { strokeStyle: "white", lineWidth: radius / 10, lineCap: "round" });
    pen.beginPath();
    pen.moveTo(x - radius / 2, y + radius * 0.3);
    pen.quadraticCurveTo(x, y + radius * (confident ? 0.85 : 0.3), x + radius / 2, y + radius * 0.3);
    pen.stroke();
    if (radius > 40) write(pen, confident ? "confident" : "unsure", x, y + radius + 20);
  });
}

const DRAW = { "color-clouds": drawClouds, gabor: drawGabor, urn: drawUrn };

function stimulus(screen, { answer, signal }) {
  const flashed = screen.task === "gabor";
  const { pen, keys } = stage(WIDTH, HEIGHT, screen.task, flashed ? 1 : devicePixelRatio);
  const clear = () => {
    pen.fillStyle = flashed ? "#808080" : "white";
    pen.fillRect(0, 0, WIDTH, HEIGHT);
    write(pen, `${screen.progress[0]} / ${screen.progress[1]}`, WIDTH - 16, 22, { align: "right", size: 14, colour: "#555555" });
  };
  const response = {};
  let start, onset, last, chosenAt;
  clear();
  write(pen, "+", MIDDLE_X, MIDDLE_Y, { size: 36 });
  keys.append(...keyHelp(screen.choices));
  const finish = () => {
    const complete = "choice" in response && (!screen.rates || "confidence" in response) && (!flashed || "shown" in response);
    if (complete) answer(response);
  };
  animate(signal, (now) => {
    const halfARefresh = (now - (last ?? now)) / 2;
    [start, last] = [start ?? now, now];
    if (onset === undefined && now - start >= screen.fixation_ms) {
      onset = now;
      clear();
      DRAW[screen.task](pen, screen.stimulus);
      document.body.dataset.screen = "respond";
    } else if (flashed && !("shown" in response) && now - onset + halfARefresh >= screen.stimulus_ms) {
      clear();
      response.shown = (now - onset) / 1000;
      finish();
    }
  });
  const onKey = ({ key: typed, code, repeat, timeStamp, ctrlKey, metaKey }) => {
    // Where the layout gives no Latin letter or digit, the key's place on the keyboard counts.
    const key = (/^[a-z\d]$/i.test(typed) ? typed : code.replace(/^(Key|Digit)/, "")).toLowerCase();
    if (repeat || ctrlKey || metaKey || !(timeStamp >= onset)) return;
    const choice = screen.choices.findIndex(([wanted]) => wanted === key);
    if (!("choice" in response) && choice >= 0) {
      Object.assign(response, { choice, rt: (timeStamp - onset) / 1000 });
      chosenAt = timeStamp;
      if (screen.rates) keys.replaceChildren("How sure are you?", ...keyHelp([["1", "not at all"], ["2", ""], ["3", ""], ["4", "very"]]));
      finish();
    } else if ("choice" in response && screen.rates && !("confidence" in response) && /^[1-4]$/.test(key)) {
      Object.assign(response, { confidence: Number(key), rt_confidence: (timeStamp - chosenAt) / 1000 });
      finish();
    }
  };
  addEventListener("keydown", onKey, { signal });
}

// On the stage where there is one, so that the screen's brightness stays as it was.
function marked({ correct }) {
  const words = el("strong", { className: correct ? "good" : "bad" }, correct ? "Right" : "Wrong");
  const keys = document.querySelector(".keys");
  if (keys) keys.replaceChildren(words);
  else card("centred", words);
}

export const SCREENS = { stimulus, marked };
