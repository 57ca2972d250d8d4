// The server decides which screen comes next. This page draws it and reports what the person does.
import * as pages from "./pages.js";
import * as procedure from "./procedure.js"; // the server gives the one that its task declares
import { questionnaire } from "./questionnaire.js";
import { connect } from "./socket.js";
import { recall, store } from "./storage.js";

const SCREENS = { ...pages.SCREENS, questionnaire, ...procedure.SCREENS };
const query = new URLSearchParams(location.search);
const ids = Object.fromEntries(["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"].map((name) => [name, query.get(name)]));
const tokenKey = `cogzoo:${location.pathname}:${ids.PROLIFIC_PID ?? ""}`;
const draftKey = `${tokenKey}:draft`;
const newToken = () => Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, "0")).join("");
const token = recall(tokenKey) || newToken();
store(tokenKey, token);

let current = null;

function startAgain() {
  store(tokenKey, "");
  location.reload();
}

// What the person has entered on a screen, which is there again after a reload.
function draftOf(screen) {
  const saved = JSON.parse(recall(draftKey) ?? "{}");
  const values = saved.id === screen.id ? saved.values : {};
  return { values, save: () => store(draftKey, JSON.stringify({ id: screen.id, values })) };
}

function show(screen) {
  if (screen.id && screen.id === current?.id) {
    if (current.lastSent) send(current.lastSent); // the connection may have dropped before the server had it
    return;
  }
  const isFirst = !current;
  current?.over.abort();
  const mine = (current = { id: screen.id, over: new AbortController(), connection: new EventTarget() });
  const report = (type) => (content = {}) => send((mine.lastSent = { type, screen: screen.id, ...content }));
  if (screen.title) document.title = screen.title;
  if (screen.kind === "refused") stop();
  document.body.dataset.screen = screen.kind;
  const page = { answer: report("answer"), note: report("note"), draft: draftOf(screen), signal: mine.over.signal };
  SCREENS[screen.kind](screen, { ...page, connection: mine.connection, isFirst, send, startAgain });
}

const { send, stop } = connect({
  hello: () => ({ token, hidden: document.hidden, ...ids }),
  message: (message) => (message.kind in procedure.MESSAGES ? procedure.MESSAGES[message.kind](message, send) : show(message)),
  lost: () => current?.connection.dispatchEvent(new Event("lost")),
});
document.addEventListener("visibilitychange", () => send({ type: "hidden", value: document.hidden }));
