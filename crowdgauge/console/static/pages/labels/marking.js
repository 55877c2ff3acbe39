// Marking the heads in one frame. Nothing is a label until it is confirmed.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Note, Panel, Problem } from "../../components/page.js";
import { useHistory } from "../../editor/history.js";
import { focusEditor, KeyHelp, PictureEditor } from "../../editor/picture-editor.js";
import { byAxis } from "../../editor/viewport.js";
import { apiUrl, asRefusal, get, post } from "../../lib/api.js";
import { counted, dateTime } from "../../lib/format.js";
import { useAction } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { useLeaveGuard } from "../../lib/router.js";
import { same } from "../../lib/same.js";

/** @import { FrameLabel } from "../../lib/api-types.d.ts" */
/** @import { Handle } from "../../editor/picture-editor.js" */

const LOOK_MS = 700; // nobody has looked at a frame in less, so such a click was meant for the frame before
const KEYS = [
  ["Enter", "confirm, and go on"],
  ["S, B", "skip; go back to the one before"],
  ["H, C", "hide or show the marks; clear them"],
];

/** @param {{ id: string, frame: FrameLabel, onDone: (deleted?: boolean) => void, onBack?: () => void, onReload: () => void }} props */
export function Marking({ id, frame, onDone, onBack, onReload }) {
  const history = useHistory(() => frame.heads);
  const heads = history.value;
  const [loaded, setLoaded] = useState(false);
  const [seen, setSeen] = useState(false);
  const [hidden, setHidden] = useState(false);
  const [asking, setAsking] = useState(/** @type {{ theirs?: FrameLabel } | undefined} */ (undefined));
  const { run, refusal } = useAction();
  const dirty = !same(heads, frame.heads);
  useLeaveGuard(dirty);
  useLayoutEffect(focusEditor, []);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(loaded), LOOK_MS);
    return () => clearTimeout(timer);
  }, [loaded]);

  /** @param {number | undefined} labelled the time of the label that this one replaces */
  const store = (labelled) => post("frames/heads", { id }, { heads, labelled }).then(() => onDone());
  async function storeOrAsk() {
    try {
      await store(frame.labelled);
    } catch (error) {
      if (asRefusal(error).status !== 409) throw error;
      setAsking({ theirs: await get("frames/heads", { id }) });
    }
  }
  const mayLeave = () => !dirty || confirm("Leave this frame? Your marks are not saved.");
  const confirmHeads = () => seen && run(storeOrAsk);
  const skip = () => seen && mayLeave() && run(() => post("frames/skip", { id }).then(() => onDone()));
  const back = () => onBack && mayLeave() && onBack();
  const clear = () => history.change(() => []);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && target.matches(".stage")) confirmHeads();
    /** @type {Record<string, () => unknown>} */
    const actions = { s: skip, b: back, c: clear, h: () => setHidden(!hidden) };
    actions[event.key.toLowerCase()]?.();
  }

  /** @param {[number, number]} point */
  const toPixels = (point) => byAxis((axis) => point[axis] * frame.size[axis]);
  /** @type {Handle[]} */
  const handles = heads.map((head, index) => {
    const remove = () => history.change((all) => all.toSpliced(index, 1));
    /** @type {Handle["move"]} */
    const move = (to, gesture) => history.change((all) => all.with(index, toPixels(to)), gesture);
    return { at: byAxis((axis) => head[axis] / frame.size[axis]), kind: "head", move, click: remove, remove };
  });
  /** @param {[number, number]} point */
  const add = (point) => history.change((all) => [...all, toPixels(point)]);
  const { theirs } = asking ?? {};

  return html`
    <div class="workbench narrow-side" onKeyDown=${onKeyDown}>
      <${PictureEditor} src=${apiUrl("frames/picture", { id })} aspect=${frame.size[0] / frame.size[1]} history=${history}
        handles=${hidden ? [] : handles} onAdd=${hidden ? undefined : add} onLoad=${() => setLoaded(true)}>
        <strong class="tally">${counted(heads.length, "head")}</strong>
        <button type="button" class="primary" disabled=${!seen} onClick=${confirmHeads}>Confirm</button>
        <button type="button" disabled=${!seen} onClick=${skip}>Skip</button>
        <${Problem} refusal=${refusal} />
      <//>
      <div class="stack">
        <${Panel} title=${frame.camera}>
          <p class="hint">${dateTime(frame.time)}</p>
          <${Note}>${frame.labelled ? `These marks were confirmed on ${dateTime(frame.labelled, "short")}.` : "These marks are a model's guess."}<//>
          <p>Mark the middle of every head, hidden ones too if the person shows. Leave out posters and reflections.</p>
          <p class="hint">Click to add a mark, click a mark to remove it, and drag one to move it.</p>
          <div class="actions">
            <button type="button" onClick=${() => setHidden(!hidden)}>${hidden ? "Show" : "Hide"} marks</button>
            <button type="button" onClick=${clear}>Clear marks</button>
            <button type="button" disabled=${!onBack} onClick=${back}>Back</button>
            <button type="button" onClick=${() => setAsking({})}>Delete frame</button>
          </div>
        <//>
        <${KeyHelp} more=${KEYS} />
      </div>
    </div>
    ${
      asking &&
      !theirs &&
      html`<${Dialog} title="Delete this frame" confirm="Delete" danger onClose=${() => setAsking(undefined)}
        action=${() => post("frames/delete", { id }).then(() => onDone(true))}><p>The picture and its label go for good.</p><//>`
    }
    ${
      theirs &&
      html`<${Dialog} title="Someone else has labelled this frame" confirm="Replace theirs" danger onClose=${() => setAsking(undefined)}
        action=${() => store(theirs.labelled)}>
        <p>They confirmed ${counted(theirs.heads.length, "head")} while you had it open. You have ${heads.length}.</p>
        <button type="button" onClick=${onReload}>Drop mine, and show theirs</button>
      <//>`
    }`;
}
