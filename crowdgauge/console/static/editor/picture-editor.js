// The one editor for all that is marked on a picture. It knows points and gestures; its caller knows what they mean.

import { useRef, useState } from "preact/hooks";
import { IconButton } from "../components/icons.js";
import { useSize } from "../lib/hooks.js";
import { classes, html, sized } from "../lib/html.js";
import { EDITOR_KEYS, useKeyboard } from "./keyboard.js";
import { usePointers } from "./pointers.js";
import { distance, inPicture, Viewport, WHOLE } from "./viewport.js";

/** @import { Children } from "../lib/html.js" */
/** @import { Point, View } from "./viewport.js" */
/**
 * @typedef {object} Handle a point that can be dragged
 * @property {Point} at
 * @property {string} kind its CSS class
 * @property {(to: Point, gesture: string) => void} move
 * @property {() => void} [click]
 * @property {() => void} [remove]
 */
/**
 * @typedef {object} Editing what the pointer and the keyboard work on
 * @property {Viewport} viewport
 * @property {(change: (viewport: Viewport) => View) => void} setView
 * @property {Handle[]} handles
 * @property {(pixel: Point, reach: number) => Handle | undefined} handleAt
 * @property {(point: Point, handle?: Handle) => void} activate
 */

/** @param {{ src: string, viewport: Viewport, turn: number, onLoad?: () => void }} props */
function Backdrop({ src, viewport, turn, onLoad }) {
  const [width, height] = turn % 180 ? viewport.size.toReversed() : viewport.size;
  const [x, y] = viewport.toBox([0.5, 0.5]);
  const transform = `translate(${x - width / 2}px, ${y - height / 2}px) rotate(${turn}deg)`;
  return html`<img src=${src} alt="" draggable=${false} onLoad=${onLoad} style=${{ ...sized(width, height), transform }} />`;
}

/**
 * @param {object} props
 * @param {string} [props.src]
 * @param {number} props.aspect the picture's width over its height, once it is turned
 * @param {number} [props.turn] degrees clockwise
 * @param {Handle[]} props.handles
 * @param {(point: Point) => void} [props.onAdd] a click on no handle
 * @param {(viewport: Viewport) => Children} [props.draw] shapes beneath the handles
 * @param {{ undo?: () => void, redo?: () => void }} props.history
 * @param {() => void} [props.onLoad]
 * @param {Children} [props.children] shown in the bar above the picture
 */
export function PictureEditor({ src, aspect, turn = 0, handles, onAdd, draw, history, onLoad, children }) {
  const ref = useRef(null);
  const box = useSize(ref);
  const [view, setView] = useState(WHOLE);
  const viewport = new Viewport(box, aspect, view);

  /** @type {Editing} */
  const editing = {
    viewport,
    handles,
    setView: (change) => setView((last) => change(new Viewport(box, aspect, last))),
    handleAt(pixel, reach) {
      const away = handles.map((handle) => distance(viewport.toBox(handle.at), pixel));
      const nearest = away.indexOf(Math.min(...away));
      return away[nearest] <= reach ? handles[nearest] : undefined;
    },
    activate(point, handle) {
      if (handle) handle.click?.();
      else if (point.every((share) => share >= 0 && share <= 1)) onAdd?.(inPicture(point));
    },
  };
  const pointers = usePointers(editing);
  const { cursor, listeners } = useKeyboard(editing, history);
  /** @param {number} factor */
  const zoom = (factor) => () => editing.setView((port) => port.zoomed(factor));

  return html`
    <div class="editor">
      <div class="editor-bar">
        <div class="prompt" role="status">${children}</div>
        <div class="tools">
          <${IconButton} icon="undo" label="Undo" disabled=${!history.undo} onClick=${history.undo} />
          <${IconButton} icon="redo" label="Redo" disabled=${!history.redo} onClick=${history.redo} />
          <${IconButton} icon="minus" label="Zoom out" onClick=${zoom(1 / 1.5)} />
          <${IconButton} icon="plus" label="Zoom in" onClick=${zoom(1.5)} />
          <${IconButton} icon="fit" label="Show the whole picture" onClick=${() => setView(WHOLE)} />
        </div>
      </div>
      <div ref=${ref} class=${classes("stage", onAdd && "adding")} style=${{ "--aspect": aspect }} tabindex="0"
        role="application" aria-label="Picture. The arrow keys move a cursor, and Space clicks." ...${pointers} ...${listeners}>
        ${src ? html`<${Backdrop} src=${src} viewport=${viewport} turn=${turn} onLoad=${onLoad} />` : html`<p class="hint">No picture</p>`}
        <svg class="layer">
          <g>${draw?.(viewport)}</g>
          ${handles.map(({ at, kind }) => html`<circle class="handle ${kind}" transform="translate(${viewport.toBox(at).join(" ")})" r="6" />`)}
          ${cursor && html`<path class="cursor" d="M${viewport.toBox(cursor).join(" ")}m-16 0h12m8 0h12m-16 -16v12m0 8v12" />`}
        </svg>
      </div>
    </div>`;
}

/** @param {{ more?: string[][] }} props */
export const KeyHelp = ({ more = [] }) => html`
  <details class="keys">
    <summary>Keys</summary>
    <dl>${[...more, ...EDITOR_KEYS].map(([keys, does]) => html`<dt><kbd>${keys}</kbd></dt><dd>${does}</dd>`)}</dl>
  </details>`;

/** Brings the page's editor into sight, and gives it the keyboard. */
export function focusEditor() {
  document.querySelector(".editor")?.scrollIntoView({ block: "nearest" });
  /** @type {HTMLElement | null} */ (document.querySelector(".editor .stage"))?.focus({ preventScroll: true });
}
