// Form controls bound to key paths of the definition. `data-path` marks where a problem with that key is shown.

import { el } from "../dom.js";
import { toast } from "../widgets.js";
import { editDefinition, getValue, listKeys, requestRender, setValue, setValueAndRender } from "./draft.js";
import { parseAmount } from "./notation.js";
import { renameEntry } from "./rename.js";

/** @import { KeyPath } from "./draft.js" */
/** @typedef {[value: string, label: string][]} Options */

const MAX_SHORT_AMOUNT_LENGTH = 5;

/** View settings, which are not part of the definition. */
export const viewState = { showsFormulas: false, expandedKeys: new Set() };

/** @type {(...parts: (string | number)[]) => string} */
export const encodePath = (...parts) => JSON.stringify(parts);

/** @type {(value: unknown) => string} */
export const formatValue = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value ?? ""));

/** @type {(label: string, control: HTMLElement, path?: KeyPath) => HTMLElement} */
export function buildField(label, control, path) {
  control.setAttribute("aria-label", label);
  return el("div.slot", { "data-path": path && encodePath(...path) }, el("label.field", el("span", label), control));
}

/** @type {(key: string, value: unknown, onInput: (text: string) => void, attributes?: object) => HTMLInputElement} */
export function buildInput(key, value, onInput, attributes = {}) {
  const input = el("input", { "data-key": key, value: formatValue(value), autocomplete: "off", ...attributes });
  input.addEventListener("input", () => onInput(input.value));
  return input;
}

/**
 * A `value` that is not among `options` is added to them.
 * @type {(key: string, value: string, options: Options, onChange: (value: string) => void) => HTMLSelectElement}
 */
export function buildSelect(key, value, options, onChange) {
  const allOptions = options.some(([option]) => option === value) ? options : [...options, [value, value]];
  const nodes = allOptions.map(([option, label]) => el("option", { value: option, selected: option === value }, label));
  const select = el("select", { "data-key": key, onchange: () => onChange(select.value) }, nodes);
  return select;
}

/** @type {(key: string, label: string, onclick: () => void, symbol?: string) => HTMLButtonElement} */
export function buildButton(key, label, onclick, symbol) {
  const attributes = { type: "button", "data-key": key, onclick, "aria-label": label, title: symbol && label };
  return el(symbol ? "button.small.quiet.symbol" : "button.small", attributes, symbol ?? label);
}

/** @type {(label: string, path: KeyPath) => HTMLButtonElement} */
export const buildRemoveButton = (label, path) =>
  buildButton(encodePath(...path, "remove"), label, () => setValueAndRender(path, undefined), "×");

/** @type {(label: string, path: KeyPath) => HTMLElement} */
export function buildTextField(label, path) {
  const input = buildInput(encodePath(...path), getValue(path), (text) => setValue(path, text || undefined));
  return buildField(label, input, path);
}

/**
 * A field for an integer, dice or a formula.
 * @type {(label: string, path: KeyPath, placeholder?: string, blankValue?: unknown) => HTMLElement}
 */
export function buildAmountField(label, path, placeholder = "", blankValue = undefined) {
  const onInput = (/** @type {string} */ text) => setValue(path, parseAmount(text) ?? blankValue);
  const isLong = formatValue(getValue(path)).length > MAX_SHORT_AMOUNT_LENGTH;
  const attributes = { placeholder, class: isLong ? "long" : null, autocapitalize: "off", spellcheck: "false" };
  return buildField(label, buildInput(encodePath(...path), getValue(path), onInput, attributes), path);
}

/**
 * `defaultValue` is stored as a missing key.
 * @type {(label: string, path: KeyPath, options: Options, defaultValue?: string) => HTMLElement}
 */
export function buildChoiceField(label, path, options, defaultValue = options[0][0]) {
  const select = buildSelect(encodePath(...path), formatValue(getValue(path) ?? defaultValue), options, (value) =>
    setValueAndRender(path, value === defaultValue ? undefined : value),
  );
  return buildField(label, select, path);
}

/** @type {(key: string, label: string, checked: boolean, onChange: (checked: boolean) => void) => HTMLElement} */
export function buildCheckbox(key, label, checked, onChange) {
  const input = el("input", { type: "checkbox", "data-key": key, checked, onchange: () => onChange(input.checked) });
  return el("label.check", input, label);
}

/** @type {(label: string, path: KeyPath, defaultValue?: boolean) => HTMLElement} */
export function buildFlagField(label, path, defaultValue = false) {
  const key = encodePath(...path);
  const checkbox = buildCheckbox(key, label, getValue(path) ?? defaultValue, (isSet) =>
    setValue(path, isSet === defaultValue ? undefined : isSet),
  );
  return el("div.slot.flag", { "data-path": key }, checkbox);
}

/**
 * A field that renames the entry `name` of the table at `tablePath`.
 * @type {(label: string, tablePath: KeyPath, name: string) => HTMLElement}
 */
export function buildNameField(label, tablePath, name) {
  const key = encodePath(...tablePath, listKeys(tablePath).indexOf(name), "name");
  const input = el("input.strong", { "data-key": key, value: name, autocomplete: "off", autocapitalize: "off" });
  input.addEventListener("change", () => {
    const text = input.value.trim();
    // Formulas and moves refer to these names as single words.
    const newName = tablePath[0] === "presets" ? text : text.toLowerCase().replace(/[\s-]+/g, "_");
    if (newName && !listKeys(tablePath).includes(newName)) editDefinition(() => renameEntry(tablePath, name, newName));
    else if (newName !== name) toast(newName ? `The name ${newName} is already in use.` : "The name cannot be empty.");
    // Deferred until focus has moved, so that rendering restores it to the next control.
    setTimeout(requestRender);
  });
  return buildField(label, input);
}

/** @type {(label: string, tablePath: KeyPath, baseName: string, value: unknown) => HTMLElement} */
export function buildAddButton(label, tablePath, baseName, value) {
  const button = buildButton(encodePath(...tablePath, "add"), label, () => {
    const names = listKeys(tablePath);
    let name = baseName;
    for (let suffix = 2; names.includes(name); suffix++) name = `${baseName}_${suffix}`;
    setValueAndRender([...tablePath, name], structuredClone(value));
    const selector = `[data-key="${CSS.escape(encodePath(...tablePath, names.length, "name"))}"]`;
    const input = /** @type {HTMLInputElement | null} */ (document.querySelector(selector));
    input?.focus();
    input?.select();
  });
  return el("div.row", button);
}

/**
 * A disclosure whose state survives rendering.
 * @type {(key: string, summary: string, ...content: unknown[]) => HTMLElement}
 */
export function buildDetails(key, summary, ...content) {
  const ontoggle = () => viewState.expandedKeys[details.open ? "add" : "delete"](key);
  const attributes = { open: viewState.expandedKeys.has(key), ontoggle };
  const details = el("details", attributes, el("summary", { "data-key": key }, summary), el("div.stack", content));
  return details;
}

/**
 * Lists the keys of the table at `path` that are not in `knownKeys`.
 * @type {(path: KeyPath, knownKeys: string[]) => HTMLElement[]}
 */
export function buildOtherKeys(path, knownKeys) {
  const otherKeys = listKeys(path).filter((key) => !knownKeys.includes(key));
  return otherKeys.map((key) => {
    const setting = el("code", `${key} = ${JSON.stringify(getValue([...path, key]))}`);
    const row = el("p.hint", "Kept from the file: ", setting, buildRemoveButton(`Remove ${key}`, [...path, key]));
    return el("div.other", { "data-path": encodePath(...path, key) }, row);
  });
}
