// The GM's toolbar, the lull's status line, and the awaited defenses.

import { el, fill } from "../../dom.js";
import { isGm, on, play, quoted } from "../state.js";
import { buildActionButton } from "./fields.js";
import * as forms from "./gm_forms.js";
import { getElement, getFighters, getTable } from "./model.js";

/** @import { Fighter } from "./model.js" */

/** @type {(label: string, move: string, attributes?: Record<string, string>) => HTMLButtonElement} */
const buildMoveButton = (label, move, attributes) => buildActionButton(label, () => play(move), attributes);

/** @param {Record<string, string>} [attributes] */
function buildWaveButton(attributes) {
  const { waves_left } = getTable();
  return waves_left ? buildMoveButton(`Next wave (${waves_left} left)`, "gm wave", attributes) : null;
}

function renderToolbar() {
  const { fighters, waiting, defenders, closed, over, lull } = getTable();
  getElement("event-tools").hidden = !isGm() || closed;
  if (!isGm()) return;
  const hasEffects = fighters.some((fighter) => fighter.gm_effects.length > 0);
  const groups = {
    Dice: [
      buildActionButton("Call for a roll", forms.openCallForm),
      buildActionButton("Damage", forms.openDamageForm),
      buildActionButton("Heal", forms.openHealForm),
      buildActionButton("GM's roll", forms.openRollForm),
    ],
    People: [
      buildActionButton("Add an effect", forms.openEffectForm),
      hasEffects && buildActionButton("Clear an effect", forms.openClearForm),
      buildActionButton("Latecomer", forms.openLatecomerForm),
      fighters.some(({ away }) => !away) && buildActionButton("Away", forms.openAwayForm),
      fighters
        .filter(({ away }) => away)
        .map(({ name }) => buildMoveButton(`${name} is back`, `gm back ${quoted(name)}`)),
    ],
    Scene: [
      !lull && buildWaveButton(),
      !over && buildMoveButton("New round", "gm round"),
      !lull && waiting.length > 0 && defenders.length === 0 && buildActionButton("Skip", forms.openSkipForm),
      buildActionButton("Timer", forms.openTimerForm),
      buildActionButton("Secret note", forms.openSecretForm),
    ],
  };
  const rows = Object.entries(groups).map(([label, buttons]) => {
    const heading = el("span.eyebrow", { "aria-hidden": true }, label);
    return el("div.choices", { role: "group", "aria-label": label }, heading, el("div.row", buttons));
  });
  fill(getElement("event-buttons"), rows);
}

function renderLull() {
  const element = getElement("lull");
  element.hidden = !getTable().lull;
  const status = el("p.hint.grow", "No enemy stands. Everyone may heal, roll and emote, in any order.");
  fill(element, element.hidden ? [] : [status, isGm() && buildWaveButton({ class: "primary" })]);
}

/** @param {Fighter} defender */
function buildDefenseRow({ name }) {
  const skipMove = `gm skip ${quoted(name)}`;
  return el(
    "li.row",
    el("span.grow", el("bdi.name", name), " is to defend"),
    buildMoveButton("Defend for them", skipMove, { "aria-label": `Defend for them: ${name}` }),
    buildMoveButton("Void", `${skipMove} void`, { "aria-label": `Void the attack on ${name}` }),
  );
}

function renderDefenses() {
  const defenders = isGm() ? getFighters(getTable().defenders) : [];
  getElement("defenses").hidden = defenders.length === 0;
  fill(getElement("defenses"), defenders.map(buildDefenseRow));
}

on("table", renderToolbar);
on("table", renderLull);
on("table", renderDefenses);
// A fight with a scene or waves is an event, so its tools start expanded.
on("seat", () => {
  if (getTable().lull || getTable().waves_left) getElement("event-tools").toggleAttribute("open", true);
});
