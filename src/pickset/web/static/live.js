// The live page. It holds a request open, which the server answers when the advice changes.
import { enemy, headline, options, redraw, seat } from "./call.js";
import { ask, byId, command, dollars, element, send, showError } from "./common.js";
import { chips, titles } from "./items.js";
import { loadOwn } from "./loadout.js";

const SIDES = { T: "Terrorists", CT: "Counter-Terrorists" };
const RESTS = {
  waiting: ["Waiting for the game", "Start it, and this page follows by itself."],
  menu: ["In the menu", "Join a competitive match."],
  "other mode": ["No advice in this mode", "pickset knows the economy of competitive and Premier matches only."],
  "warm-up": ["Warm-up", "Advice starts with the first round."],
  watching: ["Watching", "You are not in this round. Advice returns when you spawn."],
  playing: ["Round in progress", "Advice returns when freeze time starts."],
  "round over": ["Round over", "Advice returns when freeze time starts."],
  "match over": ["Match over", "Drop its demo on the Review page to go through the buys."],
};
const REFUSED = "Posts are arriving with a wrong token. Write the cfg again, and restart the game.";
const ROLES = { "": "Role", rifle: "Rifler", awp: "AWPer" };

const put = (path, body) => send("PUT", path, body).catch((error) => showError(error.message));
const notes = (team) => team.notes.map((note) => element("p.note", {}, note));

function choice(team, { calls }) {
  const wanted = calls[team.side];
  const refused = wanted && wanted !== team.call && element("p.note", {}, `It is too late for a ${wanted}.`);
  return [options(team, Boolean(wanted), (call) => put("/api/live/call", { side: team.side, call })), refused ?? null];
}

/** A button and not a menu, which the next post would close. */
function roleButton({ id, name, role }) {
  const next = { "": "awp", awp: "rifle", rifle: null }[role ?? ""];
  const onclick = () => put("/api/live/role", { player: id, role: next });
  const attributes = { type: "button", "data-key": id, "data-role": role ?? "", title: `Change the role of ${name}`, onclick };
  return element("button.role", attributes, ROLES[role ?? ""]);
}

function ownView(team, view) {
  const [player] = team.players;
  const [best, ...others] = player.advice;
  const rest = best.cost ? ` less ${dollars(best.cost)} leaves ${dollars(best.cash_left)}` : " stays in the bank";
  const off = view.lacking[team.side] ?? [];
  const link = element("a", { href: `/#side=${team.side}&open=loadout` }, "Loadout");
  const other = (basket) => element("div.other", {}, element("span.dim", {}, "or"), chips(basket.items, "Buy nothing more"));
  return element(
    `div.own.${team.side}`,
    {},
    headline(team),
    choice(team, view),
    enemy(team),
    element(
      "div.card.best",
      {},
      chips(best.items, "Buy nothing more"),
      element(
        "div.means",
        {},
        element("p", {}, element("span.wallet", {}, dollars(player.cash)), rest),
        element("p.holding", {}, `You hold ${titles(player.items) || "nothing"}`),
      ),
      best.command ? command(best.command) : null,
      others.map(other),
    ),
    element("p.note.setting", {}, roleButton(player), element("span", {}, link, `: ${off.length ? `no ${titles(off)}` : "every gun"}`)),
    notes(team),
  );
}

function teamView(team, view) {
  const names = team.players.map((player) => player.name);
  const seats = team.players.map((player, place) =>
    seat({
      place,
      names,
      cash: dollars(player.cash),
      held: player.items,
      basket: player.advice[0],
      gifts: team.gifts,
      bought: team.bought_gifts,
      role: roleButton(player),
    }),
  );
  const head = headline(team);
  head.firstChild.prepend(element("abbr", { title: SIDES[team.side] }, team.side));
  return element(`section.card.${team.side}`, { "aria-label": SIDES[team.side] }, head, choice(team, view), element("div.seats", {}, seats), notes(team));
}

function content(view) {
  const { status, teams, observer } = view;
  if (teams.length && observer) return element("div.teams", {}, teams.map((team) => teamView(team, view)));
  if (teams.length) return ownView(teams[0], view);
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
  redraw(byId("advice"), content(view));
  byId("advice").dataset.version = view.version;
  showError(view.error ?? (view.refused ? REFUSED : null));
}

async function follow() {
  let version;
  for (;;) {
    try {
      const view = await ask("GET", version ? `/api/live?after=${version}` : "/api/live");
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
loadOwn().catch(() => {}); // in case only this browser has it; the view tells of any fault
follow();
