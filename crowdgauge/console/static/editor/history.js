// A value that is edited, with undo and redo.

import { useState } from "preact/hooks";

const MAX_STEPS = 200;

/**
 * @template T
 * @typedef {object} History
 * @property {T} value
 * @property {(change: (value: T) => T, gesture?: string) => void} change those of one gesture are undone together
 * @property {(change: (value: T) => T) => void} reset a change that forgets the past
 * @property {(() => void) | undefined} undo
 * @property {(() => void) | undefined} redo
 */

/** @template T @param {() => T} initial @returns {History<T>} */
export function useHistory(initial) {
  /** @param {T} value @returns {{ steps: T[], at: number, gesture?: string }} */
  const fresh = (value) => ({ steps: [value], at: 0 });
  const [state, setState] = useState(() => fresh(initial()));
  /** @param {number} by */
  const step = (by) =>
    state.at + by in state.steps
      ? () => setState(({ steps, at }) => ({ steps, at: at + by in steps ? at + by : at }))
      : undefined;
  return {
    value: state.steps[state.at],
    change: (change, gesture) =>
      setState(({ steps, at, gesture: last }) => {
        const kept = steps.slice(0, gesture && gesture === last ? at : at + 1).slice(-MAX_STEPS);
        return { steps: [...kept, change(steps[at])], at: kept.length, gesture };
      }),
    reset: (change) => setState(({ steps, at }) => fresh(change(steps[at]))),
    undo: step(-1),
    redo: step(1),
  };
}
