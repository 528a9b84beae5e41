// What to play on the Mario page. It is kept in the address, so that Reload and Back find it again.
import { byId, element } from "./common.js";

const LARGEST_FILE = 100_000; // bytes; of a larger file, the server gets enough to refuse it
const [level, agent, seed, actions, lookAhead] = ["level", "agent", "seed", "actions", "look-ahead"].map(byId);
let file = JSON.parse(sessionStorage.getItem("level file")); // { name, text }
let agents = [];

export function choice() {
  const name = level.value === "generated" ? `generated:${seed.value}` : level.value;
  const kept = { level: name, agent: agent.value, actions: actions.value, ahead: lookAhead.checked ? "1" : "" };
  history.replaceState(null, "", `?${new URLSearchParams(Object.entries(kept).filter(([, value]) => value))}`);
  seed.parentNode.hidden = level.value !== "generated";
  return { level: name === "file" ? file : name, run: agent.value || null, actions: actions.value, look_ahead: lookAhead.checked };
}

function select(list, value) {
  if ([...list.options].some((option) => option.value === value)) list.value = value;
}

function listFile() {
  level.querySelector("[value=file]")?.remove();
  if (file) level.prepend(new Option(file.name, "file"));
}

/** The first listing fills the lists and reads the address. Later ones only bring the agents up to date. */
export function showChoices({ levels, lost, shipped, runs }) {
  const kept = new URLSearchParams(location.search);
  agents = [...shipped, ...runs].filter((run) => run.playable);
  const names = ["", ...agents.map((run) => run.name)];
  if (names.join() !== [...agent.options].map((option) => option.value).join() || agent.disabled) {
    agent.replaceChildren(...names.map((name) => new Option(name || "Shipped", name)));
    select(agent, kept.get("agent"));
  }
  if (!level.disabled) return;
  const group = (label, names) => element("optgroup", { label }, names.map((name) => new Option(name)));
  level.append(new Option("Generated", "generated"), new Option("Whole game", "game"));
  level.append(group("Super Mario Bros.", levels), group("The Lost Levels", lost));
  listFile();
  const [name, number] = (kept.get("level") ?? "").split(":");
  level.value = levels[0];
  select(level, name);
  select(actions, kept.get("actions"));
  seed.value = number ?? seed.value;
  lookAhead.checked = kept.has("ahead");
  agent.disabled = level.disabled = false;
}

/** A run's agent can try any level. One that trained on a few begins on its own. */
export function chooseAgent(name) {
  agent.value = name;
  const own = agents.find((run) => run.name === name)?.levels ?? [];
  if (own.length < 32 && !own.includes(level.value)) select(level, own[0]);
}

export function onChoice(act) {
  async function take(chosen) {
    if (!chosen || level.disabled) return;
    file = { name: chosen.name, text: await chosen.slice(0, LARGEST_FILE + 1).text().catch(() => "") };
    sessionStorage.setItem("level file", JSON.stringify(file));
    listFile();
    level.value = "file";
    byId("file").value = ""; // so that the same file, edited, can be opened again
    act();
  }
  agent.addEventListener("change", () => chooseAgent(agent.value));
  for (const control of [level, agent, seed, actions, lookAhead]) control.addEventListener("change", act);
  byId("new-level").addEventListener("click", () => {
    [level.value, seed.value] = ["generated", Math.floor(Math.random() * 100_000)];
    act();
  });
  byId("open-file").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => take(target.files[0]));
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop") take(event.dataTransfer.files[0]);
    });
  }
}
