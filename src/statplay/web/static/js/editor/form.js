// The whole form, built from the draft.

import { el } from "../dom.js";
import { buildActionForm, buildRollField } from "./actions.js";
import {
  buildAddButton,
  buildAmountField,
  buildCheckbox,
  buildChoiceField,
  buildDetails,
  buildField,
  buildFlagField,
  buildInput,
  buildNameField,
  buildOtherKeys,
  buildRemoveButton,
  buildTextField,
  encodePath,
} from "./controls.js";
import { getValue, isTable, listKeys, setValue } from "./draft.js";
import { parseAmount } from "./notation.js";

/** @import { KeyPath } from "./draft.js" */
/** @import { Options } from "./controls.js" */

const TOP_LEVEL_KEYS = "title author summary hp order initiative points stats resources actions effects presets".split(
  " ",
);
const STAT_LABELS = { default: "Start", min: "Lowest", max: "Highest" };
const EFFECT_LABELS = {
  roll_bonus: "Bonus to rolls",
  defense_bonus: "Bonus to defense",
  damage_bonus: "Bonus to damage",
  damage_reduction: "Less damage taken",
  shield: "Shield",
  hp_per_turn: "HP each turn",
  turns: "Lasts, in turns",
  rolls: "Lasts, in rolls",
};
const NEW_ACTION = { roll: "d20", outcomes: [{ when: "11+", damage: 1, label: "hit" }, { label: "miss" }] };

function buildBasics() {
  /** @type {Options} */
  const orders = [
    ["listed", "As listed"],
    ["sides", "Side by side"],
    ["rolled", "Rolled"],
  ];
  const hasInitiative = getValue(["order"]) === "rolled" || getValue(["initiative"]) !== undefined;
  return el(
    "section.card.stack",
    { "aria-label": "Basics" },
    el("div.fields.wide", buildTextField("Name of the system", ["title"]), buildTextField("Author", ["author"])),
    buildTextField("Summary", ["summary"]),
    el("div.fields.wide", buildAmountField("Hit points", ["hp"]), buildChoiceField("Turn order", ["order"], orders)),
    hasInitiative ? buildRollField("Initiative", ["initiative"]) : null,
    buildOtherKeys([], TOP_LEVEL_KEYS),
  );
}

/**
 * Fields for the table at `path`, where a bare value is short for a table with only the first key of `labels`.
 * @type {(path: KeyPath, labels: Record<string, string>, inputAttributes: object) => HTMLElement[]}
 */
function buildShorthandFields(path, labels, inputAttributes) {
  const getTable = () => (isTable(getValue(path)) ? getValue(path) : { [Object.keys(labels)[0]]: getValue(path) });
  return Object.entries(labels).map(([key, label]) => {
    const onInput = (/** @type {string} */ text) => setValue(path, { ...getTable(), [key]: parseAmount(text) });
    const input = buildInput(encodePath(...path, key), getTable()[key], onInput, inputAttributes);
    return buildField(label, input, [...path, key]);
  });
}

/** @param {string} name */
function buildStatRow(name) {
  const path = ["stats", name];
  const fields = buildShorthandFields(path, STAT_LABELS, { type: "number" });
  return el(
    "div.entry",
    { role: "group", "aria-label": `Stat ${name}`, "data-path": encodePath(...path) },
    buildNameField("Stat", ["stats"], name),
    fields,
    buildRemoveButton(`Remove ${name}`, path),
    buildOtherKeys(path, Object.keys(STAT_LABELS)),
  );
}

function buildStats() {
  const names = listKeys(["stats"]);
  return el(
    "section.card.stack",
    { "aria-label": "Stats", "data-path": encodePath("stats") },
    el("h2", "Stats"),
    names.length ? names.map(buildStatRow) : el("p.hint", "None: every character rolls alike."),
    buildAddButton("Add a stat", ["stats"], "might", { default: 0, min: 0, max: 5 }),
    names.length || getValue(["points"]) !== undefined
      ? el("div.fields.wide", buildAmountField("Points to spend on stats", ["points"], "no limit"))
      : null,
  );
}

/** @type {(section: string, label: string, name: string, ...content: unknown[]) => HTMLElement} */
function buildNamedGroup(section, label, name, ...content) {
  const attributes = { role: "group", "aria-label": `${label} ${name}`, "data-path": encodePath(section, name) };
  const header = el(
    "div.entry",
    buildNameField(label, [section], name),
    buildRemoveButton(`Remove ${name}`, [section, name]),
  );
  return el("div.group.stack.tight", attributes, header, content);
}

/** @param {string} name */
function buildEffect(name) {
  const path = ["effects", name];
  const statNames = new Set([...listKeys(["stats"]), ...listKeys([...path, "stats"])]);
  const fields = [
    Object.entries(EFFECT_LABELS).map(([key, label]) => buildAmountField(label, [...path, key])),
    [...statNames].map((stat) => buildAmountField(`Bonus to ${stat}`, [...path, "stats", stat])),
  ];
  const otherKeys = buildOtherKeys(path, [...Object.keys(EFFECT_LABELS), "stats", "skip_turn"]);
  return buildNamedGroup(
    "effects",
    "Effect",
    name,
    el("div.fields", fields),
    buildFlagField("Loses its turn", [...path, "skip_turn"]),
    otherKeys,
  );
}

/** @param {string} name */
function buildResource(name) {
  const path = ["resources", name];
  const fields = buildShorthandFields(path, { max: "Maximum", start: "Starts at" }, {});
  return buildNamedGroup(
    "resources",
    "Resource",
    name,
    el("div.fields", fields),
    buildOtherKeys(path, ["max", "start"]),
  );
}

/** @param {string} name */
function buildPreset(name) {
  const [path, stats] = [["presets", name], listKeys(["stats"])];
  const actionsPath = [...path, "actions"];
  const listedActions = listKeys(["actions"]).filter((action) => getValue(["actions", action, "used_by"]) === "listed");
  const checkboxes = listedActions.map((action) => {
    const listOthers = () => [getValue(actionsPath) ?? []].flat().filter((other) => other !== action);
    const isListed = [getValue(actionsPath)].flat().includes(action);
    return buildCheckbox(encodePath(...actionsPath, action), `May use ${action}`, isListed, (checked) =>
      setValue(actionsPath, checked ? [...listOthers(), action] : listOthers()),
    );
  });
  const fields = [
    buildAmountField("Own hit points", [...path, "hp"], "usual"),
    buildAmountField("Turns a round", [...path, "turns"], "1"),
    stats.map((stat) => buildAmountField(stat, [...path, stat])),
  ];
  const knownKeys = ["hp", "turns", "npc", ...stats, ...(listedActions.length ? ["actions"] : [])];
  const flags = el("div.row", buildFlagField("Is an NPC", [...path, "npc"]), checkboxes);
  return buildNamedGroup(
    "presets",
    "Character",
    name,
    el("div.fields", fields),
    flags,
    buildOtherKeys(path, knownKeys),
  );
}

/** @type {(section: string, title: string, buildEntry: (name: string) => HTMLElement, addButton: HTMLElement) => HTMLElement} */
function buildCollapsedSection(section, title, buildEntry, addButton) {
  const names = listKeys([section]);
  const details = buildDetails(section, `${title} (${names.length})`, names.map(buildEntry), addButton);
  return el("section.card", { "aria-label": title, "data-path": encodePath(section) }, details);
}

export function buildForm() {
  return [
    buildBasics(),
    buildStats(),
    el(
      "div.stack",
      { "data-path": encodePath("actions") },
      el("h2", "Actions"),
      listKeys(["actions"]).map(buildActionForm),
      buildAddButton("Add an action", ["actions"], "strike", NEW_ACTION),
    ),
    buildCollapsedSection(
      "effects",
      "Effects",
      buildEffect,
      buildAddButton("Add an effect", ["effects"], "inspired", { roll_bonus: 1, rolls: 1 }),
    ),
    buildCollapsedSection(
      "resources",
      "Resources",
      buildResource,
      buildAddButton("Add a resource", ["resources"], "mana", 5),
    ),
    buildCollapsedSection(
      "presets",
      "Ready-made characters",
      buildPreset,
      buildAddButton("Add a character", ["presets"], "hero", {}),
    ),
  ];
}
