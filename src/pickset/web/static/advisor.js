// The advisor's form. Its values are kept in the address, so a situation can be bookmarked.
import { showAdvice, showEmpty, showTeam } from "./baskets.js";
import { ask, byId, showError } from "./common.js";
import { ITEMS, lacking, onSale, setLacking, shareLoadouts } from "./items.js";

const form = byId("question");
const fields = form.elements;
const soldTo = (side) => [...form.querySelectorAll(".toggle")].filter((t) => [side, ""].includes(t.dataset.side));

function fitSide() {
  const side = fields.side.value;
  form.className = side;
  for (const toggle of form.querySelectorAll(".toggle")) toggle.hidden = toggle.firstChild.disabled = true;
  for (const toggle of soldTo(side)) toggle.hidden = toggle.firstChild.disabled = false;
  for (const gun of fields.loadout) gun.checked = !lacking()[side].includes(gun.value);
}

/** Either side can hold the other's guns. */
function listGuns(select, first, kinds) {
  const guns = Object.entries(ITEMS).filter(([, item]) => kinds.includes(item.kind));
  guns.sort(([, a], [, b]) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind) || a.title.localeCompare(b.title));
  select.append(new Option(first, ""), ...guns.map(([name, item]) => new Option(item.title, name)));
}

function people(group, count) {
  const who = group === "mates" ? "Team-mate" : "Opponent";
  const rows = Array.from({ length: count }, (_, at) => ({
    name: `${who} ${at + 1}`,
    money: fields[`${group}-money-${at + 1}`].value.trim(),
    have: fields[`${group}-have-${at + 1}`].value,
  }));
  const given = rows.filter((row) => row.money);
  const cashless = rows.find((row) => !row.money && row.have.trim());
  byId(`${group}-count`).textContent = cashless ? `${cashless.name} needs cash` : `${given.length} of ${count}`;
  return given;
}

function readQuestion() {
  const data = new FormData(form);
  const side = data.get("side");
  const number = (name) => (data.get(name) ? Math.trunc(data.get(name)) : null);
  const have = ["primary", "pistol", "armour", "utility", "spare"].flatMap((name) => data.getAll(name)).join(",");
  const damaged = Boolean(data.get("armour")) && data.has("damaged");
  const [mates, enemies] = [people("mates", 4), people("enemies", 5)];
  const stated = (rows) => rows.map(({ money, have }) => ({ money, have }));
  const player = { money: data.get("money").trim(), have, damaged, allow: onSale(side) };
  const match = { round: number("round"), losses: number("losses"), game: data.get("game") };
  const names = ["You", ...mates.map((mate) => mate.name)];
  return [{ side, player, mates: stated(mates), enemies: stated(enemies), ...match }, names];
}

async function answer() {
  const [question, names] = readQuestion();
  if (!question.player.money) return showEmpty("Type your cash to see what players buy with it.");
  if (fields.view.value === "me") return showAdvice(await ask("POST", "/api/advise", question));
  if (question.mates.length) return showTeam(await ask("POST", "/api/team", question), names);
  showEmpty("Give at least one team-mate's cash to see who buys for whom.");
}

// One question is in flight at a time, and typing meanwhile makes one more.
let asking = false;
let changed = false;
async function update() {
  byId("damaged-field").hidden = !fields.armour.value;
  const missing = lacking()[fields.side.value].length;
  byId("loadout-count").textContent = missing ? `${missing} off` : "every gun";
  changed = true;
  if (asking) return;
  byId("advice").ariaBusy = asking = true;
  while (changed) {
    changed = false;
    const fault = await answer().catch((error) => error.message);
    showError(fault);
    byId("advice").classList.toggle("stale", Boolean(fault));
    if (fault) byId("advice").querySelector(".loading")?.remove();
  }
  byId("advice").ariaBusy = asking = false;
}

let saving;
function remember() {
  const entries = [...new FormData(form)].filter(([name, value]) => value && name !== "loadout");
  clearTimeout(saving); // Safari refuses frequent changes of the address
  saving = setTimeout(() => history.replaceState(null, "", `#${new URLSearchParams(entries)}`), 400);
  sessionStorage.setItem("pickset.question", new URLSearchParams(entries));
}

function restore(text) {
  form.reset();
  for (const [name, value] of new URLSearchParams(text)) {
    for (const field of [...fields].filter((field) => field.name === name)) {
      if (!["radio", "checkbox"].includes(field.type)) field.value = value;
      else if (field.value === value) field.checked = true;
      if (name !== "game") field.closest("details")?.setAttribute("open", "");
    }
  }
  fitSide();
  followCash();
  update();
}

function followCash() {
  const digits = fields.money.value.replace(/[\s,$]/g, "");
  if (/^\d+$/.test(digits)) byId("slider").value = digits;
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target.id === "slider") fields.money.value = target.value;
  if (target.name === "money") followCash();
  if (target.name === "side") fitSide();
  if (target.value === "team" && target.name === "view") byId("mates").open = true;
  if (target.name === "loadout") {
    const off = [...fields.loadout].filter((gun) => !gun.checked && !gun.disabled);
    setLacking(fields.side.value, off.map((gun) => gun.value));
  }
  remember();
  update();
});
byId("clear").addEventListener("click", () => {
  restore("");
  remember();
});
addEventListener("hashchange", () => location.hash.includes("=") && restore(location.hash.slice(1)));

listGuns(fields.primary, "None", ["rifle", "sniper", "smg", "shotgun", "lmg"]);
listGuns(fields.pistol, "Default", ["pistol"]);
restore(location.hash.includes("=") ? location.hash.slice(1) : (sessionStorage.getItem("pickset.question") ?? ""));
shareLoadouts();
