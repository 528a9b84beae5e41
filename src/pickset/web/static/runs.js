// The table of training runs, and the curves of the chosen one.
import { ask, byId, element, percent } from "./common.js";

const COLUMNS = {
  Level: (run) => run.level,
  Steps: (run) => run.steps?.toLocaleString("en-US"),
  Minutes: (run) => (run.seconds == null ? null : (run.seconds / 60).toFixed(1)),
  "Finished, validation": (run) => (run.validation == null ? null : percent(run.validation)),
  "Finished, test": (run) => (run.test == null ? null : percent(run.test)),
};
const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value || 1)) / 2;
  return Math.ceil(value / unit) * unit;
}

let chosen; // the name of the run whose curves are shown

export function showRuns({ folder, runs }, watch) {
  if (!runs.length) {
    const hint = `There are no runs in ${folder}. Train one with: pickset mario train --out ${folder}/first`;
    return byId("runs").replaceChildren(element("p.empty", {}, hint));
  }
  const rows = runs.map((run) => {
    const name = element("th", { scope: "row" }, run.name);
    if (run.error) return element("tr", {}, name, element("td.dim", { colspan: 6 }, run.error));
    const button = (text, onclick) => element("button", { type: "button", onclick, "aria-label": `${text} ${run.name}` }, text);
    const cells = Object.entries(COLUMNS).map(([title, read]) => element("td", { "data-title": title }, read(run) ?? "n/a"));
    const curves = button("Curves", () => showCurves(run, row));
    const row = element("tr", {}, name, cells, element("td", {}, curves, run.playable && button("Watch", () => watch(run))));
    return row;
  });
  const head = element("tr", {}, ["Run", ...Object.keys(COLUMNS), ""].map((title) => element("th", {}, title)));
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
  const card = byId("runs").querySelector(".card") ?? element("div.card.flush", {});
  card.replaceChildren(table);
  if (!card.isConnected) byId("runs").replaceChildren(card);
  const row = rows[runs.findIndex((run) => run.name === chosen)];
  (row?.querySelector("button") ?? table.querySelector("button"))?.click();
}

async function showCurves(run, row) {
  chosen = run.name;
  for (const other of row.parentNode.children) other.ariaCurrent = other === row;
  try {
    const panels = await ask("GET", `/api/mario/curves?${new URLSearchParams({ run: run.name })}`);
    if (row.ariaCurrent !== "true") return;
    byId("curves").replaceChildren(...Object.entries(panels).map(([title, series]) => chart(title, series, run.name)));
  } catch (error) {
    byId("curves").replaceChildren(element("p.error", {}, error.message));
  }
}

/** Positions are percentages, so the chart fits any width and its text keeps its size. */
function chart(title, series, name) {
  const heading = element("h3", {}, title, " ", element("small", {}, name));
  const drawn = Object.entries(series).filter(([, points]) => points.length);
  if (!drawn.length) return element("div.card", {}, heading, element("p.dim", {}, "Nothing is measured yet."));
  const all = drawn.flatMap(([, points]) => points);
  const shares = drawn[0][0].startsWith("completion");
  const values = all.map(([, value]) => value);
  const [low, high] = [-roundUp(-Math.min(0, ...values)) || 0, roundUp(Math.max(1, ...values))];
  const last = Math.max(1, ...all.map(([steps]) => steps));
  const x = (steps) => `${(100 * steps) / last}%`;
  const y = (value) => `${(100 * (high - value)) / (high - low)}%`;
  const label = shares ? percent : short;
  const rules = [low, (low + high) / 2, high].map((value) => [
    element("line.rule", { x1: 0, x2: "100%", y1: y(value), y2: y(value) }),
    element("text", { x: -8, y: y(value), dy: 4, "text-anchor": "end" }, label(value)),
  ]);
  const ticks = [[0, "start", ""], [last / 2, "middle", ""], [last, "end", " steps"]].map(([steps, anchor, unit]) =>
    element("text", { x: x(steps), y: "100%", dy: 18, "text-anchor": anchor }, short(steps) + unit),
  );
  const lines = drawn.map(([, points], order) =>
    element(`g.series-${order}`, {}, points.map(([steps, value], at) => [
      at > 0 && element("line", { x1: x(points[at - 1][0]), y1: y(points[at - 1][1]), x2: x(steps), y2: y(value) }),
      element("circle", { cx: x(steps), cy: y(value), r: 1.5 }, element("title", {}, `${label(value)} at ${short(steps)} steps`)),
    ])),
  );
  const key = drawn.map(([metric], order) => element(`span.series-${order}`, {}, metric.replaceAll("_", " ")));
  const svg = element("svg", { role: "img", "aria-label": `${title}, by steps` }, rules, ticks, lines);
  return element("div.card", {}, heading, svg, element("p.note.key", {}, key));
}
