// The server decides which screen comes next. This page draws it and reports what the person does.
import * as pages from "./pages.js";
import * as procedure from "./procedure.js"; // the server gives the one that its task declares

const SCREENS = { ...pages.SCREENS, ...procedure.SCREENS };
const query = new URLSearchParams(location.search);
const ids = Object.fromEntries(["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"].map((name) => [name, query.get(name)]));
const tokenKey = `cogzoo:${location.pathname}:${ids.PROLIFIC_PID ?? ""}`;
const newToken = () => Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, "0")).join("");
localStorage[tokenKey] ??= newToken();

let socket;
let current = { id: null, over: new AbortController(), unsent: null, final: false };

function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function startAgain() {
  delete localStorage[tokenKey];
  location.reload();
}

function show(screen) {
  if (screen.id && screen.id === current.id) {
    if (current.unsent) send(current.unsent); // the connection dropped before the server had it
    return;
  }
  current.over.abort();
  const mine = (current = { id: screen.id, over: new AbortController(), final: ["done", "refused"].includes(screen.kind) });
  const answer = (content = {}) => send((mine.unsent = { type: "answer", screen: screen.id, ...content }));
  if (screen.title) document.title = screen.title;
  document.body.dataset.screen = screen.kind;
  SCREENS[screen.kind](screen, { answer, send, startAgain, signal: mine.over.signal });
}

function connect() {
  const url = new URL("play", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  socket = new WebSocket(url);
  socket.onopen = () => {
    send({ token: localStorage[tokenKey], ...ids });
    if (document.hidden) send({ type: "hidden", value: true });
  };
  socket.onmessage = ({ data }) => {
    document.getElementById("offline").hidden = true;
    const message = JSON.parse(data);
    if (message.kind in procedure.MESSAGES) procedure.MESSAGES[message.kind](message, send);
    else show(message);
  };
  socket.onclose = () => {
    if (current.final) return;
    document.getElementById("offline").hidden = false;
    setTimeout(connect, 700 + 600 * Math.random());
  };
}

document.addEventListener("visibilitychange", () => send({ type: "hidden", value: document.hidden }));
connect();
