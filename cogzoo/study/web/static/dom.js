export const COLOURS = { red: "#d62d28", green: "#1d7a35", blue: "#2860d6", ink: "#202020", grey: "#566074" };
const AROUND_A_STAGE = { width: 32, height: 76 }; // pixels, for the margins and the line of keys

// Children are nodes or strings, and a string always becomes text, never markup.
export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const mount = (node) => document.querySelector("main").replaceChildren(node);
export const heading = (text) => el("h1", {}, text);
export const line = (text, className = "") => text && el("p", { className }, text);
export const buttons = (...children) => el("div", { className: "buttons" }, ...children);

// The server made this from the study's Markdown, with raw HTML escaped.
export const prose = (html) => el("div", { className: "prose", innerHTML: html });

// In a small window the text scrolls, and the buttons stay in view.
export function card(kind, ...children) {
  const nodes = children.flat().filter(Boolean);
  const isFooter = (node) => node.className === "buttons";
  const body = el("div", { className: "body", tabIndex: 0 }, nodes.filter((node) => !isFooter(node)));
  mount(el("section", { className: `card ${kind}` }, body, nodes.filter(isFooter)));
}

// The second click of a double click would land on the next page's button.
export function button(label, action, className = "") {
  return el("button", { type: "button", onclick: (event) => event.detail > 1 || action(), className }, label);
}

export const keyHelp = (pairs) => pairs.map(([key, name]) => el("span", {}, el("kbd", {}, key.toUpperCase()), name));

// Calls `draw` before every screen refresh until the screen changes.
export function animate(signal, draw) {
  const frame = (now) => {
    if (signal.aborted) return;
    draw(now);
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}

export function clock(seconds, signal) {
  const node = el("p", { className: "big" });
  const until = performance.now() + 1000 * (seconds ?? 0);
  const draw = (now) => {
    const left = Math.max(Math.ceil((until - now) / 1000), 0);
    node.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  };
  draw(performance.now());
  animate(signal, draw);
  return node;
}

// A canvas that fits the window, with a line under it. Its pen draws in the picture's own units.
export function stage(width, height, kind = "", density = devicePixelRatio) {
  const room = [(innerWidth - AROUND_A_STAGE.width) / width, (innerHeight - AROUND_A_STAGE.height) / height];
  const scale = Math.max(Math.min(1, ...room), 0.1);
  const [across, down] = [width, height].map((size) => Math.round(size * scale));
  const canvas = el("canvas", { width: across * density, height: down * density });
  const keys = el("p", { className: "keys" });
  canvas.style.width = `${across}px`;
  mount(el("section", { className: `stage ${kind}` }, canvas, keys));
  const pen = canvas.getContext("2d");
  pen.scale(canvas.width / width, canvas.height / height);
  return { pen, keys };
}

export function disc(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function write(pen, text, x, y, { size = 17, colour = COLOURS.ink, align = "center" } = {}) {
  Object.assign(pen, { font: `${size}px system-ui, sans-serif`, fillStyle: colour, textAlign: align, textBaseline: "middle" });
  pen.fillText(text, x, y);
}
