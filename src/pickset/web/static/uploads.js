// From what was dropped or chosen to one request. The files go together, so that the parts of a match are joined.
import { send } from "./common.js";

const COPIED_BELOW = 50e6; // a browser refuses to send a file that has grown since it was opened, so logs are copied first
const CLUTTER = /^(\.|__macosx$|thumbs\.db$|desktop\.ini$)/i;
const promised = (call) => new Promise(call);

/** Each file as `{name, open}`, with those of a folder side by side. Call it during the drop event. */
export function dropped({ items, files }) {
  const entries = [...items].filter((item) => item.kind === "file").map((item) => item.webkitGetAsEntry());
  return entries.includes(null) ? chosen(files) : walk(entries);
}

export const chosen = (files) => [...files].map((file) => ({ name: file.name, open: () => file }));

async function walk(entries) {
  const found = entries
    .filter((entry) => entry.isFile)
    .map((entry) => ({ name: entry.fullPath.slice(1), open: () => promised(entry.file.bind(entry)) }));
  for (const folder of entries.filter((entry) => entry.isDirectory)) {
    const [reader, inside] = [folder.createReader(), []];
    for (let some; (some = await promised(reader.readEntries.bind(reader))).length; ) inside.push(...some);
    inside.sort((one, other) => one.name.localeCompare(other.name));
    found.push(...(await walk(inside.filter((entry) => !CLUTTER.test(entry.name)))));
  }
  return found;
}

/** Add the files to the season. The answer's `failed` also has those that the browser could not read. */
export async function upload(files, limit) {
  const [names, contents, unread] = [[], [], {}];
  for (const { name, open } of files) {
    try {
      const file = await open();
      const start = await file.slice(0, COPIED_BELOW).arrayBuffer();
      contents.push(file.size > COPIED_BELOW ? file : new Blob([start]));
      names.push(name.toWellFormed());
    } catch {
      unread[name] = "It has changed or moved since it was chosen, or may not be read. Drop it again.";
    }
  }
  const index = new Blob([JSON.stringify(names.map((name, at) => [name, contents[at].size]))]);
  const bundle = new File([index, ...contents], "bundle");
  if (bundle.size > limit) throw new Error(`That is over ${limit / 1e9} GB at once. Drop fewer, or use pickset buy season add.`);
  const response = await send("POST", `/api/season?index=${index.size}`, bundle).catch(async (error) => {
    const readable = await Promise.allSettled(contents.map((content) => content.slice(-1).arrayBuffer()));
    const changed = names[readable.findIndex(({ status }) => status === "rejected")];
    throw changed ? new Error(`${changed} changed while it was sent. Drop it again once it is complete.`) : error;
  });
  const added = await response.json();
  return { ...added, failed: { ...added.failed, ...unread } };
}
