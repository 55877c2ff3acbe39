// Beside a limit that is being set: the place's usual peaks, and what the limit would have done last week.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { post } from "../../lib/api.js";
import { counted } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { MEASURES } from "./places.js";

/** @import { Firings, UsualPeaks } from "../../lib/api-types.d.ts" */

/** The place whose limits are being set, by the names under which it is saved. */
export const TriedPlace = createContext(/** @type {import("../../lib/api.js").Query | undefined} */ (undefined));

/** @param {UsualPeaks} peaks */
function describePeaks({ measure, daily, highest, days }) {
  const { digits, unit, title } = MEASURES[measure];
  const what = measure === "people" || measure === "density" ? unit : `${title.toLowerCase()} ${unit}`;
  return `A usual day peaks at ${daily.toFixed(digits)} ${what}; the highest in ${counted(days, "day")} was ${highest.toFixed(digits)}. `;
}

/** @param {Firings} firings @param {number} measuredShare */
function describeFirings({ times, minutes }, measuredShare) {
  const length = minutes < 1 ? "under a minute" : counted(Math.round(minutes), "minute");
  const fired = times
    ? `Would have fired ${times === 1 ? "once" : counted(times, "time")} last week, for ${length}.`
    : "Would not have fired last week.";
  return measuredShare < 0.95
    ? `${fired} Only ${Math.floor(100 * measuredShare) || "under 1"}% of that week was measured.`
    : fired;
}

/** @param {{ level: string, limit: object | undefined }} props `limit` is as the config would hold it */
export function LimitTrial({ level, limit }) {
  const place = useContext(TriedPlace);
  const body = { [level]: limit };
  const load = async () => place && post("history/trial", place, body);
  const { data } = useResource(load, [place, body], { afterMs: 400 });
  const [firings] = data?.firings ?? [];
  return html`
    <p class="hint limit-trial" role="status">
      ${data && firings && html`<strong>${describeFirings(firings, data.measured_share)} </strong>`}
      ${level === "warning" && data?.peaks.map(describePeaks)}
    </p>`;
}
