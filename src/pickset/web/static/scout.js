// The scouting page: choose a team, and read or print its report.
import { ask, byId, element, showError } from "./common.js";
import { asked, link, plural, prepare, showReport } from "./reports.js";

const MOST_SHOWN = 60; // the field offers the rest
const [team, map] = [asked.get("team"), asked.get("map")];

function offer(teams) {
  const tile = ([name, count]) =>
    element("a.card", { href: link("/scout", { team: name }) }, element("bdi", {}, name), " ", element("small", {}, plural(count, "match", "matches")));
  byId("teams").replaceChildren(...teams.map(([name]) => new Option(name)));
  byId("known").replaceChildren(...teams.slice(0, MOST_SHOWN).map((entry) => element("li", {}, tile(entry))));
  byId("none").hidden = teams.length > 0;
  byId("choose").hidden = Boolean(team);
}

for (const field of document.querySelectorAll("form input")) field.value ||= asked.get(field.name) ?? "";
if (team) showReport(`Scouting ${team}`, link("/api/scout", { team, map }));
else prepare();
ask("GET", "/api/season/teams").then(offer, (error) => showError(error.message));
