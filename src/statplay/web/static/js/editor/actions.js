// The form for one action.

import { el } from "../dom.js";
import {
  buildAddButton,
  buildAmountField,
  buildButton,
  buildChoiceField,
  buildDetails,
  buildField,
  buildFlagField,
  buildInput,
  buildNameField,
  buildOtherKeys,
  buildRemoveButton,
  buildSelect,
  buildTextField,
  encodePath,
  formatValue,
  viewState,
} from "./controls.js";
import { getValue, listKeys, setValue, setValueAndRender } from "./draft.js";
import { formatRoll, parseRoll } from "./notation.js";
import { buildOutcomes } from "./outcomes.js";

/** @import { KeyPath, Table } from "./draft.js" */
/** @import { Options } from "./controls.js" */

const ACTION_KEYS =
  "target max_targets roll opposed used_by uses cooldown cost free cover parameters like summary outcomes".split(" ");
const DIE_SIZES = ["4", "6", "8", "10", "12", "20", "100"];

/**
 * Returns the action `name` with the keys that it inherits through `like`.
 * @type {(name: string, visited?: string[]) => Table}
 */
function resolveAction(name, visited = []) {
  const action = getValue(["actions", name]) ?? {};
  if (!action.like || visited.includes(name)) return action;
  const base = resolveAction(action.like, [...visited, name]);
  return { ...base, ...action, parameters: { ...base.parameters, ...action.parameters } };
}

/**
 * Dice controls, or a formula field. `statPrefix` is "target." for the defender's stats.
 * @type {(label: string, path: KeyPath, inheritedValue?: unknown, statPrefix?: string) => HTMLElement}
 */
export function buildRollField(label, path, inheritedValue = undefined, statPrefix = "") {
  const roll = parseRoll(formatValue(getValue(path) ?? inheritedValue));
  if (viewState.showsFormulas || !roll) return buildAmountField(label, path, formatValue(inheritedValue));
  /** @type {Options} */
  const dice = DIE_SIZES.map((sides) => [sides, `d${sides}`]);
  if (roll.sides && !DIE_SIZES.includes(roll.sides)) dice.push([roll.sides, `d${roll.sides}`]);
  /** @type {Options} */
  const stats = listKeys(["stats"]).map((name) => [statPrefix + name, name]);
  const dieSelect = buildSelect(encodePath(...path), roll.sides, [["", "None"], ...dice], (sides) =>
    setValueAndRender(path, formatRoll({ ...roll, sides })),
  );
  const updateRoll = (/** @type {object} */ changes) => setValue(path, formatRoll(Object.assign(roll, changes)));
  const countInput = buildInput(encodePath(...path, "count"), roll.count, (count) => updateRoll({ count }), {
    type: "number",
    min: 1,
  });
  const statSelect = buildSelect(encodePath(...path, "stat"), roll.modifier, [["", "Nothing"], ...stats], (modifier) =>
    updateRoll({ modifier }),
  );
  const extraFields = roll.sides ? [buildField("Dice", countInput), buildField("Plus", statSelect)] : [];
  return el(
    "div.roll",
    { role: "group", "aria-label": label, "data-path": encodePath(...path) },
    buildField(label, dieSelect),
    extraFields,
  );
}

/** @type {(path: KeyPath, action: Table) => HTMLElement[]} */
function buildAdvancedFields(path, action) {
  const parametersPath = [...path, "parameters"];
  /** @type {Options} */
  const otherActions = listKeys(["actions"])
    .filter((name) => name !== path[1])
    .map((name) => [name, name]);
  const costNames = new Set(["hp", ...listKeys(["resources"]), ...listKeys([...path, "cost"])]);
  return [
    buildTextField("Description", [...path, "summary"]),
    el(
      "div.fields",
      buildAmountField("Most targets", [...path, "max_targets"], formatValue(action.max_targets ?? "1 (or 3, or all)")),
      buildAmountField("Uses per fight", [...path, "uses"], formatValue(action.uses ?? "no limit")),
      buildAmountField("Cooldown in turns", [...path, "cooldown"], formatValue(action.cooldown ?? "none")),
      [...costNames].map((name) => buildAmountField(`Cost in ${name}`, [...path, "cost", name], "0")),
      buildChoiceField("Starts as a copy of", [...path, "like"], [["", "No other action"], ...otherActions]),
    ),
    buildFlagField("Takes no turn", [...path, "free"], getInheritedKeys(action).free),
    buildFlagField("An ally may defend in the target's place", [...path, "cover"], getInheritedKeys(action).cover),
    el("p.hint", "Numbers that the GM may state with the move, such as a difficulty."),
    ...listKeys(parametersPath).map((name) =>
      el(
        "div.entry",
        { "data-path": encodePath(...parametersPath) },
        buildNameField("Number", parametersPath, name),
        buildAmountField("Usual value", [...parametersPath, name], "", 0),
        buildRemoveButton(`Remove ${name}`, [...parametersPath, name]),
      ),
    ),
    buildAddButton("Add a number", parametersPath, "dc", 12),
  ];
}

/** @type {(action: Table) => Table} */
const getInheritedKeys = (action) => (action.like ? resolveAction(action.like) : {});

/** @type {(name: string, index: number) => HTMLElement} */
export function buildActionForm(name, index) {
  const [path, action] = [["actions", name], resolveAction(name)];
  const inherited = getInheritedKeys(action);
  function moveUp() {
    const entries = Object.entries(getValue(["actions"]));
    setValueAndRender(
      ["actions"],
      Object.fromEntries(entries.toSpliced(index - 1, 2, entries[index], entries[index - 1])),
    );
  }
  /** @type {Options} */
  const targets = [
    ["enemy", "An enemy"],
    ["ally", "An ally or oneself"],
    ["self", "Oneself"],
    ["any", "Anyone"],
  ];
  /** @type {Options} */
  const users = [
    ["all", "Everyone"],
    ["player", "Players"],
    ["npc", "NPCs"],
    ["listed", "Sheets that list it"],
  ];
  return el(
    "section.card.stack",
    { "aria-label": `Action ${name}`, "data-path": encodePath(...path) },
    el(
      "div.entry",
      buildNameField("Action", ["actions"], name),
      buildChoiceField("Target", [...path, "target"], targets, inherited.target),
      buildChoiceField("Used by", [...path, "used_by"], users, inherited.used_by),
      el(
        "div.buttons",
        index ? buildButton(encodePath(...path, "up"), `Move ${name} up`, moveUp, "↑") : null,
        buildRemoveButton(`Remove ${name}`, path),
      ),
    ),
    el(
      "div.rolls",
      buildRollField("User rolls", [...path, "roll"], inherited.roll),
      buildRollField("Target defends with", [...path, "opposed"], inherited.opposed, "target."),
    ),
    buildOutcomes(path, action),
    buildDetails(encodePath("actions", index, "more"), "Limits, costs and more", buildAdvancedFields(path, action)),
    buildOtherKeys(path, ACTION_KEYS),
  );
}
