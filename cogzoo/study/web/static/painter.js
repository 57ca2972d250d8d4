// Paints any task's picture. The shapes are those of `cogzoo/envs/picture.py`, and the window's painter is `painter.py`.
import { disc, el, write } from "./dom.js";

const LETTER_SCALE = 0.7; // CSS pixels for each unit of a text's size, which is as pygame measures it

function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

const PAINTERS = {
  Circle: (pen, { x, y, radius, colour }) => disc(pen, x, y, radius, colour),
  Rectangle(pen, { x, y, width, height, colour, filled }) {
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 1 });
    if (filled) pen.fillRect(x, y, width, height);
    else pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
  },
  Line(pen, { points, colour, width }) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    trace(pen, points);
    pen.stroke();
  },
  Polygon(pen, { points, colour }) {
    pen.fillStyle = colour;
    trace(pen, points);
    pen.fill();
  },
  Text: (pen, { text, x, y, size, colour, align }) =>
    write(pen, text, x, y, { size: size * LETTER_SCALE, colour, align: align === "centre" ? "center" : align }),
  Dots(pen, { points, which, colours, radius }) {
    points.forEach(([x, y], index) => disc(pen, x, y, radius + 0.5, colours[which[index]]));
  },
  // A flashed one goes to the canvas untouched and at its own size, since a faint stimulus may be dithered.
  Bitmap(pen, { pixels, x, y, width, height, grey }, flashed) {
    const image = pen.createImageData(width, height);
    const bytes = atob(pixels);
    for (let pixel = 0; pixel < width * height; pixel++) {
      for (const channel of [0, 1, 2]) image.data[4 * pixel + channel] = bytes.charCodeAt(grey ? pixel : 3 * pixel + channel);
      image.data[4 * pixel + 3] = 255;
    }
    const centre = pen.getTransform().transformPoint({ x: x + width / 2, y: y + height / 2 });
    if (flashed && width <= pen.canvas.width && height <= pen.canvas.height) {
      pen.putImageData(image, Math.round(centre.x - width / 2), Math.round(centre.y - height / 2));
    } else {
      const copy = el("canvas", { width, height });
      copy.getContext("2d").putImageData(image, 0, 0);
      pen.drawImage(copy, x, y);
    }
  },
};

export const hasBitmap = ({ shapes }) => shapes.some(({ kind }) => kind === "Bitmap");

export function paint(pen, { width, height, background, shapes }, flashed = false) {
  pen.fillStyle = background;
  pen.fillRect(0, 0, width, height);
  for (const shape of shapes) PAINTERS[shape.kind](pen, shape, flashed);
}

// A picture among the text of a page.
export function illustration(picture) {
  const canvas = el("canvas", { width: picture.width, height: picture.height, role: "img", ariaLabel: "An example of the task" });
  paint(canvas.getContext("2d"), picture);
  return canvas;
}

// Black or white, whichever stands out more from this colour. One of them always meets WCAG AA.
export function inkOn(colour) {
  const pen = el("canvas", { width: 1, height: 1 }).getContext("2d");
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000000" : "#ffffff";
}
