// The turn timer. The server reports the elapsed time, so this device's clock need not be correct.

import { on } from "../state.js";
import { getElement, getTable } from "./model.js";

/** @import { Table } from "./model.js" */

const TICK_INTERVAL_MS = 250;
const WARNING_SECONDS = 10;
const element = getElement("timer");

/** @type {Table["timer"]} */
let timer = null;
let deadlineMs = 0;
/** @type {ReturnType<typeof setInterval> | undefined} */
let intervalId;

function renderTimer() {
  const seconds = Math.max(0, Math.ceil((deadlineMs - Date.now()) / 1000));
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  element.textContent = seconds > 0 ? `${clock} left` : "Time is up";
  element.className = `badge timer ${seconds > WARNING_SECONDS ? "accent" : "bad"}`;
  if (seconds === 0) clearInterval(intervalId);
}

function synchronizeTimer() {
  // A seat update repeats the previous table, whose elapsed time is stale.
  if (getTable().timer === timer) return;
  timer = getTable().timer;
  clearInterval(intervalId);
  element.hidden = true;
  if (timer === null || timer.elapsed_seconds === null) return;
  element.hidden = false;
  deadlineMs = Date.now() + 1000 * (timer.seconds - timer.elapsed_seconds);
  intervalId = setInterval(renderTimer, TICK_INTERVAL_MS);
  renderTimer();
}

on("table", synchronizeTimer);
