// How wrong the serving model is on each camera.

import { Badge, Loading, Panel, Table } from "../../components/page.js";
import { get } from "../../lib/api.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";

const HEADINGS = [
  "Camera",
  "Kept",
  "Labelled",
  "Held out",
  "Scored",
  "Mean people",
  "Mean error",
  "Bias",
  "Worst frame",
];

/** @param {import("../../lib/api-types.d.ts").CameraError} error */
const errorCells = ({ frames, mean_people, mae, bias, reads_low, worst }) => [
  frames,
  mean_people.toFixed(1),
  mae.toFixed(1),
  html`${bias > 0 ? "+" : ""}${bias.toFixed(1)} ${reads_low && html`<${Badge} state="warning">reads low<//>`}`,
  html`<a href=${link("label", worst.id)}>${worst.counted} for ${worst.true}</a>`,
];

/** @param {{ version: string }} props */
export function Accuracy({ version }) {
  const { data, refusal } = useResource(() => get("audit"), version, { everyMs: 3000 });
  const rows = data?.cameras.map(({ camera, kept, labelled, held_out, error }) => ({
    key: camera,
    cells: [
      html`<strong>${camera}</strong>`,
      kept,
      labelled,
      held_out,
      ...(error ? errorCells(error) : [0, "not measured", "", "", ""]),
    ],
  }));
  return html`
    <${Panel} title="Accuracy on your cameras">
      <p class="hint">
        The serving model, on the frames that people labelled and that it never learned from.
        ${Boolean(data?.pending) && ` ${data?.pending} are still to be counted.`}
      </p>
      ${!rows && html`<${Loading} refusal=${refusal} />`}
      ${rows?.length === 0 && html`<p>It is not known yet. <a href=${link("frames")}>Keep and label some frames</a> to measure it.</p>`}
      ${Boolean(rows?.length) && html`<${Table} headings=${HEADINGS} rows=${rows} />`}
    <//>`;
}
