// What the table's parts share: the key, the latest news, and the way to make a move.

import { api } from "../api.js";
import { $ } from "../dom.js";
import { keyFor } from "../keys.js";
import { toast } from "../widgets.js";

export const fightId = $("#table").dataset.fight;
export const base = `/api/fights/${fightId}`;
export const key = keyFor(fightId);

/**
 * `past` is the table that the replay shows, and `standing` the last post that has not been undone.
 * `menu` has the buttons of the fighter who is to move, and `picking` settles once they show a click.
 */
export const state = { seat: null, table: null, past: null, standing: null, menu: null, picking: null };

const listeners = {};
export const on = (name, listener) => (listeners[name] ??= []).push(listener);
export const tell = (name, ...news) => listeners[name]?.forEach((listener) => listener(...news));

export const call = (path, options) => api(base + path, { key, ...options });
export const isGm = () => ["gm", "host"].includes(state.seat.role);
export const owns = ({ number, leader }) => state.seat.fighters.some((own) => own === number || own === leader);
export const fighter = (number) => state.table.fighters.find((each) => each.number === number);
export const quoted = (name) => `"${name.replace(/["“”„]/g, "'")}"`;

/** Calls of which only the latest matters. One that is overtaken, or fails, gives null. */
export function latestOnly() {
  let controller;
  return async (path, options, onRefusal = () => {}) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    const answer = await call(path, { ...options, signal }).catch((error) => void (signal.aborted || onRefusal(error)));
    return signal.aborted ? null : (answer ?? null);
  };
}

let unanswered = {};

/** Send a change. If no answer came the last time, it keeps its token, and so applies once. `field` names the guard that `entry` is sent as. */
export async function send(path, change, entry = state.table.entry, field = "after") {
  const what = JSON.stringify([path, change]);
  if (unanswered.what !== what) unanswered = { what, token: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  try {
    const { post, news } = await call(path, { body: { ...change, [field]: entry, token: unanswered.token } });
    unanswered = {};
    if (post.number <= entry) toast(`That had been played already, as #${post.number}.`);
    if (news.length) toast(news.join("\n"));
    return post;
  } catch (error) {
    if (error.status >= 400 && error.status < 500) unanswered = {};
    throw error;
  }
}

export const play = (move, seen) => send("/moves", { move }, seen, "seen");
