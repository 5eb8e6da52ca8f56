// Conversion between simple formulas and the values of the controls that replace them.

/** @typedef {{subject: string, from: string, to: string}} Range An empty bound is open. */
/** @typedef {{count: string, sides: string, modifier: string}} SimpleRoll */

const VARIABLE = "(roll|natural|opposed|opposed_natural|margin)";
const INTEGER = "(-?\\d+)";
const SHORT_RANGE = /^(natural )?(\d+)(?:\s*[-–]\s*(\d+)|\s*([-+]))?$/;
const COMPARISON = new RegExp(`^${VARIABLE} *(==|<=|>=|<|>) *${INTEGER}$`);
const INTERVAL = new RegExp(`^${VARIABLE} >= ${INTEGER} and \\1 <= ${INTEGER}$`);

/** @type {(mainSubject: string) => string} */
const getNaturalSubject = (mainSubject) => (mainSubject === "roll" ? "natural" : "opposed_natural");

/**
 * Returns null if `when` is not a range. `mainSubject` is the variable that a short form tests.
 * @type {(when: string, mainSubject: string) => Range | null}
 */
export function parseRange(when, mainSubject) {
  const [short, comparison, interval] = [SHORT_RANGE, COMPARISON, INTERVAL].map((regex) => regex.exec(when.trim()));
  if (short) {
    const subject = short[1] ? getNaturalSubject(mainSubject) : mainSubject;
    return { subject, from: short[4] === "-" ? "" : short[2], to: short[4] === "+" ? "" : (short[3] ?? short[2]) };
  }
  if (interval) return { subject: interval[1], from: interval[2], to: interval[3] };
  if (!comparison) return null;
  const [, subject, operator, operand] = comparison;
  const bound = String(Number(operand) + Number(operator === ">") - Number(operator === "<"));
  return { subject, from: operator.startsWith("<") ? "" : bound, to: operator.startsWith(">") ? "" : bound };
}

/**
 * Returns undefined, which always holds, if both bounds are open.
 * @type {(range: Range, mainSubject: string) => string | undefined}
 */
export function formatRange({ subject, from, to }, mainSubject) {
  if (!from && !to) return undefined;
  const hasShortForm = [mainSubject, getNaturalSubject(mainSubject)].includes(subject) && /^\d*$/.test(from + to);
  if (hasShortForm) {
    const bounds = from === to ? from : from && to ? `${from}-${to}` : from ? `${from}+` : `${to}-`;
    return subject === mainSubject ? bounds : `natural ${bounds}`;
  }
  if (!from) return `${subject} <= ${to}`;
  if (!to) return `${subject} >= ${from}`;
  if (from !== to) return `${subject} >= ${from} and ${subject} <= ${to}`;
  return `${subject} == ${from}`;
}

/**
 * Returns null unless `formula` is empty, or dice plus at most one term.
 * @type {(formula: string) => SimpleRoll | null}
 */
export function parseRoll(formula) {
  if (!formula) return { count: "1", sides: "", modifier: "" };
  const match = /^(\d*)d(\d+)(?: *\+ *([\p{L}\p{N}_.]+))?$/u.exec(formula.trim());
  return match && { count: match[1] || "1", sides: match[2], modifier: match[3] ?? "" };
}

/**
 * Returns undefined if there is no die size.
 * @type {(roll: SimpleRoll) => string | undefined}
 */
export function formatRoll({ count, sides, modifier }) {
  return sides ? `${count === "1" ? "" : count}d${sides}${modifier ? ` + ${modifier}` : ""}` : undefined;
}

/**
 * Returns an integer, a formula, or undefined for blank text.
 * @type {(text: string) => number | string | undefined}
 */
export function parseAmount(text) {
  return /^\s*-?\d{1,15}\s*$/.test(text) ? Number(text) : text.trim() || undefined;
}
