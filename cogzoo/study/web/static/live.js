// Only cells whose text has changed are touched, so that a selection and the scroll position stay.
import { button, el, mount } from "./dom.js";

const PAYMENT = ["outcome", "code", "action", "amount"];
const LABELS = { code: "code seen", action: "on Prolific", amount: "bonus" };
// The token is in the fragment, which browsers leave out of requests and so out of logs.
const headers = { Authorization: `Bearer ${location.hash.slice(1)}` };
const [title, problem, summary, header, body, codes] = ["h1", "p", "p", "tr", "tbody", "ul"].map((tag) => el(tag));
const rows = new Map();
let people = [];

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function fill(parent, tag, texts) {
  texts.forEach((text, index) => setText(parent.children[index] ?? parent.appendChild(el(tag)), text));
}

function cell(person, name, currency) {
  const value = person[name];
  if (value === null) return "";
  if (name === "amount") return currency + value.toFixed(2);
  if (name === "last_seen") return value < 60 ? "just now" : `${Math.floor(value / 60)} min ago`;
  return String(value);
}

async function act(ids, action) {
  for (const id of ids) await fetch(`participants/${id}/${action}`, { method: "POST", headers });
  await refresh();
}

function closeOut(ids) {
  if (confirm(`End ${ids.length} session(s) as dropped? They cannot be taken up again.`)) act(ids, "close");
}

function actionOf({ id, can_close, amount, paid }) {
  if (can_close) return ["Close out", () => closeOut([id])];
  if (paid) return ["Paid ✓ (undo)", () => act([id], "unpaid")];
  return amount > 0 ? ["Mark paid", () => act([id], "paid")] : [""];
}

function drawRow(person, columns, currency) {
  if (!rows.has(person.id)) {
    const control = el("button", { type: "button", className: "plain" });
    rows.set(person.id, { control, row: el("tr", {}, columns.map(() => el("td")), el("td", {}, control)) });
    body.append(rows.get(person.id).row);
  }
  const { row, control } = rows.get(person.id);
  const [label, onclick] = actionOf(person);
  fill(row, "td", columns.map((name) => cell(person, name, currency)));
  setText(control, label);
  Object.assign(control, { onclick, hidden: !label });
}

function draw(status) {
  const columns = [...status.columns, ...PAYMENT];
  const online = status.participants.filter(({ connection }) => connection !== "offline").length;
  const ticks = status.tick_late_p99_ms === null ? "" : ` 99% of ticks were at most ${status.tick_late_p99_ms} ms late.`;
  people = status.participants;
  setText(title, status.title);
  setText(summary, `${people.length} joined, ${online} online, ${status.trials_stored} trials stored.${ticks}`);
  fill(header, "th", [...columns.map((name) => LABELS[name] ?? name.replaceAll("_", " ")), "do"]);
  for (const person of people) drawRow(person, columns, status.currency);
  fill(codes, "li", status.codes.map(([outcome, code, action]) => `${outcome}: ${code} (${action})`));
}

async function refresh() {
  try {
    const response = await fetch("status", { headers });
    if (response.ok) draw(await response.json());
    setText(problem, response.ok ? "" : await response.text());
  } catch {
    setText(problem, "The server is not answering.");
  }
}

const abandoned = () => people.filter((each) => each.can_close && each.connection === "offline" && each.last_seen > 1800);
const closeAll = button("Close out all who have been gone for 30 minutes", () => closeOut(abandoned().map(({ id }) => id)), "plain");
const table = el("table", {}, el("thead", {}, header), body);
problem.className = "warning";
mount(el("section", { className: "live" }, title, problem, summary, table, el("p", {}, closeAll), el("h2", {}, "Completion codes"), codes));
for (;;) {
  await refresh();
  await new Promise((resume) => setTimeout(resume, 2000));
}
