// A zone's limits and their schedules. Every value that will be saved has a field of its own.

import { Check, Field, Input } from "../../components/fields.js";
import { IconButton } from "../../components/icons.js";
import { Badge } from "../../components/page.js";
import { html } from "../../lib/html.js";
import { useSite } from "../../lib/site.js";
import { LimitTrial } from "../history/limit-trial.js";
import { alertsTo, LEVELS, MEASURES, measuresOf } from "./draft.js";
import { describeMotionLimits, MOTION_UNITS, MotionLimits, motionMeasuresOf } from "./motion-limits.js";
import { SiteSettingsButton } from "./site-settings.js";

/** @import { Alerts, Limit, Period } from "./draft.js" */

export const KINDS = ["walkway", "stairs", "queue"].map((kind) => [kind, kind]);
const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const UNITS = { people: "People", density: "Peak per m²", ...MOTION_UNITS };
const CLEAR_SHARE = 0.8;

/** @param {{ period: Period, limit: Limit, label: string, field: string, onChange: (period: Period | undefined, gesture?: string) => void }} props */
function PeriodForm({ period, limit, label, field, onChange }) {
  const onMotion = [...new Set([limit, period].flatMap(motionMeasuresOf))];
  const days = period.days?.map((day) => day.slice(0, 3).toLowerCase()) ?? [];
  /** @param {string} day @param {boolean} on */
  const setDay = (day, on) =>
    onChange({ ...period, days: DAYS.filter((each) => (each === day ? on : days.includes(each))) });
  /** @param {string} text @param {"from" | "to" | keyof typeof UNITS} key @param {string} [placeholder] */
  const input = (text, key, placeholder) =>
    html`<${Field} label=${text} placeholder=${placeholder} value=${period[key]} data-field="${field}.${key}"
      onChange=${(/** @type {string} */ value) => onChange({ ...period, [key]: value }, `${field}.${key}`)} />`;
  /** @param {string} text */
  const setDates = (text) => onChange({ ...period, dates: text ? text.split(/[, ] ?/) : [] }, `${field}.dates`);
  return html`
    <fieldset class="period" aria-label=${label} data-field=${field}>
      <div class="days">
        ${DAYS.map((day) => html`<${Check} label=${day} checked=${days.includes(day)} onChange=${(/** @type {boolean} */ on) => setDay(day, on)} />`)}
        <${IconButton} icon="close" label="Remove ${label}" onClick=${() => onChange(undefined)} />
      </div>
      <div class="fields">
        ${input("From", "from", "00:00")}${input("To", "to", "24:00")}${MEASURES.map((measure) => input(UNITS[measure], measure))}
      </div>
      ${onMotion.length > 0 && html`<div class="fields">${onMotion.map((measure) => input(UNITS[measure], measure))}</div>`}
      <${Field} label="Or on these dates" placeholder="2027-03-14 2027-03-28" value=${period.dates?.join(" ")} onChange=${setDates} data-field="${field}.dates" />
    </fieldset>`;
}

/** @param {{ level: "warning" | "critical", limit: Limit, field: string, onChange: (limit: Limit, gesture?: string) => void }} props */
function LimitForm({ level, limit, field, onChange }) {
  const { site } = useSite();
  const { schedule } = limit;
  /** @param {string} label @param {string} key @param {string | undefined} value @param {string} placeholder @param {(text: string) => Partial<Limit>} part */
  const input = (label, key, value, placeholder, part) =>
    html`<${Input} aria-label="${level} ${label}" data-field="${field}.${key}" placeholder=${placeholder} value=${value}
      onChange=${(/** @type {string} */ text) => onChange({ ...limit, ...part(text) }, `${field}.${key}`)} />`;
  /** @param {"people" | "density"} measure */
  const usualClear = (measure) =>
    Number(limit[measure]) ? `${Number((CLEAR_SHARE * Number(limit[measure])).toFixed(2))}` : "80%";
  /** @param {number} index @returns {(period: Period | undefined, gesture?: string) => void} */
  const setPeriod = (index) => (period, gesture) =>
    onChange({ ...limit, schedule: period ? schedule.with(index, period) : schedule.toSpliced(index, 1) }, gesture);
  const addPeriod = () =>
    onChange({
      ...limit,
      schedule: [...schedule, Object.fromEntries(measuresOf(limit).map((measure) => [measure, limit[measure]]))],
    });

  return html`
    <div class="limit-form ${level}" data-field=${field}>
      <div class="limit-grid">
        <${Badge} state=${level} />${MEASURES.map((measure) => html`<small>${UNITS[measure]}</small>`)}<small>Held for</small>
        <span>Alerts at</span>
        ${MEASURES.map((measure) => input(`${measure} limit`, measure, limit[measure], "none", (text) => ({ [measure]: text })))}
        ${input("hold", "hold", limit.hold, "5s", (hold) => ({ hold }))}
        <span>Clears at</span>
        ${MEASURES.map((measure) => input(`${measure} clears at`, `clear.${measure}`, limit.clear[measure], usualClear(measure), (text) => ({ clear: { ...limit.clear, [measure]: text } })))}
        ${input("clear hold", "clear_hold", limit.clear_hold, "30s", (clear_hold) => ({ clear_hold }))}
      </div>
      <${MotionLimits} level=${level} limit=${limit} field=${field} onChange=${onChange} />
      <${LimitTrial} level=${level} limit=${alertsTo({ warning: limit, critical: limit })[level]} />
      ${schedule.length > 0 && html`<p class="hint">At these times, a period replaces the limit above. One with dates comes first, and one with no day applies daily.</p>`}
      ${schedule.map((period, index) => html`<${PeriodForm} period=${period} limit=${limit} label="${level} period ${index + 1}" field="${field}.schedule.${index}" onChange=${setPeriod(index)} />`)}
      ${schedule.length > 0 && !site.timezone && html`<${SiteSettingsButton} />`}
      <button type="button" class="link" onClick=${addPeriod}>Add a ${level} limit for certain times</button>
    </div>`;
}

/** @param {{ alerts: Alerts, field: string, onChange: (alerts: Alerts, gesture?: string) => void }} props */
export const LimitsForm = ({ alerts, field, onChange }) =>
  LEVELS.map(
    (level) => html`<${LimitForm} level=${level} limit=${alerts[level]} field="${field}.${level}"
      onChange=${(/** @type {Limit} */ limit, /** @type {string} */ gesture) => onChange({ ...alerts, [level]: limit }, gesture)} />`,
  );

/** One line, for a zone whose form is folded. @param {Alerts} alerts */
export function describeLimits(alerts) {
  const parts = LEVELS.flatMap((level) => {
    const { people, density, schedule } = alerts[level];
    const amounts = [
      people && `${people} people`,
      density && `${density} per m²`,
      ...describeMotionLimits(alerts[level]),
    ]
      .filter(Boolean)
      .join(" or ");
    return amounts ? `${level} at ${amounts}${schedule.length ? ", with a schedule" : ""}` : [];
  });
  return parts.join("; ") || "no limit";
}
