// One camera: its zones, its picture, its recent readings and its events.

import { useState } from "preact/hooks";
import { Chart } from "../components/chart.js";
import { Check } from "../components/fields.js";
import { LivePicture, useOutlines } from "../components/live-picture.js";
import { MovementLayer, MovementPanel, useMovement } from "../components/movement.js";
import { Badge, Empty, Loading, Note, Panel, Title } from "../components/page.js";
import { ZoneList } from "../components/zone-list.js";
import { get } from "../lib/api.js";
import { dateTime, sentence, unitOf } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { link } from "../lib/router.js";
import { useSite } from "../lib/site.js";
import { rowsOf, zoneTitle } from "../lib/zones.js";
import { ServiceButton } from "./setup/service.js";
import { AcceptCertificate, ConfirmView } from "./setup/trust.js";

/** @import { CameraView, EventView } from "../lib/api-types.d.ts" */

const [SHORTEST_SPAN_S, SPAN_S] = [120, 600];
const MAX_CHARTED_ZONES = 8;

/** @param {{ name: string }} props */
export const NoSuchCamera = ({ name }) => html`
  <${Empty} title="There is no camera named ${name}">
    It may have been renamed or removed. <a href="#/">Go to the overview</a>
  <//>`;

/** @param {{ camera: CameraView }} props */
function Readings({ camera }) {
  const { site } = useSite();
  const worst = rowsOf([camera])
    .slice(0, MAX_CHARTED_ZONES)
    .map((row) => row.zone);
  const load = () => get("readings", { camera: camera.camera, seconds: SPAN_S });
  const { data, refusal } = useResource(load, [camera.camera, site.disconnected], { everyMs: 5000 });
  if (!data) return html`<${Loading} refusal=${refusal && { message: `No readings. ${refusal.message}` }} />`;
  const span = [Math.min(data.times[0] ?? site.time, site.time - SHORTEST_SPAN_S), site.time];
  return camera.zones
    .filter((zone) => worst.includes(zone))
    .flatMap((zone) => {
      const series = data.zones.find((each) => each.name === zone.name);
      const measures = new Set(zone.limits.length ? zone.limits.map((limit) => limit.measure) : ["people"]);
      if (series?.motion.speed) measures.add("speed");
      /** @type {Record<string, (number | null)[] | undefined>} */
      const values = { people: series?.people, density: series?.peak_density, ...series?.motion };
      return [...measures].map(
        (
          measure,
        ) => html`<${Chart} key=${`${zone.name}\n${measure}`} title=${zoneTitle(zone.name)} unit=${unitOf(measure)}
          span=${span} times=${series ? data.times : []} values=${values[measure] ?? []}
          limits=${zone.limits.filter((limit) => limit.measure === measure)} />`,
      );
    });
}

/** Only a true all-clear is green. @param {EventView} event */
function badgeOf(event) {
  if (event.kind === "acknowledgement") return html`<${Badge} state="plain">acknowledged<//>`;
  if (event.kind !== "change") return html`<${Badge} state="plain">${event.kind}<//>`;
  if (event.level === "critical" || event.level === "warning") return html`<${Badge} state=${event.level} />`;
  if (event.all_clear) return html`<${Badge} state="ok">all clear<//>`;
  return html`<${Badge} state="unknown">${event.zone === undefined ? "camera" : "withdrawn"}<//>`;
}

/** @param {{ of: { camera?: string, area?: string } }} props */
export function Events({ of }) {
  const { site } = useSite();
  const load = () => get("events", of);
  const { data, refusal } = useResource(load, [of, site.disconnected], { everyMs: 2000 });
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  if (!data.length) return html`<p class="hint">No alerts so far.</p>`;
  return html`
    <ul class="events">
      ${data.map((event) => html`<li>${badgeOf(event)}<div>${event.text}<small>${dateTime(event.time)}</small></div></li>`)}
    </ul>`;
}

/** @param {{ name: string }} props */
export function CameraPage({ name }) {
  const { site } = useSite();
  const [heat, setHeat] = useState(true);
  const camera = site.cameras.find((each) => each.camera === name);
  const isAdmin = site.user.role === "admin";
  const outlines = useOutlines(name, Boolean(camera));
  const [doubts, movement] = [isAdmin ? outlines?.doubts : [], useMovement(name, outlines)];
  /** @param {[number, number]} size */
  const arrows = (size) =>
    movement && html`<${MovementLayer} movement=${movement} outlines=${outlines} size=${size} />`;
  if (!camera) return html`<${NoSuchCamera} name=${name} />`;
  return html`
    <${Title} title=${name} note=${[camera.group, camera.size?.join("×"), camera.stream].filter(Boolean).join(" · ")}>
      ${camera.confirmable && isAdmin && html`<${ConfirmView} camera=${camera} />`}
      ${camera.reason === "certificate" && isAdmin && html`<${AcceptCertificate} camera=${camera} />`}
      <a class="button" href=${link("history", "", { camera: name })}>History</a>
      ${site.editable && html`<${ServiceButton} camera=${camera} /><a class="button" href=${link("setup", name)}>Set up</a>`}
    <//>
    <${Panel} flush><${ZoneList} rows=${rowsOf([camera])} byCamera=${false} /><//>
    <div class="split">
      <div class="stack">
        <div class="framed">
          <${LivePicture} camera=${camera} heat=${heat} over=${arrows} />
          <${Check} label="Heat map" checked=${heat} onChange=${setHeat} />
        </div>
        ${movement && html`<${MovementPanel} movement=${movement} />`}
        ${doubts?.map((doubt) => html`<${Note}>${sentence(doubt)}<//>`)}
      </div>
      <div class="stack">
        <${Panel} title="Recent readings"><${Readings} camera=${camera} /><//>
        <${Panel} title="Alert history"><${Events} of=${{ camera: name }} /><//>
      </div>
    </div>`;
}
