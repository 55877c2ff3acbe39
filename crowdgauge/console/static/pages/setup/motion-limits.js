// The limits on movement, within one level of a zone's limits.

import { useState } from "preact/hooks";
import { Check, Input } from "../../components/fields.js";
import { html } from "../../lib/html.js";
import { isOn, MOTION_MEASURES, measuresOf } from "./draft.js";

/** @import { Amounts, Limit } from "./draft.js" */

export const MOTION_UNITS = {
  stalled: "Stalled, per m²",
  flow: "Flow, per m per min",
  counterflow: "Counterflow",
  pressure: "Pressure, per s²",
};
const EXAMPLES = { stalled: "2.5", flow: "none", counterflow: "none, or as 20%", pressure: "none" };

/** @param {Amounts} amounts */
export const motionMeasuresOf = (amounts) => MOTION_MEASURES.filter((measure) => measuresOf(amounts).includes(measure));

/** @param {Amounts} amounts */
export const describeMotionLimits = (amounts) =>
  motionMeasuresOf(amounts).map((measure) => (measure === "stalled" ? "a stall" : `${measure} ${amounts[measure]}`));

/** @param {{ level: string, limit: Limit, field: string, onChange: (limit: Limit, gesture?: string) => void }} props */
export function MotionLimits({ level, limit, field, onChange }) {
  const given = motionMeasuresOf(limit);
  const [opened, open] = useState(given.length > 0);
  if (!opened && !given.length) {
    return html`<button type="button" class="link" onClick=${() => open(true)}>Add a ${level} limit on movement</button>`;
  }
  /** @param {(typeof MOTION_MEASURES)[number]} measure */
  function row(measure) {
    const [at, clearAt] = [`${field}.${measure}`, `${field}.clear.${measure}`];
    /** An empty density leaves the stall limit at its usual value. @param {string} text */
    const setLimit = (text) => onChange({ ...limit, [measure]: text || (measure === "stalled" ? "true" : "") }, at);
    /** @param {string} text */
    const setClear = (text) => onChange({ ...limit, clear: { ...limit.clear, [measure]: text } }, clearAt);
    const value = measure === "stalled" && isOn(limit.stalled) ? "" : limit[measure];
    return html`
      <span>${MOTION_UNITS[measure]}</span>
      <${Input} aria-label="${level} ${measure} limit" data-field=${at} placeholder=${EXAMPLES[measure]} value=${value} onChange=${setLimit} />
      <${Input} aria-label="${level} ${measure} clears at" data-field=${clearAt} placeholder="80%" value=${limit.clear[measure]} onChange=${setClear} />`;
  }
  /** @param {boolean} on */
  const setStalled = (on) => onChange({ ...limit, stalled: on ? "true" : "", clear: { ...limit.clear, stalled: "" } });
  return html`
    <${Check} label="A stalled crowd is ${level === "critical" ? level : "a warning"}" checked=${given.includes("stalled")} onChange=${setStalled} />
    <div class="motion-limits">
      <span></span><small>Alerts at</small><small>Clears at</small>
      ${MOTION_MEASURES.filter((measure) => measure !== "stalled" || given.includes(measure)).map(row)}
    </div>`;
}
