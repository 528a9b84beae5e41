// The review page. The server answers an upload with the same report that `pickset buy review` writes.
import { byId, send, showError } from "./common.js";

const limit = Number(byId("file").dataset.limit);
let chosen;
let reading;

async function review(file, match) {
  if (!file) return;
  reading?.abort();
  const { signal } = (reading = new AbortController());
  showError(null);
  byId("progress").textContent = `Reading ${file.name}`;
  byId("progress").hidden = false;
  byId("report").hidden = byId("tools").hidden = true;
  try {
    if (file.size > limit) throw new Error(`${file.name} is over the limit of ${limit / 1e6} MB. Use pickset buy review.`);
    const query = new URLSearchParams({ name: file.name, ...(match && { match }) });
    show(await (await send("POST", `/api/review?${query}`, file, { signal })).text(), file);
  } catch (error) {
    if (signal.aborted) return;
    showError(error.message);
  }
  byId("progress").hidden = true;
}

function show(html, file) {
  const report = new DOMParser().parseFromString(html, "text/html").querySelector(".report");
  const options = [...report.querySelector("#matches").options];
  byId("match").replaceChildren(...options.map((o) => new Option(o.text, o.value, false, o.defaultSelected)));
  byId("match-field").hidden = options.length < 2;
  URL.revokeObjectURL(byId("save").href);
  byId("save").href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  byId("save").download = `${file.name.split(".")[0] || "match"}-review.html`;
  byId("report").replaceChildren(report);
  byId("report").hidden = byId("tools").hidden = false;
  (file === chosen ? byId("match") : report.querySelector("h1")).focus({ preventScroll: true });
  chosen = file;
}

byId("file").addEventListener("change", ({ target }) => {
  review(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
});
byId("match").addEventListener("change", ({ target }) => review(chosen, target.value));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    if (event.dataTransfer.files.length > 1) showError("Drop one file at a time, or one zip that holds them all.");
    else review(event.dataTransfer.files[0]);
  });
}
send("POST", "/api/review/prepare").catch(() => {});
