// Two admins' changes to one camera, made into one draft.

import { same } from "../../lib/same.js";
import { turnedTo } from "./draft.js";

/** @import { Draft } from "./draft.js" */

const INDIVISIBLE = ["calibration", "outline"];

/** @param {unknown} value */
const isRecord = (value) => value instanceof Object && !Array.isArray(value);

/**
 * Where both changed the same thing, mine stands, and `clashes` names it.
 * @param {Draft} base what both began from @param {Draft} mine @param {Draft} theirs
 */
export function merged(base, mine, theirs) {
  /** @type {string[]} */
  const clashes = [];
  /** @param {any} was @param {any} my @param {any} their @param {string[]} path @returns {any} */
  function merge(was, my, their, path) {
    if (same(was, my)) return their;
    if (same(was, their) || same(my, their)) return my;
    if (![was, my, their].every(isRecord) || INDIVISIBLE.includes(path.at(-1) ?? "")) {
      clashes.push(path.map((key) => key.replace(/^saved:/, "")).join(" › "));
      return my;
    }
    const entries = Object.keys({ ...their, ...my }).map((key) => [
      key,
      merge(was[key], my[key], their[key], [...path, key]),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  const rotate = mine.rotate === base.rotate ? theirs.rotate : mine.rotate;
  /** @type {Draft} */
  const draft = merge(turnedTo(base, rotate), turnedTo(mine, rotate), turnedTo(theirs, rotate), []);
  return { draft, clashes };
}
