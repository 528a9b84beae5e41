// Items, for the advisor and the live page.
import { byId, element } from "./common.js";

export const ITEMS = JSON.parse(byId("items").textContent);
const HELD = { ...ITEMS, helmet: { title: "Helmet", kind: "equipment" } };
// As players say them, so that five baskets fit a screen.
const SHORT = { hegrenade: "HE", flashbang: "Flash", incgrenade: "Fire", molotov: "Molly", defuser: "Kit", assaultsuit: "Kevlar + helm" };
const ORDER = ["sniper", "rifle", "lmg", "smg", "shotgun", "pistol", "equipment", "grenade"];

/** Each item once, with its title and count. Guns and armour lead, as they do in the buying. */
function listed(names, short) {
  const counted = [...Map.groupBy(names, (name) => name)];
  counted.sort(([a], [b]) => ORDER.indexOf(HELD[a].kind) - ORDER.indexOf(HELD[b].kind));
  return counted.map(([name, { length }]) => [name, ((short && SHORT[name]) || HELD[name].title) + (length > 1 ? ` ×${length}` : "")]);
}

export const titles = (names) => listed(names).map(([, title]) => title).join(", ");
export const chip = (name, ...text) => element(`span.item.${HELD[name].kind}`, { "data-item": name }, text);

/** `more` are other chips for the same line. */
export function chips(names, nothing = "Buy nothing", { more = [], short = false } = {}) {
  const all = [...more, ...listed(names, short).map(([name, title]) => chip(name, title))];
  return element("div.items.buy", {}, all.length ? all : element("b", {}, nothing));
}
