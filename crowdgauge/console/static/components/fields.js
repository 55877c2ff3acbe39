// Form fields. Each holds the very text that was typed, and reports every keystroke.

import { html } from "../lib/html.js";

/** @typedef {{ currentTarget: HTMLInputElement }} FieldEvent */

/** @param {{ value?: string, onChange: (value: string) => void, [attribute: string]: unknown }} props */
export const Input = ({ value = "", onChange, ...attributes }) =>
  html`<input autocomplete="off" ...${attributes} value=${value} onInput=${(/** @type {FieldEvent} */ event) => onChange(event.currentTarget.value)} />`;

/** @param {{ label: string, hint?: string, value?: string, onChange: (value: string) => void, [attribute: string]: unknown }} props */
export const Field = ({ label, hint, ...input }) => html`
  <div class="field">
    <label><span>${label}</span><${Input} ...${input} /></label>
    ${hint && html`<small>${hint}</small>`}
  </div>`;

/** @param {{ label: string, bare?: boolean, options: [string, string][], value: string, onChange: (value: string) => void }} props */
export const Choice = ({ label, bare, options, value, onChange }) => html`
  <label class="field">
    ${!bare && html`<span>${label}</span>`}
    <select aria-label=${label} value=${value} onChange=${(/** @type {FieldEvent} */ event) => onChange(event.currentTarget.value)}>
      ${options.map(([each, text]) => html`<option key=${each} value=${each}>${text}</option>`)}
    </select>
  </label>`;

/** @param {{ label: string, checked: boolean, onChange: (checked: boolean) => void }} props */
export const Check = ({ label, checked, onChange }) => html`
  <label class="check">
    <input type="checkbox" checked=${checked} onChange=${(/** @type {FieldEvent} */ event) => onChange(event.currentTarget.checked)} />
    <span>${label}</span>
  </label>`;

/** @param {() => void} action @returns {(event: Event) => void} */
export const submitting = (action) => (event) => {
  event.preventDefault();
  action();
};
