// Paints any task's picture. The shapes are those of `cogzoo/envs/picture.py`, and the window's painter is `painter.py`.
import { disc, write } from "./dom.js";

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
  // The levels go to the canvas untouched, since a faint stimulus may be dithered.
  Bitmap(pen, { pixels, x, y, width, height, grey }) {
    const image = pen.createImageData(width, height);
    const bytes = atob(pixels);
    for (let pixel = 0; pixel < width * height; pixel++) {
      for (const channel of [0, 1, 2]) image.data[4 * pixel + channel] = bytes.charCodeAt(grey ? pixel : 3 * pixel + channel);
      image.data[4 * pixel + 3] = 255;
    }
    pen.putImageData(image, x, y);
  },
};

// A bitmap ignores the canvas's scale, so a picture with one needs a canvas of its own size.
export const scaleFor = ({ shapes }) => (shapes.some(({ kind }) => kind === "Bitmap") ? 1 : devicePixelRatio);

export function paint(pen, { width, height, background, shapes }) {
  pen.fillStyle = background;
  pen.fillRect(0, 0, width, height);
  for (const shape of shapes) PAINTERS[shape.kind](pen, shape);
}
