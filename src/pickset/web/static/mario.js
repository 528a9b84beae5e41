// The Mario page. It asks for one step at a time, and for the next while it shows the last.
import { choice, chooseAgent, onChoice, showChoices } from "./choice.js";
import { ask, byId, send, showError } from "./common.js";
import { bestSlots, drawOffer, onPress } from "./offer.js";
import { showRuns } from "./runs.js";

const ENDINGS = { finished: "Finished!", died: "Mario died", "out of time": "Out of time" };
const FRAME = 1000 / 60;
const LISTING_EVERY = 3000; // milliseconds
const [screen, overlay] = ["screen", "futures"].map((id) => byId(id).getContext("2d"));
const checked = (name) => document.querySelector(`[name=${name}]:checked`).value;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let listing; // as text, to see when it changes
let game = null; // { id, state, playing, running, waiting, due, asked, shown }
let wanted = 0; // counts the times that a game was asked for or closed; only the last counts
let opening = Promise.resolve();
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

function draw(state) {
  game.state = state;
  for (const name of ["steps", "x", "reward"]) byId(name).textContent = Math.round(state[name]);
  drawOffer(state.choices);
  if (state.outcome !== "playing") {
    game.playing = false;
    curtain(ENDINGS[state.outcome] ?? "Mario left the level");
  }
  controls();
}

function drawPad(buttons) {
  for (const key of byId("pad").children) key.classList.toggle("down", buttons & key.dataset.bit);
}

/** The first future is the one that he follows. `left` is the level's x at the screen's edge. */
function drawFutures(futures, left) {
  overlay.reset();
  overlay.scale(3, 3);
  for (const [at, path] of [...futures.entries()].reverse()) {
    Object.assign(overlay, { strokeStyle: at ? "#ffffff59" : "#ffe14d", lineWidth: at ? 0.6 : 1.2, lineJoin: "round" });
    overlay.beginPath();
    for (const [step, [x, y]] of path.entries()) {
      const throughPipe = step && Math.abs(x - path[step - 1][0]) > 32;
      overlay[throughPipe ? "moveTo" : "lineTo"](x - left, y);
    }
    overlay.stroke();
  }
}

async function picture(source) {
  const image = Object.assign(new Image(), { src: source });
  await image.decode();
  return image;
}

async function show(own, state) {
  const presses = state.presses ?? [];
  const images = await Promise.all(presses.map((press) => picture(press.screen)));
  own.due = Math.max(own.due, performance.now() - 2 * FRAME);
  for (const [at, press] of presses.entries()) {
    if (own !== game) return;
    screen.drawImage(images[at], 0, 0);
    drawFutures(state.futures, press.left);
    drawPad(press.buttons);
    own.due += (press.frames * FRAME) / checked("speed");
    await sleep(own.due - performance.now());
  }
  if (own === game) draw(state);
}

/** Requests go out in order and their replies are shown in order, so the actions never run ahead of the picture. */
function request(own, route, body) {
  const reply = own.asked.then(() => (own === game ? ask("POST", `/api/mario/games/${own.id}/${route}`, body) : {}));
  own.asked = reply.catch(() => {});
  own.waiting += 1;
  own.shown = own.shown.then(async () => {
    try {
      await show(own, await reply);
    } catch (error) {
      if (own !== game) return;
      showError(error.message);
      if (route === "step") setPlaying(false);
    } finally {
      own.waiting -= 1;
    }
  });
  return own.shown;
}

async function run(own) {
  own.running = true;
  for (let showing; own.playing; ) {
    const next = request(own, "step");
    await showing;
    showing = next;
  }
  own.running = false;
}

function setPlaying(playing) {
  if (!game) return;
  game.playing = playing;
  controls();
  if (playing && !game.running) run(game);
}

const forget = (id) => send("DELETE", `/api/mario/games/${id}`, undefined, { keepalive: true }).catch(() => {});

function close() {
  const forgotten = game && forget(game.id);
  setPlaying(false);
  game = null;
  wanted += 1;
  controls();
  return forgotten;
}

/** A tab holds one game at a time, however fast it asks: the server keeps only a few, for all tabs. */
function open() {
  const closed = close();
  const attempt = wanted;
  showError(null);
  curtain("Starting. The very first start compiles the emulator, which takes a while.", true);
  opening = Promise.all([opening, closed]).then(() => attempt === wanted && start(attempt));
}

async function start(attempt) {
  byId("hint").hidden = true;
  try {
    if (!listing) await list();
    const state = await ask("POST", "/api/mario/games", { ...choice(), seed: seed++ });
    const image = await picture(state.screen);
    if (attempt !== wanted) return await forget(state.game);
    game = { id: state.game, waiting: 0, due: 0, asked: Promise.resolve(), shown: Promise.resolve() };
    Object.assign(byId("hint"), { hidden: !state.hint, textContent: state.hint });
    screen.drawImage(image, 0, 0);
    drawFutures([]);
    drawPad(0);
    curtain(null);
    draw(state);
    setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches && !document.hidden);
  } catch (error) {
    if (attempt !== wanted) return;
    curtain("Mario cannot start");
    showError(error.message);
    byId("runs").querySelector(".loading")?.remove();
  }
}

async function list() {
  const found = await ask("GET", "/api/mario");
  if (JSON.stringify(found) === listing) return;
  listing = JSON.stringify(found);
  showChoices(found);
  showRuns(found, (run) => {
    chooseAgent(run.name);
    open();
    scrollTo(0, 0);
  });
}

/** The game's process also makes the listing, so a slow one is asked for less often. */
async function keepListing() {
  for (let took = 0; ; ) {
    await sleep(LISTING_EVERY + Math.min(10 * took, 30_000));
    const began = performance.now();
    if (listing && !document.hidden) await list().catch(() => {});
    took = performance.now() - began;
  }
}

function change(changes) {
  if (game?.state.outcome !== "playing") return;
  showError(null);
  request(game, "offer", changes);
}

const slots = () => game.state.choices.map((choice) => choice.slot);
const shuffled = (list) => list.map((item) => [Math.random(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
const actions = {
  play: () => (game.state.outcome === "playing" ? setPlaying(!game.playing) : open()),
  step() {
    setPlaying(false);
    request(game, "step");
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
onChoice(open);
addEventListener("keydown", (event) => {
  const id = { p: "play", s: "step", r: "restart" }[event.key.toLowerCase()];
  if (!id || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault(); // or a list with the focus would jump to an entry with that letter
  if (!event.repeat || (id === "step" && !game?.waiting)) byId(id).click();
});
document.addEventListener("visibilitychange", () => document.hidden && setPlaying(false));
addEventListener("pagehide", close);
addEventListener("pageshow", open);
keepListing();
