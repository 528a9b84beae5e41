// The season's list: find a match, add more, and put names right.
import { ask, byId, element, send, showError } from "./common.js";
import { asked, link, plural, whileShowing } from "./reports.js";
import { chosen, dropped, upload } from "./uploads.js";

let skip = Number(asked.get("skip")) || 0;
let listing;
let adding = Promise.resolve();

const reviewOf = (match, team) => link("/review", { match: match.number, team });
const versus = (match) => `${match.teams[0]} ${match.score?.join(":") ?? "against"} ${match.teams[1]}`;

/** The search field is never redrawn or disabled, so typing goes on while this loads. */
async function list() {
  listing?.abort();
  const { signal } = (listing = new AbortController());
  const search = byId("search").value;
  try {
    const { total, page, matches } = await ask("GET", link("/api/season", { search, skip }), undefined, { signal });
    history.replaceState(null, "", link("/review", { search, skip }).replace(/\?$/, ""));
    byId("total").textContent = plural(total, "match", "matches") + (search ? " found" : "");
    byId("matches").replaceChildren(...matches.map(row));
    byId("matches").hidden = !matches.length;
    byId("stored").hidden = !total && !search;
    byId("promises").hidden = !byId("stored").hidden;
    byId("export").href = link("/api/season/export", { search });
    byId("export").hidden = !total;
    Object.assign(byId("newer"), { hidden: !skip, href: link("/review", { search, skip: Math.max(skip - page, 0) }) });
    Object.assign(byId("older"), { hidden: skip + page >= total, href: link("/review", { search, skip: skip + page }) });
  } catch (error) {
    if (!signal.aborted) showError(error.message);
  }
}

function row(match) {
  const team = (place) => {
    const won = match.score && !match.lacks && match.score[place] > match.score[1 - place];
    return element(won ? "a.winner" : "a", { href: reviewOf(match, "AB"[place]) }, element("bdi", {}, match.teams[place]));
  };
  const about = [match.map, match.date ?? "no date", match.label ?? match.source].filter(Boolean).join(" · ");
  return element(
    "li",
    {},
    element("span.versus", {}, team(0), " ", element("b", {}, match.score?.join(" : ") ?? "against"), " ", team(1)),
    element("span.dim", {}, `#${match.number} · ${about}`, match.lacks && element("span.lacks", {}, match.lacks)),
    element("button.quiet", { type: "button", "aria-label": `Edit ${versus(match)}`, onclick: () => edit(match) }, "Edit"),
  );
}

function add(found) {
  const work = async () => {
    const files = await found;
    byId("progress").textContent = `Reading ${files.length === 1 ? files[0].name : plural(files.length, "file")}`;
    const added = await upload(files, Number(byId("file").dataset.limit));
    byId("search").value = "";
    skip = 0;
    await list();
    tell(added);
  };
  adding = adding.then(() => whileShowing("Reading", work));
}

function tell({ new: fresh, extended, known, failed }) {
  const all = [...fresh, ...extended, ...known];
  const byCause = Map.groupBy(Object.keys(failed), (name) => failed[name]);
  const said = [
    `Added ${plural(fresh.length, "match", "matches")}.`,
    extended.length && `${plural(extended.length, "match", "matches")} gained rounds.`,
    known.length && `${plural(known.length, "was", "were")} already in the season.`,
  ];
  const reviews = all.length <= 3 ? all.map((match) => element("a", { href: reviewOf(match) }, `Review ${versus(match)}`)) : [];
  const causes = [...byCause].map(([cause, names]) => element("li", {}, cause, " ", element("small", {}, names.join(", "))));
  const summary = element("summary", {}, `${plural(Object.keys(failed).length, "file")} gave no match`);
  const unread = element("details.unread", { open: !all.length }, summary, element("ul", {}, causes));
  byId("added").replaceChildren(element("b", {}, said.filter(Boolean).join(" ")), ...reviews, ...(byCause.size ? [unread] : []));
  byId("added").hidden = false;
}

/** Open a dialog. It stays open, with the reason, for as long as `save` fails. */
function open(id, values, save) {
  const form = byId(id).querySelector("form");
  const error = form.querySelector(".error");
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  error.hidden = true;
  form.querySelector("[value=cancel]").onclick = () => byId(id).close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await save(Object.fromEntries(new FormData(form)));
      byId("added").hidden = true;
      await list();
      byId(id).close();
    } catch ({ message }) {
      Object.assign(error, { hidden: false, textContent: message });
    }
  };
  byId(id).showModal();
  ask("GET", "/api/season/teams").then((teams) => byId("teams").replaceChildren(...teams.map(([name]) => new Option(name))), () => {});
}

function edit(match) {
  const [address, [team_a, team_b]] = [`/api/season/${match.number}`, match.teams];
  byId("editing").querySelector("[value=remove]").onclick = () => {
    byId("editing").close();
    byId("removed").textContent = versus(match);
    open("removing", {}, () => send("DELETE", address));
  };
  open("editing", { title: match.title ?? "", team_a, team_b }, (fields) => send("PATCH", address, fields));
}

export function showSeason() {
  byId("season").hidden = false;
  byId("search").value ||= asked.get("search") ?? "";
  byId("search").addEventListener("input", () => {
    skip = 0;
    list();
  });
  byId("merge").addEventListener("click", () =>
    open("merging", { from: "", into: "" }, ({ from, into }) => send("POST", "/api/season/teams", { names: [from], into })),
  );
  byId("file").addEventListener("change", ({ target }) => {
    add(chosen(target.files));
    target.value = ""; // so that the same file can be chosen again
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type === "drop") add(dropped(event.dataTransfer));
    });
  }
  addEventListener("pageshow", ({ persisted }) => persisted && list());
  list();
}
