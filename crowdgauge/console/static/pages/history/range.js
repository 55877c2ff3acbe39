// The span of time that a page shows. It is kept in the address, so that a view can be sent to a colleague.

import { useState } from "preact/hooks";
import { Field, submitting } from "../../components/fields.js";
import { Tabs } from "../../components/page.js";
import { fieldTime } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useSite } from "../../lib/site.js";

/** @typedef {{ from: string, to: string }} Range each is an age, a time on the site's clock, or Unix seconds */

const PRESETS = Object.entries({ "1h": "Hour", "1d": "Day", "7d": "Week", "31d": "Month", "365d": "Year" });

/** @param {URLSearchParams} query @param {string} usual @returns {Range} */
export const rangeOf = (query, usual) => ({ from: query.get("from") || usual, to: query.get("to") || "now" });

/** @param {string} time @param {number} now */
function shown(time, now) {
  const age = time.match(/^(\d+)([hd])$/);
  if (age) return fieldTime(now - Number(age[1]) * (age[2] === "h" ? 3600 : 86400));
  if (time === "now") return fieldTime(now);
  return /^\d{9,10}$/.test(time) ? fieldTime(Number(time)) : time;
}

/** @param {{ range: Range, onChange: (range: Range) => void }} props */
function Times({ range, onChange }) {
  const { site } = useSite();
  const [typed, setTyped] = useState({ from: shown(range.from, site.time), to: shown(range.to, site.time) });
  /** A site that names no time zone is shown in the browser's. @param {string} time */
  const sent = (time) => (site.timezone ? time : String(new Date(time).getTime() / 1000));
  /** @param {string} label @param {"from" | "to"} key */
  const field = (label, key) => html`<${Field} label=${label} type="datetime-local" required value=${typed[key]}
    onChange=${(/** @type {string} */ time) => setTyped({ ...typed, [key]: time })} />`;
  return html`
    <form onSubmit=${submitting(() => onChange({ from: sent(typed.from), to: sent(typed.to) }))}>
      ${field("From", "from")}${field("To", "to")}<button type="submit">Show</button>
    </form>`;
}

/** @param {{ range: Range, onChange: (range: Range) => void }} props */
export const RangePicker = ({ range, onChange }) => html`
  <${Tabs} label="The last" options=${PRESETS} value=${range.to === "now" ? range.from : ""}
    onChange=${(/** @type {string} */ from) => onChange({ from, to: "now" })} />
  <${Times} key=${`${range.from} ${range.to}`} range=${range} onChange=${onChange} />`;
