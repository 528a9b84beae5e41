// The advisor's answers.
import { byId, command, dollars, element, percent } from "./common.js";
import { chips, giftLines, titles } from "./items.js";

function card(basket, { heading, gifts = [], folded }) {
  const figure = (title, amount) => element("span", {}, `${title} `, element("b", {}, dollars(amount)));
  const reasons = element("ul.reasons", {}, basket.reasons.map((reason) => element("li", {}, reason)));
  const odds = element("span.odds", {}, element("b", {}, percent(basket.probability)), " buy exactly this");
  return element(
    heading ? "article.card.basket.member" : "article.card.basket",
    {},
    element("header", {}, heading && element("h3", {}, heading), element("span.kind", {}, basket.kind), odds),
    chips(basket.items),
    gifts,
    element(
      "p.figures",
      {},
      figure("Costs", basket.cost),
      figure("Leaves", basket.cash_left),
      basket.cash_after_loss !== null && figure("Next round after a loss", basket.cash_after_loss),
    ),
    folded ? element("details", {}, element("summary", {}, "Why"), reasons) : reasons,
    basket.command ? command(basket.command) : null,
  );
}

function show(summary, cards, kinds = []) {
  byId("summary").textContent = summary;
  byId("advice").replaceChildren(...cards);
  byId("kinds").replaceChildren(...kinds);
}

export function showEmpty(message) {
  show(message, [element("p.empty", {}, message)]);
}

export function showAdvice({ advice, kinds }) {
  const shares = Object.entries(kinds).filter(([, share]) => share >= 0.005);
  const bar = shares.map(([kind, share]) => element("i", { "data-kind": kind, style: `flex:${share * 100}` }));
  const key = shares.map(([kind, share]) => element("span", { "data-kind": kind }, `${percent(share)} ${kind}`));
  const summary = `Likeliest: ${titles(advice[0].items) || "nothing"}, for ${dollars(advice[0].cost)}.`;
  show(summary, advice.map((basket) => card(basket, {})), [element("div", {}, bar), ...key]);
}

export function showTeam({ players, gifts }, names) {
  const drops = gifts.map(({ item, giver, receiver }) =>
    element("div.items", {}, element("b", {}, `${names[giver]} → ${names[receiver]}`), chips([item])),
  );
  const none = !gifts.length && element("p.dim", {}, "Everyone buys for themselves.");
  const overview = element("div.card.drops", {}, element("h3", {}, "Who buys for whom"), drops, none);
  const cards = players.map((basket, at) =>
    card(basket, { heading: names[at], gifts: giftLines(gifts, at, ["you", ...names.slice(1)]), folded: true }),
  );
  show(`A plan for ${players.length} players, with ${gifts.length} guns dropped.`, [overview, ...cards]);
}
