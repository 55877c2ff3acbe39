// One area: its figures, its floor or its parts, its cameras, its recent readings and its events.

import { Chart } from "../../components/chart.js";
import { Tile } from "../../components/live-picture.js";
import { AreaMovementPanel } from "../../components/movement.js";
import { Empty, Loading, Panel, Title } from "../../components/page.js";
import { ZoneList } from "../../components/zone-list.js";
import { get } from "../../lib/api.js";
import { areaRows } from "../../lib/areas.js";
import { counted, unitOf } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { rowsOf, worstByCamera } from "../../lib/zones.js";
import { Events } from "../camera.js";
import { LiveMap } from "./live-map.js";

/** @import { AreaView } from "../../lib/api-types.d.ts" */

const [SHORTEST_SPAN_S, SPAN_S] = [120, 600];
const MAX_TILES = 12;

/** @param {{ area: AreaView }} props */
function Readings({ area }) {
  const { site } = useSite();
  const load = () => get("area/readings", { area: area.name, seconds: SPAN_S });
  const { data, refusal } = useResource(load, [area.name, site.disconnected], { everyMs: 5000 });
  if (!data) return html`<${Loading} refusal=${refusal && { message: `No readings. ${refusal.message}` }} />`;
  const span = [Math.min(data.times[0] ?? site.time, site.time - SHORTEST_SPAN_S), site.time];
  const shown = new Set(["people", "density", "speed", ...area.limits.map((limit) => limit.measure)]);
  return data.zones.flatMap(({ name, people, peak_density, motion }) =>
    Object.entries({ people, density: peak_density, ...motion })
      .filter(([measure, values]) => shown.has(measure) && values.some((value) => value !== null))
      .map(
        ([measure, values]) => html`<${Chart} key=${`${name}\n${measure}`} unit=${unitOf(measure)}
          title=${name === "measured" ? area.name : "At least, while partly blind"} span=${span} times=${data.times}
          values=${values} limits=${area.limits.filter((limit) => limit.measure === measure)} />`,
      ),
  );
}

/** @param {{ name: string }} props */
export function AreaPage({ name }) {
  const { site } = useSite();
  const area = site.areas.find((each) => each.name === name);
  if (!area)
    return html`<${Empty} title="There is no area named ${name}">It may have been renamed or removed. <a href="#/">Go to the first page</a><//>`;
  const cameras = worstByCamera(rowsOf(site.cameras.filter((camera) => area.cameras.includes(camera.camera))));
  const parts = areaRows(site.areas.filter((each) => area.parts.includes(each.name)));
  const seen = area.coverage !== undefined && `${Math.round(100 * area.coverage)}% of its floor is seen`;
  return html`
    <${Title} title=${name} note=${[area.plan, counted(area.cameras.length, "camera"), seen].filter(Boolean).join(" · ")}>
      <a class="button" href=${link("history", "", { area: name })}>History</a>
      ${site.editable && html`<a class="button" href=${area.plan ? link("plan", area.plan, { area: name }) : link("sum", name)}>Set up</a>`}
    <//>
    <${Panel} flush><${ZoneList} rows=${areaRows([area])} /><//>
    <div class="split">
      <div class="stack">
        <${AreaMovementPanel} area=${name} />
        ${area.plan && html`<${LiveMap} plan=${area.plan} only=${name} />`}
        ${parts.length > 0 && html`<h2>Its parts</h2><${Panel} flush><${ZoneList} rows=${parts} /><//>`}
        <div class="wall small">${cameras.slice(0, MAX_TILES).map((row) => html`<${Tile} key=${row.camera.camera} worst=${row} />`)}</div>
      </div>
      <div class="stack">
        <${Panel} title="Recent readings"><${Readings} area=${area} /><//>
        <${Panel} title="Alert history"><${Events} of=${{ area: name }} /><//>
      </div>
    </div>`;
}
