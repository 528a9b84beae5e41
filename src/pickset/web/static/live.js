// The live page. It holds a request open, which the server answers when the advice changes.
import { ask, byId, command, dollars, element, percent, showError } from "./common.js";
import { chips, giftLines, shareLoadouts } from "./items.js";

const SIDES = { T: "Terrorists", CT: "Counter-Terrorists" };
const RESTS = {
  waiting: ["Waiting for the game", "Start it, and this page follows by itself."],
  menu: ["In the menu", "Join a competitive match."],
  "other mode": ["No advice in this mode", "The model knows the economy of competitive and Premier matches only."],
  "warm-up": ["Warm-up", "Advice starts with the first round."],
  watching: ["Watching", "You are not in this round. Advice returns when you spawn."],
  playing: ["Round in progress", "Advice returns when freeze time starts."],
  "round over": ["Round over", "Advice returns when freeze time starts."],
  "match over": ["Match over", "Drop its demo on the Review page to go through the buys."],
};
const REFUSED = "Posts are arriving with a wrong token. Write the cfg again, and restart the game.";

const buy = (basket) => chips(basket.items, "Buy nothing more");

function figures({ probability, cost, cash_left, cash_after_loss }) {
  const parts = [`Costs ${dollars(cost)}`, `leaves ${dollars(cash_left)}`];
  if (cash_after_loss !== null) parts.push(`${dollars(cash_after_loss)} after a loss`);
  return element("p.dim", {}, [...parts, `${percent(probability)} buy this`].join(" · "));
}

function ownView({ side, players: [{ cash, items, advice: [best, ...others] }] }) {
  return element(
    `div.own.${side}`,
    {},
    element(
      "div.card.best",
      {},
      element("header", {}, element("span.kind", {}, best.kind), element("span.wallet", {}, dollars(cash))),
      buy(best),
      figures(best),
      element("div.holding", {}, "In hand", chips(items, "Nothing")),
      best.command ? command(best.command) : null,
    ),
    element("div.others", {}, others.map((o) => element("div.card", {}, element("span.kind", {}, `or: ${o.kind}`), buy(o), figures(o)))),
  );
}

function teamView({ side, players, gifts }) {
  const names = players.map((player) => player.name);
  const seat = ({ name, cash, advice: [basket] }, at) =>
    element(
      "div.seat",
      {},
      element("header", {}, element("bdi", {}, name), element("span.wallet", {}, dollars(cash)), element("span.kind", {}, basket.kind)),
      buy(basket),
      giftLines(gifts, at, names),
    );
  return element(`section.card.${side}`, {}, element("h2", {}, SIDES[side]), players.map(seat));
}

function content({ status, teams, observer }) {
  if (teams.length) return observer ? element("div.teams", {}, teams.map(teamView)) : ownView(teams[0]);
  const [title, detail] = RESTS[status] ?? ["No advice", ""];
  return element("div.rest", {}, element("h2", {}, title), element("p", {}, detail));
}

function show(view) {
  const heard = view.status !== "waiting";
  const phase = view.status !== "buying" ? "Connected" : view.frozen ? "Freeze time" : "Buy time";
  byId("status").textContent = heard ? [phase, view.map].filter(Boolean).join(" · ") : "No feed";
  byId("status").classList.toggle("on", heard);
  const score = Object.entries(view.score).map(([side, wins]) => element(`b.${side}`, {}, `${side} ${wins}`));
  byId("score").replaceChildren(...(view.round ? [`Round ${view.round}`, ...score] : []));
  byId("setup").hidden = heard;
  byId("setup").querySelector("h2").textContent = view.configured ? "If nothing happens" : "Connect the game";
  byId("advice").replaceChildren(content(view));
  byId("advice").dataset.version = view.version;
  showError(view.error ?? (view.refused ? REFUSED : null));
}

async function follow() {
  let version;
  for (;;) {
    try {
      const view = await ask("GET", version ? `/api/live?after=${version}` : "/api/live");
      if (!version) shareLoadouts();
      if (view.version !== version) show(view);
      version = view.version;
    } catch (error) {
      version = undefined;
      show({ status: "waiting", teams: [], score: {}, configured: true, error: error.message });
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

const stayAwake = () => navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
byId("fullscreen").hidden = !document.fullscreenEnabled;
byId("fullscreen").addEventListener("click", () =>
  document.fullscreenElement ? document.exitFullscreen() : byId("main").requestFullscreen(),
);
byId("setup-command").append(command(`pickset buy live-config --port ${location.port || 80}`));
follow();
