export const COLOURS = { red: "#d62d28", green: "#28a046", blue: "#2860d6", ink: "#202020", grey: "#777777" };

// Children are nodes or strings, and a string always becomes text, never markup.
export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const mount = (node) => document.querySelector("main").replaceChildren(node);
export const card = (kind, ...children) => mount(el("section", { className: `card ${kind}` }, ...children));
export const paragraphs = (text) => text.trim().split(/\n\s*\n/).map((part) => el("p", {}, part));
export const buttons = (...children) => el("div", { className: "buttons" }, ...children);
export const button = (label, onclick, className = "") => el("button", { type: "button", onclick, className }, label);
export const keyHelp = (pairs) => pairs.flatMap(([key, name]) => [el("kbd", {}, key.toUpperCase()), name]);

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
  animate(signal, (now) => {
    const left = Math.max(Math.ceil((until - now) / 1000), 0);
    node.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  });
  return node;
}

export function stage(width, height, kind = "", scale = devicePixelRatio) {
  const canvas = el("canvas", { width: width * scale, height: height * scale });
  const keys = el("p", { className: "keys" });
  canvas.style.width = `${width}px`;
  canvas.style.objectFit = "contain";
  mount(el("section", { className: `stage ${kind}` }, canvas, keys));
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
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
