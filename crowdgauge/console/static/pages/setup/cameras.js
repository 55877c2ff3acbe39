// Every camera, as an installer needs them.

import { useFilter } from "../../components/filter.js";
import { Badge, Empty, Panel, Table, Title } from "../../components/page.js";
import { counted } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { NoCameras } from "../overview.js";
import { SiteSettingsButton } from "./site-settings.js";

const MAX_ROWS = 200;

/** @param {import("../../lib/api-types.d.ts").CameraView} view */
function row({ camera, group, reason, detail, size, zones }) {
  const limited = zones.filter((zone) => zone.limits.length).length;
  const state = reason === "out_of_service" ? "out-of-service" : "unknown";
  const cells = [
    html`<a href=${link("camera", camera)}>${camera}</a><small>${group}</small>`,
    html`${reason ? html`<${Badge} state=${state} />` : html`<${Badge} state="plain">counting<//>`}<small>${detail ?? size?.join("×")}</small>`,
    html`${counted(zones.length - 1, "zone")}<small>${limited ? `limits on ${limited}` : !reason && "no limit, so it never alerts"}</small>`,
    html`<div class="actions end">
      <a class="button" aria-label="Connection of ${camera}" href=${link("connection", camera)}>Connection</a>
      <a class="button" aria-label="Set up ${camera}" href=${link("setup", camera)}>Set up</a>
    </div>`,
  ];
  return { key: camera, cells };
}

/** @param {{ query: URLSearchParams }} props */
export function CamerasPage({ query }) {
  const { site } = useSite();
  const filter = useFilter(query);
  if (!site.cameras.length) return html`<${NoCameras} />`;
  const found = site.cameras.filter((camera) =>
    filter.matches(camera, camera.zones.map((zone) => zone.name).join(" ")),
  );
  return html`
    <${Title} title="Set-up" note=${counted(site.cameras.length, "camera")}>
      ${filter.controls}<${SiteSettingsButton} /><a class="button primary" href=${link("add")}>Add camera</a>
    <//>
    <${Panel} flush>
      ${found.length ? html`<${Table} headings=${["Camera", "State", "Zones", ""]} rows=${found.slice(0, MAX_ROWS).map(row)} />` : html`<${Empty} title="No camera matches" />`}
    <//>
    ${found.length > MAX_ROWS && html`<p class="hint">Search to find the other ${found.length - MAX_ROWS}.</p>`}`;
}
