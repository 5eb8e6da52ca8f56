// The stats of a sheet form: steppers, caps, and the points that are left.

import { $, el, fill } from "../dom.js";

// A higher cap is only there to bound the input, and is of no interest.
const HIGHEST_SHOWN = 30;
const MOST_PIPS = 12;

export function statsPanel() {
  const left = el("span.badge", { role: "status", hidden: true });
  const node = el("div.stats-panel", el("div.row.apart", el("span.eyebrow", "Stats"), left));
  let caps = {};

  function showCap(field) {
    const [cap, value] = [caps[field.dataset.field] ?? Infinity, Number($("input", field).value)];
    const pips = cap <= MOST_PIPS ? Array.from({ length: cap }, (_, index) => el("i", { class: index < value ? "on" : "" })) : [];
    fill($(".cap", field), cap <= HIGHEST_SHOWN && [pips, el("span", { class: value > cap ? "bad" : "" }, `max ${cap}`)]);
  }

  /** Give a number's field its steppers. The keyboard has the input's own arrows. */
  function dress(field, blank) {
    const input = $("input", field);
    if (blank.kind !== "number") return field;
    const step = (by, sign, verb) => {
      const onclick = () => (input.stepUp(by), input.dispatchEvent(new Event("input")));
      return el("button", { type: "button", tabindex: -1, "aria-label": `${verb} ${blank.label}`, onclick }, sign);
    };
    input.before(step(-1, "−", "Lower"));
    input.after(step(1, "+", "Raise"), el("div.cap"));
    input.addEventListener("input", () => showCap(field));
    field.classList.add("stat");
    return field;
  }

  function show({ points, leeway }) {
    caps = leeway?.caps ?? caps;
    node.querySelectorAll(".stat").forEach(showCap);
    left.hidden = !points;
    if (!points) return;
    left.className = `badge ${pointsStyle(points)}`;
    if (left.textContent !== pointsLeft(points)) fill(left, pointsLeft(points));
  }

  return { node, dress, show };
}

const pointsStyle = ({ spent, allowed }) => (spent > allowed ? "bad" : spent < allowed ? "accent" : "good");

export function pointsLeft({ spent, allowed }) {
  const over = spent - allowed;
  if (over > 0) return `${over} ${over === 1 ? "point" : "points"} too many`;
  return over ? `${-over} of ${allowed} points left` : `All ${allowed} points spent`;
}
