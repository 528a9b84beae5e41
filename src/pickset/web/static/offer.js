// The grid of Mario's actions, with the agent's value of each.
import { byId, element } from "./common.js";

const SIGNS = { left: "←", right: "→", down: "↓", up: "↑", NOOP: "·", "+": "", ", ": "\n" };
const grid = byId("offer");
let shown = [];

/** The allowed slots, best first. */
export const bestSlots = (choices) =>
  choices.filter((choice) => choice.allowed).sort((a, b) => b.value - a.value).map((choice) => choice.slot);

export function drawOffer(choices) {
  if (grid.children.length !== choices.length) {
    grid.replaceChildren(...choices.map(({ slot }) => element("button", { type: "button", tabindex: slot ? -1 : 0 })));
    shown = [];
  }
  const order = bestSlots(choices);
  const [high, low] = [choices[order[0]].value, choices[order.at(-1)].value];
  for (const { slot, name, unseen, allowed, value } of choices) {
    const button = grid.children[slot];
    if (shown[slot]?.name !== name || shown[slot].unseen !== unseen) {
      button.textContent = name.replace(/left|right|down|up|NOOP|\+|, /g, (word) => SIGNS[word]);
      button.title = button.ariaLabel = `${name}${unseen ? " (never trained on)" : ""}`;
    }
    button.className = `${unseen ? "unseen" : "trained"}${slot === order[0] ? " best" : ""}`;
    button.ariaPressed = allowed;
    button.dataset.value = allowed ? value.toFixed(2) : "";
    button.style.setProperty("--fill", `${allowed ? Math.round((100 * (value - low)) / (high - low || 1)) : 0}%`);
  }
  const fresh = choices.filter((choice) => choice.allowed && choice.unseen).length;
  byId("counts").textContent = `${order.length} on offer, ${fresh} unseen`;
  shown = choices;
}

export function onPress(act) {
  grid.addEventListener("click", ({ target }) => {
    if (target !== grid) act(shown[[...grid.children].indexOf(target)]);
  });
}

// The grid is one stop for Tab, and the arrow keys move within it.
grid.addEventListener("focusin", ({ target }) => {
  for (const button of grid.children) button.tabIndex = button === target ? 0 : -1;
});
grid.addEventListener("keydown", (event) => {
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!move) return;
  event.preventDefault();
  grid.children[[...grid.children].indexOf(event.target) + move]?.focus();
});
