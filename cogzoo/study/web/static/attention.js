// Calls someone back from another tab or window, with a tone and a flashing title.
let audio;

// Browsers allow sound only once the person has done something on the page.
for (const type of ["click", "keydown"]) addEventListener(type, () => (audio ??= new AudioContext()));

function beep() {
  if (!audio) return;
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 660 }), new GainNode(audio, { gain: 0.15 })];
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.25);
}

export function callBack(text, signal) {
  const title = document.title;
  let tones = 0;
  const flash = () => {
    const isAway = document.hidden || !document.hasFocus();
    document.title = isAway && document.title === title ? text : title;
    if (isAway && tones++ < 5) beep();
  };
  const timer = setInterval(flash, 1000);
  flash();
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    document.title = title;
  });
}
