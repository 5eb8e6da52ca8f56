// Building the page. Text is only ever added as text; the page's policy forbids innerHTML.

import { press } from "./presses.js";

export const $ = (selector, within = document) => within.querySelector(selector);

/** `el("button.small", {onclick, "aria-label": "…", style: {"--share": 0.5}}, "Text", child)` */
export function el(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return dress(document.createElement(tag), classes, rest);
}

export function svg(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function dress(node, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "class") node.classList.add(...value.split(" ").filter(Boolean));
    else if (name === "style") Object.entries(value).forEach((pair) => node.style.setProperty(...pair));
    else if (typeof value === "boolean" && !name.startsWith("aria-")) node.toggleAttribute(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...shown(rest));
  return node;
}

const shown = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/** Replace a node's children. Focus, and a press that is under way, move to the new element with the same `data-key`. */
export function fill(node, ...children) {
  const guard = press.guard?.isBusy ? press.guard : null;
  const [focused, pressed, guarded] = [document.activeElement, press.control, guard?.control].map((each) => each !== node && node.contains(each ?? null) && each.dataset.key);
  const successor = (key) => $(`[data-key="${CSS.escape(key)}"]`, node);
  node.replaceChildren(...shown(children));
  if (focused) successor(focused)?.focus({ preventScroll: true });
  if (pressed) press.control = successor(pressed);
  if (guarded) {
    guard.control = successor(guarded);
    guard.control?.setAttribute("aria-busy", true);
  }
}

/** A line of styled text, as the API gives it: `[[text, style], ...]`. */
export const styled = (line) =>
  el("p", line.map(([text, style]) => (style === "plain" ? text : el("span", { class: style }, text))));

export const sideClass = (side) => `side-${side % 6}`;

/** A chance is never rounded to a certainty. */
export function percent(chance) {
  if (chance <= 0 || chance >= 1) return chance <= 0 ? "0%" : "100%";
  return chance < 0.005 ? "<1%" : chance >= 0.995 ? ">99%" : `${Math.round(chance * 100)}%`;
}

export function debounced(action, milliseconds = 150) {
  let timer;
  return (...given) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...given);
  };
}
