// The picture editor under a keyboard: a cursor does all that a pointer can.

import { useRef, useState } from "preact/hooks";
import { byAxis, inPicture, WHOLE } from "./viewport.js";

/** @import { Editing, Handle } from "./picture-editor.js" */
/** @import { Point } from "./viewport.js" */

/** @type {Record<string, Point>} */
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const [STEP, LONG_STEP] = [0.005, 0.05]; // of what is in view
const REACH_PX = 6;

export const EDITOR_KEYS = [
  ["Arrows", "move the cursor; with Shift, faster"],
  ["Space", "click at the cursor; with Shift, always add"],
  ["N", "go to the next point"],
  ["G", "pick up or put down the point under the cursor"],
  ["Delete", "remove the point under the cursor, as a right click does"],
  ["+ − 0", "zoom in, zoom out, show all"],
  ["Z, Y", "undo, redo"],
];

/** @param {Editing} editing @param {{ undo?: () => void, redo?: () => void }} history */
export function useKeyboard({ viewport, setView, handles, handleAt, activate }, { undo, redo }) {
  const [cursor, setCursor] = useState(/** @type {Point | undefined} */ (undefined));
  const held = useRef(/** @type {{ handle: Handle, id: string } | undefined} */ (undefined));
  const visited = useRef(-1);

  /** @param {Point} point */
  function moveTo(point) {
    setCursor(point);
    setView((port) => port.showing(point));
    held.current?.handle.move(point, held.current.id);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const key = event.key.toLowerCase();
    if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y")) return;
    const at = cursor ?? viewport.centre;
    const under = handleAt(viewport.toBox(at), REACH_PX);
    const wasHolding = Boolean(held.current);
    if (!(key in ARROWS) && key !== "shift") held.current = undefined;
    const step = (event.shiftKey ? LONG_STEP : STEP) / viewport.zoom;
    const move = () => moveTo(inPicture(byAxis((axis) => at[axis] + step * ARROWS[key][axis])));
    /** @param {number} factor */
    const zoom = (factor) => () => setView((port) => port.zoomed(factor, at));

    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = {
      " ": () => (cursor ? wasHolding || activate(at, event.shiftKey ? undefined : under) : setCursor(at)),
      n: () => handles.length && moveTo(inPicture(handles[++visited.current % handles.length].at)),
      g: () => {
        if (under && !wasHolding) held.current = { handle: under, id: `carry ${event.timeStamp}` };
      },
      delete: under?.remove,
      backspace: under?.remove,
      "+": zoom(1.5),
      "=": zoom(1.5),
      "-": zoom(1 / 1.5),
      0: () => setView(() => WHOLE),
      z: event.shiftKey ? redo : undo,
      y: redo,
    };
    const action = key in ARROWS ? move : actions[key];
    if (action) event.preventDefault();
    action?.();
  }

  function onBlur() {
    held.current = undefined;
    setCursor(undefined);
  }
  return { cursor, listeners: { onKeyDown, onBlur } };
}
