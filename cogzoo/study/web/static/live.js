import { card, el } from "./dom.js";

const COLUMNS = ["id", "prolific_pid", "connection", "phase", "outcome", "dyad", "trials", "round_trip_ms", "bonus"];
const line = (tag, values) => el("tr", {}, values.map((value) => el(tag, {}, String(value ?? ""))));

function draw({ title, participants, trials_stored, tick_late_p99_ms, codes }) {
  const online = participants.filter(({ connection }) => connection !== "offline").length;
  const ticks = tick_late_p99_ms === null ? "" : ` 99% of ticks were at most ${tick_late_p99_ms} ms late.`;
  const rows = participants.toReversed().map((row) => line("td", COLUMNS.map((name) => row[name])));
  card(
    "wide",
    el("h1", {}, title),
    el("p", {}, `${participants.length} joined, ${online} online, ${trials_stored} trials stored.${ticks}`),
    el("table", {}, line("th", COLUMNS.map((name) => name.replaceAll("_", " "))), rows),
    el("p", { className: "soft" }, `Completion codes: ${Object.entries(codes).map((pair) => pair.join(" ")).join(", ")}`),
  );
}

async function refresh() {
  try {
    // The token is in the fragment, which browsers leave out of requests and so out of logs.
    const response = await fetch("status", { headers: { Authorization: `Bearer ${location.hash.slice(1)}` } });
    const status = await response.json();
    if (response.ok) draw(status);
    else card("centred", el("p", {}, status.error));
  } catch {
    card("centred", el("p", { className: "warning" }, "The server is not answering."));
  }
  setTimeout(refresh, 2000);
}

refresh();
