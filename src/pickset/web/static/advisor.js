// The advisor's form. Its values are kept in the address, so a situation can be bookmarked or shared.
import { showAdvice, showEmpty, showTeam } from "./baskets.js";
import { ask, byId, showError } from "./common.js";
import { ITEMS } from "./items.js";
import * as loadout from "./loadout.js";

const form = byId("question");
const fields = form.elements;

function fitSide() {
  const side = fields.side.value;
  form.className = side;
  for (const toggle of form.querySelectorAll(".toggle")) {
    toggle.hidden = toggle.firstChild.disabled = ![side, ""].includes(toggle.dataset.side);
  }
  for (const gun of fields.loadout) gun.checked = !loadout.lacking(side).includes(gun.value);
}

/** Either side can hold the other's guns. */
function listGuns(select, first, kinds) {
  const guns = Object.entries(ITEMS).filter(([, item]) => kinds.includes(item.kind));
  guns.sort(([, a], [, b]) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind) || a.title.localeCompare(b.title));
  select.append(new Option(first, ""), ...guns.map(([name, item]) => new Option(item.title, name)));
}

/** The rows of a group that have anything in them. */
function people(group, who) {
  const all = [...byId(group).querySelectorAll(".person")].map((row, at) => {
    const [money, have, role] = [...row.querySelectorAll("input, select")].map((field) => field.value.trim());
    return { row, name: `${who} ${at + 1}`, player: { money, have, role: role || null } };
  });
  const given = all.filter(({ player }) => player.money || player.have);
  byId(`${group}-count`).textContent = `${given.length} of ${all.length}`;
  return given;
}

/** What is no number goes as typed, and the server says so. */
function number(name) {
  const text = fields[name].value.trim();
  return !text ? null : Number.isFinite(Number(text)) ? Number(text) : text;
}

function readQuestion(mates, enemies) {
  const data = new FormData(form);
  const [side, score] = [data.get("side"), [number("ours"), number("theirs")]];
  const allow = loadout.onSale(side);
  return {
    side,
    player: {
      money: data.get("money").trim(),
      have: ["primary", "pistol", "armour", "utility", "spare"].flatMap((name) => data.getAll(name)).join(","),
      armour: data.get("armour") ? number("points") : null,
      role: data.get("role") || null,
      allow,
    },
    mates: mates.map(({ player }) => ({ ...player, allow })),
    enemies: enemies.map(({ player }) => player),
    score: score.some((wins) => wins !== null) ? score.map((wins) => wins ?? 0) : null,
    round: number("round"),
    losses: number("losses"),
    enemy_losses: number("enemy-losses"),
    game: data.get("game"),
    call: data.get("call") || null,
  };
}

/** An error that names and marks the row at fault. */
function faultIn({ row, name }, message) {
  if (row) row.ariaInvalid = row.closest("details").open = true;
  return new Error(`${name}: ${message}`);
}

async function answer() {
  const [mates, enemies] = [people("mates", "Team-mate"), people("enemies", "Opponent")];
  const [question, team] = [readQuestion(mates, enemies), [{ name: "You" }, ...mates]];
  const forTeam = fields.view.value === "team";
  for (const row of form.querySelectorAll(".person")) row.ariaInvalid = null;
  if (!question.player.money) return showEmpty("Type your cash to get the call.");
  if (forTeam && !mates.length) return showEmpty("Give at least one team-mate's cash to see who buys for whom.");
  const cashless = [...mates, ...enemies].find(({ player }) => !player.money);
  if (cashless) throw faultIn(cashless, "The cash is missing. Type it, or empty the row.");
  const advice = await ask("POST", forTeam ? "/api/team" : "/api/advise", question).catch((error) => {
    const [, group, place, message] = error.message.match(/^(Player|Enemy) (\d): (.+)/s) ?? [];
    throw group ? faultIn((group === "Player" ? team : enemies)[place - 1], message) : error;
  });
  (forTeam ? showTeam : showAdvice)(advice, { question, names: team.map(({ name }) => name), onCall });
}

function onCall(call) {
  fields.call.value = call ?? "";
  remember();
  update();
}

// One question is in flight at a time, and typing meanwhile makes one more.
let asking = false;
let changed = false;
let loadoutFault;
async function update() {
  byId("points-field").hidden = !fields.armour.value;
  byId("borrowed").hidden = !loadout.isBorrowed();
  const missing = loadout.lacking(fields.side.value).length;
  byId("loadout-count").textContent = missing ? `${missing} off` : "every gun";
  changed = true;
  if (asking) return;
  byId("advice").ariaBusy = asking = true;
  while (changed) {
    changed = false;
    const fault = await answer().catch((error) => error.message);
    showError(fault ?? loadoutFault);
    byId("advice").classList.toggle("stale", Boolean(fault));
    if (fault) byId("advice").querySelector(".loading")?.remove();
  }
  byId("advice").ariaBusy = asking = false;
}

/** Wait for a change of the loadout. Advice goes on if the settings fail. */
async function afterLoadout(change) {
  loadoutFault = await Promise.resolve(change).then(() => null, (error) => error.message);
  if (loadoutFault) fitSide();
}

let saving;
function remember() {
  const entries = [...new FormData(form)].filter(([name, value]) => value && name !== "loadout");
  const link = `#${new URLSearchParams([...entries, ...loadout.forLink()])}`;
  clearTimeout(saving); // Safari refuses frequent changes of the address
  saving = setTimeout(() => history.replaceState(null, "", link), 400);
  sessionStorage.setItem("pickset.question", new URLSearchParams(entries));
}

function restore(text) {
  const parameters = new URLSearchParams(text);
  if (parameters.has("damaged")) parameters.append("points", 25); // as bookmarks of the first release say it
  form.reset();
  fields.call.value = "";
  for (const [name, value] of parameters) {
    for (const field of [...fields].filter((field) => field.name === name)) {
      if (!["radio", "checkbox"].includes(field.type)) field.value = value.slice(0, 200);
      else if (field.value === value) field.checked = true;
      if (name !== "game") field.closest("details")?.setAttribute("open", "");
    }
  }
  if (parameters.get("open") === "loadout") {
    byId("loadout").open = true;
    byId("loadout").scrollIntoView({ block: "center" });
  }
  loadout.takeFromLink(parameters);
  followCash();
  refresh();
}

function refresh() {
  fitSide();
  remember();
  update();
}

function followCash() {
  const digits = fields.money.value.replace(/[\s,$]/g, "");
  if (/^\d+$/.test(digits)) byId("slider").value = digits;
}

listGuns(fields.primary, "None", ["rifle", "sniper", "smg", "shotgun", "lmg"]);
listGuns(fields.pistol, "Default", ["pistol"]);
form.addEventListener("submit", (event) => event.preventDefault());
form.inert = true;
await afterLoadout(loadout.loadOwn());
form.inert = false;

form.addEventListener("input", async ({ target }) => {
  if (target.id === "slider") fields.money.value = target.value;
  if (target.name === "money") followCash();
  if (target.name === "side") fitSide();
  if (target.value === "team" && target.name === "view") byId("mates").open = true;
  if (target.name === "loadout") await afterLoadout(loadout.switchGun(fields.side.value, target.value, target.checked));
  onCall(null); // the user's own call was for the situation as it was
});
byId("use-mine").addEventListener("click", () => afterLoadout(loadout.useOwn()).then(refresh));
byId("keep-loadout").addEventListener("click", () => afterLoadout(loadout.keepBorrowed()).then(refresh));
byId("clear").addEventListener("click", () => restore(""));
addEventListener("hashchange", () => location.hash.includes("=") && restore(location.hash.slice(1)));
restore(location.hash.includes("=") ? location.hash.slice(1) : (sessionStorage.getItem("pickset.question") ?? ""));
