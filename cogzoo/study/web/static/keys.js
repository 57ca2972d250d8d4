const NAMED = { Space: "space", ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

// A key is known by the letter or digit on it. Where the layout has no Latin one there, its place counts.
export function keyOf({ key, code, altKey, ctrlKey, metaKey }) {
  if (altKey || ctrlKey || metaKey) return null;
  return NAMED[code] ?? (/^[a-z\d]$/i.test(key) ? key : code.replace(/^(Key|Digit)/, "")).toLowerCase();
}

export function onKey(signal, listener) {
  addEventListener("keydown", (event) => event.repeat || listener(keyOf(event), event), { signal });
}

// During play, space and the arrows must not scroll, and no character may start the browser's quick search.
addEventListener("keydown", (event) => {
  const isPlain = keyOf(event) !== null && (event.key.length === 1 || event.code in NAMED);
  if (isPlain && document.querySelector(".stage, .keyed")) event.preventDefault();
});
