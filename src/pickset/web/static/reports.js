// Show a report that the server makes. It is the same file that `pickset buy review` or `scout` writes.
import { byId, send, showError } from "./common.js";

export const asked = new URLSearchParams(location.search);
export const link = (path, query) => `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;
export const plural = (count, one, many = `${one}s`) => `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;

/** What `work` gives, with `doing` on the page meanwhile. If it fails, the page says why and this gives nothing. */
export async function whileShowing(doing, work) {
  showError(null);
  byId("progress").textContent = doing;
  byId("progress").hidden = false;
  try {
    return await work();
  } catch (error) {
    showError(error.message);
  } finally {
    byId("progress").hidden = true;
  }
}

export function showReport(doing, address) {
  return whileShowing(doing, async () => {
    const html = await (await send("GET", address)).text();
    const saved = new DOMParser().parseFromString(html, "text/html");
    const report = saved.querySelector(".report");
    document.title = saved.title;
    byId("save").href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
    byId("save").download = report.dataset.file;
    byId("print").onclick = () => print();
    byId("report").replaceChildren(report);
    byId("tools").hidden = false;
    report.querySelector("h1").focus({ preventScroll: true });
    if (location.hash) location.replace(location.hash); // the round that it names was not there as the page loaded
    return report;
  });
}

export const prepare = () => send("POST", "/api/review/prepare").catch(() => {});
