// A call, its options and a team's seats, for the advisor and the live page.
import { dollars, element, percent } from "./common.js";
import { ITEMS, chip, chips, titles } from "./items.js";

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
const tag = (text) => element("span.tag", {}, text);
const points = (share) => (100 * share).toFixed(1);

/** Replace what a node shows, and keep the keyboard on the same button. */
export function redraw(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...children);
  if (key) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** The reason starts with the call, which is set large. */
export function headline({ call, reason, options }) {
  const [, lead, why] = reason.match(/^(.{1,30}?)(?:: |, (?=as you))(.+)/) ?? [null, capital(call), reason];
  const tie = options[0].near_tie && tag("near tie");
  return element("header.call", { "data-call": call }, element("h2", {}, lead, tie), element("p.reason", {}, capital(why)));
}

function option(one, pressed, key, onPress) {
  const [low, high] = one.round_win_interval.map((share) => Math.round(100 * share));
  const line = (name, title, figure, doubt) =>
    element(`span.line.${name}`, {}, `${title} `, element("b", {}, figure), doubt && element("span", {}, ` ${doubt}`));
  const gap = one.behind > 0 && `−${points(one.behind)} ±${points(one.behind_interval[1] - one.behind)}`;
  const next = Object.entries({ won: one.cash_after_win, lost: one.cash_after_loss }).filter(([, cash]) => cash !== null);
  return element(
    "button.option",
    { type: "button", "aria-pressed": `${pressed}`, "data-call": one.call, "data-key": key, onclick: onPress },
    element("span.name", {}, capital(one.call), one.near_tie && tag("near tie")),
    line("round", "Round", percent(one.round_win), `${low}–${high}`),
    element("span.bar", { style: `--low:${low}%;--high:${high}%;--at:${100 * one.round_win}%` }),
    line("match", "Match", `${points(one.match_win)}%`, gap),
    element("span.next", {}, next.map(([result, cash]) => element(`span.${result}`, {}, `${dollars(cash)} if ${result} `))),
  );
}

const CALLS = ["save", "half buy", "force", "full buy"];

/** From least spent to most, so that none moves when another is pressed. `onCall(null)` goes back to the odds. */
export function options({ call, options, side = "" }, overruled, onCall) {
  const inOrder = options.toSorted((a, b) => CALLS.indexOf(a.call) - CALLS.indexOf(b.call));
  const button = (one) => option(one, one.call === call, side + one.call, () => onCall(one.call === call ? null : one.call));
  const back = element("button.quiet", { type: "button", onclick: () => onCall(null) }, "Back to the advised call");
  return element("div.choice", {}, element("div.options", { role: "group", "aria-label": "Calls" }, inOrder.map(button)), overruled && back);
}

export function enemy({ enemy: { cash, cash_interval: [low, high], calls } }) {
  const likely = Object.entries(calls).filter(([, share]) => share >= 0.1).sort(([, a], [, b]) => b - a);
  return element(
    "p.enemy",
    {},
    "Enemy: ",
    element("b", {}, `${low === high ? "" : "about "}${dollars(cash)}`),
    ` a player${low === high ? "" : ` (${dollars(low)} to ${dollars(high)})`}. Expect a `,
    likely.map(([call, share], at) => [at ? " or a " : "", element("b", {}, call), ` (${percent(Math.min(share, 0.99))})`]),
    ".",
  );
}

/** A gun that changes hands. `how` is "for", "to" or "from". */
export function giftChip(item, how, name) {
  const text = element("span", {}, `${how === "to" ? "Drop " : ""}${ITEMS[item].title} ${how} `, element("bdi", {}, name));
  return element(`span.gift.${how}`, {}, chip(item, text));
}

/** One player's line of a team's plan: what to buy, what to drop for whom, and what to wait for. */
export function seat({ place, names, name = names[place], cash, held, basket, gifts, bought = [], role, more }) {
  const given = gifts.filter((gift) => gift.giver === place);
  const [toBuy, own] = [given.filter((gift) => !gift.held), [...basket.items]];
  for (const { item } of toBuy) own.splice(own.indexOf(item), 1);
  const inHand = [...bought.filter((gift) => gift.giver === place), ...given.filter((gift) => gift.held)];
  const drops = [
    ...inHand.map((gift) => giftChip(gift.item, "to", names[gift.receiver])),
    ...toBuy.map((gift) => giftChip(gift.item, "for", names[gift.receiver])),
    ...[...bought, ...gifts].filter((gift) => gift.receiver === place).map((gift) => giftChip(gift.item, "from", names[gift.giver])),
  ];
  return element(
    "div.seat",
    {},
    element("header", {}, element("bdi", { title: name }, name), element("span.wallet", {}, cash), role),
    chips(own, "Buy nothing", { more: drops, short: true }),
    held && element("p.holding", {}, `Holds ${titles(held) || "nothing"}`),
    more,
  );
}
