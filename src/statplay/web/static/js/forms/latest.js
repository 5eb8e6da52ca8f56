// Asking the server about something that keeps changing.

import { toast } from "../widgets.js";

const RETRY_MS = 1500;
// Too many requests, and no connection.
const PASSING = [429, 0];

/**
 * Returns a function to call after each change. One question is out at a time, and `show` gets
 * only an answer that no change has overtaken. The function's promise settles once that is shown.
 */
export function latest(ask, show, { pause = 60, refused = (error) => toast(error.message) } = {}) {
  let [stale, running] = [false, null];
  async function run() {
    for (let wait = pause; stale; ) {
      await new Promise((resolve) => setTimeout(resolve, wait));
      [stale, wait] = [false, pause];
      try {
        const answer = await ask();
        if (!stale) show(answer);
      } catch (error) {
        if (!error.problems) throw error;
        if (!stale) refused(error);
        if (PASSING.includes(error.status)) [stale, wait] = [true, RETRY_MS];
      }
    }
  }
  return () => {
    stale = true;
    return (running ??= run().finally(() => (running = null)));
  };
}
