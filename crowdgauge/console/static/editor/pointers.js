// The picture editor under a mouse or fingers: click, drag a handle, pan, and pinch or wheel to zoom.

import { useRef } from "preact/hooks";
import { byAxis, distance, inPicture } from "./viewport.js";

/** @import { Editing, Handle } from "./picture-editor.js" */
/** @import { Point } from "./viewport.js" */

const REACH_PX = { mouse: 9, touch: 16 };
const DRAG_PX = { mouse: 3, touch: 8 };

/** @param {MouseEvent} event @returns {Point} */
function pixelOf(event) {
  const box = /** @type {HTMLElement} */ (event.currentTarget).getBoundingClientRect();
  return [event.clientX - box.x, event.clientY - box.y];
}

/** @param {PointerEvent} event */
const deviceOf = (event) => (event.pointerType === "touch" ? "touch" : "mouse");

/** @param {Editing} editing */
export function usePointers({ viewport, setView, handleAt, activate }) {
  const pointers = useRef(/** @type {Map<number, Point>} */ (new Map())).current;
  const press = useRef(/** @type {{ from: Point, handle?: Handle, dragged?: boolean, id: string } | null} */ (null));

  /** @param {PointerEvent} event */
  function onPointerDown(event) {
    if (event.button !== 0) return;
    const from = pixelOf(event);
    /** @type {HTMLElement} */ (event.currentTarget).setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, from);
    const handle = event.shiftKey ? undefined : handleAt(from, REACH_PX[deviceOf(event)]);
    press.current = pointers.size === 1 ? { from, handle, id: `drag ${event.timeStamp}` } : null;
  }

  /** @param {PointerEvent} event */
  function onPointerMove(event) {
    const [before, now] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!before) return;
    pointers.set(event.pointerId, now);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other)
      return setView((port) =>
        port.zoomed(distance(now, other) / (distance(before, other) || 1), port.toPicture(other)),
      );
    if (!press.current) return;
    const { from, handle, id } = press.current;
    press.current.dragged ||= distance(from, now) > DRAG_PX[deviceOf(event)];
    if (!press.current.dragged) return;
    if (!handle) return setView((port) => port.panned(byAxis((axis) => now[axis] - before[axis])));
    handle.move(inPicture(byAxis((axis) => handle.at[axis] + (now[axis] - from[axis]) / viewport.size[axis])), id);
  }

  /** @param {PointerEvent} event */
  function release(event) {
    const clicked = event.type === "pointerup" && press.current && !press.current.dragged && press.current;
    pointers.delete(event.pointerId);
    press.current = null;
    if (clicked) activate(viewport.toPicture(clicked.from), clicked.handle);
  }

  /** @param {WheelEvent} event */
  function onWheel(event) {
    event.preventDefault();
    const pixel = pixelOf(event);
    setView((port) => port.zoomed(event.deltaY < 0 ? 1.25 : 0.8, port.toPicture(pixel)));
  }

  /** @param {MouseEvent} event */
  function onContextMenu(event) {
    const remove = handleAt(pixelOf(event), REACH_PX.mouse)?.remove;
    if (remove) event.preventDefault();
    remove?.();
  }

  /** A tap may scroll the page, and its click would land on whatever has come under the finger. @param {Event} event */
  const onTouchEnd = (event) => event.cancelable && event.preventDefault();
  const [onPointerUp, onPointerCancel] = [release, release];
  return { onPointerDown, onPointerMove, onPointerUp, onPointerCancel, onTouchEnd, onWheel, onContextMenu };
}
