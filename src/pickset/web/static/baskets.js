// The advisor's answers.
import { capital, enemy, giftChip, headline, options, redraw, seat } from "./call.js";
import { byId, command, dollars, element } from "./common.js";
import { chips, titles } from "./items.js";

const ROLES = { awp: "AWPer", rifle: "Rifler" };

/** Advice counts players by their place in the question, which skips the form's empty rows. */
const byName = (text, names) =>
  text.replace(/\bplayer (\d)\b/gi, (whole, place) => names[place - 1] ?? whole);

const figures = ({ cost, cash_left }) => `Costs ${dollars(cost)}, leaves ${dollars(cash_left)}`;
const callCard = (advice, { question, onCall }) =>
  element("div.card.called", {}, headline(advice), options(advice, Boolean(question.call), onCall), enemy(advice));

function show(summary, ...cards) {
  byId("summary").textContent = summary;
  redraw(byId("advice"), ...cards);
}

export function showEmpty(message) {
  show(message, element("p.empty", {}, message));
}

export function showAdvice(advice, asked) {
  const [best, ...others] = advice.advice;
  const other = (basket) => element("div.other", {}, element("span.dim", {}, "or"), chips(basket.items), element("span.dim", {}, dollars(basket.cost)));
  const card = element(
    "article.card.basket",
    {},
    chips(best.items, "Buy nothing", { more: advice.gifts.map((gift) => giftChip(gift.item, "from", asked.names[gift.giver])) }),
    element("p", {}, `${figures(best)}. `, element("span.dim", {}, byName(best.reasons.join(" "), asked.names))),
    best.command ? command(best.command) : null,
    others.map(other),
  );
  show(`${capital(advice.call)}: ${titles(best.items) || "buy nothing"}${advice.gifts.length ? ", and a drop" : ""}`, callCard(advice, asked), card);
}

export function showTeam(plan, asked) {
  const { names, question } = asked;
  const seats = plan.players.map((basket, place) => {
    const role = ROLES[[question.player, ...question.mates][place].role];
    const why = element("p.dim", {}, basket.reasons.slice(1).join(" "));
    const more = element("details", {}, element("summary", {}, figures(basket)), why, basket.command ? command(basket.command) : null);
    const cash = dollars(basket.cost + basket.cash_left);
    return seat({ place, names: ["you", ...names.slice(1)], name: names[place], cash, basket, gifts: plan.gifts, role: role && element("span.tag", {}, role), more });
  });
  const drops = ["no drops", "1 drop"][plan.gifts.length] ?? `${plan.gifts.length} drops`;
  show(`${capital(plan.call)} for the team, with ${drops}`, callCard(plan, asked), element("div.card.seats", {}, seats));
}
