// Items, gifts and the loadout, for the advisor and the live page.
import { byId, element, send } from "./common.js";

export const ITEMS = JSON.parse(byId("items").textContent);
const HELD = { ...ITEMS, helmet: { title: "Helmet", kind: "equipment" } };

export const titles = (names) => names.map((name) => HELD[name].title).join(", ");

export function chips(names, nothing = "Buy nothing") {
  const chip = (name) => {
    const count = names.filter((other) => other === name).length;
    return element(`span.item.${HELD[name].kind}`, { "data-item": name }, HELD[name].title, count > 1 && ` ×${count}`);
  };
  return element("div.items.buy", {}, names.length ? [...new Set(names)].map(chip) : element("b", {}, nothing));
}

/** What the player in this place of the team gives and gets. */
export function giftLines(gifts, place, names) {
  const line = (text, other) => element("p.gift", {}, text, element("bdi", {}, names[other]));
  return [
    ...gifts.filter((g) => g.giver === place).map((g) => line(`Drops the ${ITEMS[g.item].title} for `, g.receiver)),
    ...gifts.filter((g) => g.receiver === place).map((g) => line(`Gets the ${ITEMS[g.item].title} from `, g.giver)),
  ];
}

/** By side, the guns that the user's buy menu lacks. It stays in this browser. */
export const lacking = () => ({ T: [], CT: [], ...JSON.parse(localStorage.getItem("pickset.lacking.1")) });
export const onSale = (side, missing = lacking()[side]) => Object.keys(ITEMS).filter((name) => !missing.includes(name));

export function setLacking(side, guns) {
  localStorage.setItem("pickset.lacking.1", JSON.stringify({ ...lacking(), [side]: guns }));
  shareLoadouts();
}

/** A browser that has never set a loadout, such as a phone, leaves the server's alone. */
export async function shareLoadouts() {
  if (!localStorage.getItem("pickset.lacking.1")) return;
  await send("PUT", "/api/live/loadouts", { T: onSale("T"), CT: onSale("CT") }).catch(() => {});
}
