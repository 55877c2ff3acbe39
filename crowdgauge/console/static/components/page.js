// The parts that pages are laid out with.

import { classes, html } from "../lib/html.js";
import { STATE_NAMES } from "../lib/zones.js";

/** @import { Children } from "../lib/html.js" */

/** @param {{ title: string, note?: Children, children?: Children }} props */
export const Title = ({ title, note, children }) => html`
  <div class="title">
    <div><h1>${title}</h1>${note && html`<p class="hint">${note}</p>`}</div>
    <div class="actions">${children}</div>
  </div>`;

/** @param {{ title?: string, flush?: boolean, children: Children }} props */
export const Panel = ({ title, flush, children }) =>
  html`<section class=${classes("panel", flush && "flush")} aria-label=${title}>${title && html`<h2>${title}</h2>`}${children}</section>`;

/** @param {{ title: string, children?: Children }} props */
export const Empty = ({ title, children }) => html`<div class="empty"><h2>${title}</h2><p>${children}</p></div>`;

/** @param {{ state: import("../lib/zones.js").State, children?: Children }} props */
export const Badge = ({ state, children }) =>
  html`<span class="badge ${state}">${children ?? STATE_NAMES[state]}</span>`;

/** @param {{ kind?: "info" | "ok" | "warning" | "critical", children: Children }} props */
export const Note = ({ kind = "info", children }) => html`<div class="note ${kind}">${children}</div>`;

/** @param {{ refusal?: { message: string } }} props */
export const Problem = ({ refusal }) =>
  refusal && html`<div class="note critical" role="alert">${refusal.message}</div>`;

/** What stands in for something that has not loaded. @param {{ refusal?: { message: string } }} props */
export const Loading = ({ refusal }) =>
  refusal ? html`<${Problem} refusal=${refusal} />` : html`<p class="hint">Loading…</p>`;

/**
 * On a narrow screen, each row becomes a card whose cells carry their headings.
 * @param {{ headings: string[], rows: { key: string | number, cells: Children[] }[] }} props
 */
export const Table = ({ headings, rows }) => html`
  <table>
    <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
    <tbody>
      ${rows.map(({ key, cells }) => html`<tr key=${key}>${cells.map((cell, index) => html`<td data-heading=${headings[index]}><div>${cell}</div></td>`)}</tr>`)}
    </tbody>
  </table>`;

/**
 * One of several views.
 * @template {string} Value
 * @param {{ label: string, options: [Value, Children][], value: Value, onChange: (value: Value) => void }} props
 */
export const Tabs = ({ label, options, value, onChange }) => html`
  <div class="tabs" role="group" aria-label=${label}>
    ${options.map(([each, text]) => html`<button type="button" aria-pressed=${each === value} onClick=${() => onChange(each)}>${text}</button>`)}
  </div>`;
