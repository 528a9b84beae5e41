// What every page needs. Text reaches the page only as text nodes, so a player's name is never markup.

export const byId = (id) => document.getElementById(id);
export const dollars = (amount) => `$${amount.toLocaleString("en-US")}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

/** An element from "tag.class.class", its attributes and its children. A child that is null or false is left out. */
export function element(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const drawn = ["svg", "g", "line", "circle", "text", "title"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child != null && child !== false));
  return node;
}

/** The server's response, or an Error with a message for the user. A File is sent as it is, and other bodies as JSON. */
export async function send(method, path, body, options = {}) {
  const content = body === undefined || body instanceof File ? body : JSON.stringify(body);
  const response = await fetch(path, { method, body: content, ...options }).catch(() => {
    throw new Error("Cannot reach pickset. Check that `pickset serve` is still running.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: "pickset failed. Its terminal says why." }));
  throw new Error(refusal.error);
}

export const ask = async (...request) => (await send(...request)).json();

export function showError(message) {
  byId("error").hidden = !message;
  byId("error").textContent = message ?? "";
}

export function command(text) {
  const code = element("code", {}, text);
  async function copy({ target }) {
    getSelection().selectAllChildren(code);
    // A phone reaches this page over plain HTTP, where the clipboard API is withheld.
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else document.execCommand("copy");
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
  return element("div.command", {}, code, element("button", { type: "button", onclick: copy }, "Copy"));
}
