// The review page: the season's list, or one match of it. The address says which, so Reload and Back keep it.
import { byId } from "./common.js";
import { asked, link, prepare, showReport } from "./reports.js";
import { showSeason } from "./season.js";

async function showReview(match, team) {
  const report = await showReport("Weighing each buy", link(`/api/review/${encodeURIComponent(match)}`, { team }));
  if (!report) return;
  const other = report.dataset.team === "A" ? "B" : "A";
  const name = report.dataset[other.toLowerCase()];
  Object.assign(byId("other"), { href: link("/review", { match, team: other }), textContent: `Review ${name}` });
  Object.assign(byId("scout"), { href: link("/scout", { team: name }), textContent: `Scout ${name}` });
}

if (asked.has("match")) {
  showReview(asked.get("match"), asked.get("team"));
} else {
  showSeason();
  prepare();
}
