// The badges that an event adds to a fighter's card.

import { el } from "../../dom.js";

/** @import { Fighter, Table } from "./model.js" */

/**
 * @param {Fighter} fighter
 * @param {Table} table
 */
export function buildEventBadges(fighter, table) {
  return [
    fighter.gm_effects.map((description) =>
      el("span.badge.effect", { title: description }, el("span.unseen", "effect: "), description),
    ),
    fighter.away && el("span.badge", "away"),
    table.call?.waiting.includes(fighter.number) && el("span.badge.accent", "to roll"),
    table.defenders.includes(fighter.number) && el("span.badge.accent", "to defend"),
  ];
}
