// The Mario page. It asks for one step at a time, and for the next while it shows the last.
import { ask, byId, send, showError } from "./common.js";
import { bestSlots, drawOffer, onPress } from "./offer.js";
import { showRuns } from "./runs.js";

const ENDINGS = { finished: "Level finished!", died: "Mario died", "out of time": "Out of time" };
const FRAME = 1000 / 60;
const screen = byId("screen").getContext("2d");
const checked = (name) => document.querySelector(`[name=${name}]:checked`).value;

let listing;
let game = null; // { id, state, playing, running, asked, drawn, queue }
let opening = 0;
let seed = 0;

function curtain(text, loading = false) {
  byId("curtain").hidden = !text;
  byId("curtain").textContent = text ?? "";
  byId("curtain").classList.toggle("loading", loading);
}

function controls() {
  const live = game?.state.outcome === "playing";
  byId("play").textContent = game?.playing ? "Pause" : game && !live ? "Again" : "Play";
  byId("play").disabled = !game;
  byId("step").disabled = byId("changes").disabled = !live;
}

/** Requests go one after another, and are numbered so that an older state never covers a newer one. */
function call(own, route, body) {
  const number = ++own.asked;
  const reply = own.queue.then(() => ask("POST", `/api/mario/games/${own.id}/${route}`, body));
  own.queue = reply.catch(() => {});
  return reply.then((state) => ({ ...state, number }));
}

function draw(own, state) {
  if (own !== game || state.number < own.drawn) return;
  Object.assign(own, { state, drawn: state.number ?? 0 });
  for (const name of ["steps", "x", "reward"]) byId(name).textContent = Math.round(state[name]);
  drawOffer(state.choices);
  if (state.outcome !== "playing") {
    own.playing = false;
    curtain(ENDINGS[state.outcome] ?? "Mario left the level");
  }
  controls();
}

async function picture(source) {
  const image = Object.assign(new Image(), { src: source });
  await image.decode();
  return image;
}

/** Plays on while `playing`, and otherwise takes one step. */
async function run(own) {
  if (own.running || own.state.outcome !== "playing") return;
  own.running = true;
  try {
    let due = 0;
    let next = call(own, "step");
    while (next) {
      const state = await next;
      const goOn = () => (own.playing && state.outcome === "playing" ? call(own, "step") : null);
      next = goOn();
      next?.catch(() => {}); // it is awaited above, after the pictures
      const images = await Promise.all(state.presses.map((press) => picture(press.screen)));
      due = Math.max(due, performance.now() - 2 * FRAME);
      for (const [at, press] of state.presses.entries()) {
        if (own !== game) return;
        screen.drawImage(images[at], 0, 0);
        for (const key of byId("pad").children) key.classList.toggle("down", press.buttons & key.dataset.bit);
        due += (press.frames * FRAME) / checked("speed");
        await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
      }
      draw(own, state);
      next ??= goOn();
    }
  } catch (error) {
    if (own !== game) return;
    showError(error.message);
    setPlaying(false);
  } finally {
    own.running = false;
  }
}

function setPlaying(playing) {
  if (!game) return;
  game.playing = playing;
  controls();
  if (playing) run(game);
}

const forget = (id) => send("DELETE", `/api/mario/games/${id}`, undefined, { keepalive: true }).catch(() => {});

function close() {
  if (game) forget(game.id);
  setPlaying(false);
  game = null;
  opening += 1;
  controls();
}

async function open() {
  close();
  const attempt = opening;
  showError(null);
  curtain("Starting. The very first start compiles the emulator, which takes a while.", true);
  try {
    listing ??= await loadListing();
    const choice = { level: byId("level").value, run: byId("agent").value || null, actions: byId("actions").value };
    const state = await ask("POST", "/api/mario/games", { ...choice, seed: seed++ });
    const image = await picture(state.screen);
    if (attempt !== opening) return forget(state.game);
    game = { id: state.game, asked: 0, drawn: 0, queue: Promise.resolve() };
    screen.drawImage(image, 0, 0);
    curtain(null);
    draw(game, state);
    setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches && !document.hidden);
  } catch (error) {
    if (attempt !== opening) return;
    curtain("Mario cannot start");
    showError(error.message);
    byId("runs").querySelector(".loading")?.remove();
  }
}

async function loadListing() {
  const found = await ask("GET", "/api/mario");
  const runs = [...found.others, ...found.runs].filter((run) => run.playable);
  byId("agent").replaceChildren(new Option("Shipped", ""), ...runs.map((run) => new Option(run.name, run.name)));
  byId("level").replaceChildren(...found.levels.map((level) => new Option(level)));
  byId("agent").disabled = byId("level").disabled = false;
  fitLevels(found);
  showRuns(found, (run) => {
    byId("agent").value = run.name;
    chooseAgent();
    scrollTo(0, 0);
  });
  return found;
}

/** A run's agent can try any level, and begins on its own. "Shipped" is each level's own agent. */
function fitLevels({ others, runs, shipped }) {
  const run = [...others, ...runs].find((run) => run.name === byId("agent").value);
  for (const option of byId("level").options) option.disabled = !run && !shipped.includes(option.value);
  const own = run?.levels ?? shipped;
  if (own.length && !own.includes(byId("level").value)) byId("level").value = own[0];
}

function chooseAgent() {
  fitLevels(listing);
  open();
}

async function change(changes) {
  const own = game;
  if (own?.state.outcome !== "playing") return;
  try {
    draw(own, await call(own, "offer", changes));
    showError(null);
  } catch (error) {
    showError(error.message);
  }
}

const slots = () => game.state.choices.map((choice) => choice.slot);
const shuffled = (list) => list.map((item) => [Math.random(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
const actions = {
  play: () => (game.state.outcome === "playing" ? setPlaying(!game.playing) : open()),
  step() {
    setPlaying(false);
    run(game);
  },
  restart: open,
  "take-best": () => change({ take: bestSlots(game.state.choices).slice(0, -1).slice(0, 8) }),
  "take-half"() {
    const left = shuffled(bestSlots(game.state.choices));
    change({ take: left.slice(0, left.length / 2) });
  },
  "give-back": () => change({ give: slots() }),
  "all-unseen": () => change({ unseen: slots() }),
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
onPress(({ slot, allowed }) => change({ [checked("click") === "unseen" ? "unseen" : allowed ? "take" : "give"]: [slot] }));
byId("agent").addEventListener("change", chooseAgent);
for (const id of ["level", "actions"]) byId(id).addEventListener("change", open);
addEventListener("keydown", (event) => {
  const id = { p: "play", s: "step", r: "restart" }[event.key.toLowerCase()];
  if (id && !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select"))) byId(id).click();
});
document.addEventListener("visibilitychange", () => document.hidden && setPlaying(false));
addEventListener("pagehide", close);
addEventListener("pageshow", open);
