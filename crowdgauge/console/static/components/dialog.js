// A question that must be answered before the page is used again. It is open for as long as it is rendered.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { submitting } from "./fields.js";
import { Problem } from "./page.js";

/**
 * @param {object} props
 * @param {string} props.title
 * @param {string} props.confirm the main button's text
 * @param {() => Promise<unknown>} props.action a refusal keeps the dialog open, and is shown in it
 * @param {() => void} props.onClose
 * @param {boolean} [props.danger]
 * @param {boolean} [props.disabled]
 * @param {import("../lib/html.js").Children} props.children
 */
export function Dialog({ title, confirm, action, onClose, danger, disabled, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const { run, refusal } = useAction();
  useLayoutEffect(() => ref.current?.showModal(), []);
  const close = () => ref.current?.close();
  const submit = () =>
    run(async () => {
      await action();
      close();
    });
  return html`
    <dialog ref=${ref} aria-label=${title} onClose=${onClose}>
      <form class="stack" onSubmit=${submitting(submit)}>
        <h2>${title}</h2>
        ${children}
        <${Problem} refusal=${refusal} />
        <div class="actions end">
          <button type="button" onClick=${close}>Cancel</button>
          <button class=${danger ? "danger" : "primary"} disabled=${disabled}>${confirm}</button>
        </div>
      </form>
    </dialog>`;
}
