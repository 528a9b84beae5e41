// The advisor's loadout: by side, the guns that the buy menu lacks. The server keeps the user's own. A link's is only
// borrowed, so that opening a page never changes the settings.
import { ask } from "./common.js";
import { ITEMS } from "./items.js";

const SIDES = ["T", "CT"];
const GUNS = Object.keys(ITEMS).filter((name) => !["grenade", "equipment"].includes(ITEMS[name].kind));
const IN_BROWSER = "pickset.lacking.1"; // where the first release kept it
let own = {};
let borrowed = null;

export const lacking = (side) => (borrowed ?? own)[side] ?? [];
export const onSale = (side) => Object.keys(ITEMS).filter((name) => !lacking(side).includes(name));
export const isBorrowed = () => borrowed !== null;
export const forLink = () => SIDES.map((side) => [`lacking-${side}`, lacking(side).join(",")]);
export const useOwn = () => (borrowed = null);

async function save(side, guns) {
  own = await ask("PATCH", "/api/loadout", { side, guns });
}

async function saveWhole(loadout) {
  for (const side of SIDES) await save(side, Object.fromEntries(GUNS.map((gun) => [gun, !loadout[side]?.includes(gun)])));
}

export async function loadOwn() {
  own = await ask("GET", "/api/loadout");
  const old = localStorage.getItem(IN_BROWSER);
  if (old && !Object.keys(own).length) await saveWhole(JSON.parse(old));
  localStorage.removeItem(IN_BROWSER);
}

export function takeFromLink(parameters) {
  useOwn();
  const named = (side) => parameters.get(`lacking-${side}`)?.split(",") ?? lacking(side);
  const linked = Object.fromEntries(SIDES.map((side) => [side, GUNS.filter((gun) => named(side).includes(gun))]));
  if (SIDES.some((side) => `${linked[side]}` !== `${lacking(side)}`)) borrowed = linked;
}

export async function keepBorrowed() {
  await saveWhole(borrowed);
  useOwn();
}

let saving = Promise.resolve();
export async function switchGun(side, gun, on) {
  if (borrowed) borrowed[side] = GUNS.filter((other) => (other === gun ? !on : borrowed[side].includes(other)));
  else await (saving = saving.catch(() => {}).then(() => save(side, { [gun]: on }))); // in order, so the last reply is the latest
}
