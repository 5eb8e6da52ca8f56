// Stepping through the fight as it stood after each entry.

import { $, debounced, el, fill } from "../dom.js";
import { toast } from "../widgets.js";
import { postLines } from "./log.js";
import { latestOnly, on, state, tell } from "./state.js";

const slider = $("#replay-entry");
const ask = latestOnly();

async function load() {
  const past = await ask(`/replay/${slider.value}`, {}, (error) => toast(error.message));
  if (!past || $("#replay").hidden) return;
  const [post] = past.posts;
  state.past = past.table;
  fill($("#replay-post"), el("p.hint", `Round ${post.round} · #${post.number} of ${slider.max}`), postLines(post));
  tell("past");
}

function show(entry) {
  const opening = $("#replay").hidden;
  [$("#replay").hidden, $("#turn").hidden] = [false, true];
  slider.value = entry;
  if (opening) slider.focus();
  load();
}

function close() {
  [$("#replay").hidden, $("#turn").hidden, state.past] = [true, false, null];
  $("#replay-open").focus();
  tell("past");
}

$("#replay-open").addEventListener("click", () => show(0));
$("#replay-back").addEventListener("click", () => show(slider.valueAsNumber - 1));
$("#replay-on").addEventListener("click", () => show(slider.valueAsNumber + 1));
$("#replay-close").addEventListener("click", close);
slider.addEventListener("input", debounced(load, 60));
on("table", () => (slider.max = state.table.entry));
on("replay", show);
