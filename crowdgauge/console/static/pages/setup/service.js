// Taking a camera out of service for a time, and putting it back.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Field } from "../../components/fields.js";
import { post } from "../../lib/api.js";
import { fieldTime } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useSite } from "../../lib/site.js";

/** @typedef {{ camera: import("../../lib/api-types.d.ts").CameraView }} Props */

const USUAL_S = 4 * 3600;

/** For a site with no time zone, whose times are shown in the browser's. @param {string} local */
function withOffset(local) {
  const parts = new Intl.DateTimeFormat("en", { timeZoneName: "longOffset" }).formatToParts(new Date(local));
  return local + (parts.at(-1)?.value.replace("GMT", "") || "Z");
}

/** @param {Props & { onClose: () => void }} props */
function ServiceDialog({ camera: { camera, reason: state }, onClose }) {
  const { site, refresh } = useSite();
  const [returning] = useState(state === "out_of_service");
  const [until, setUntil] = useState(fieldTime(site.time + USUAL_S));
  const [reason, setReason] = useState("");
  const [who, setWho] = useState("");
  async function apply() {
    await (returning
      ? post("cameras/in-service", { camera })
      : post("cameras/out-of-service", { camera }, { until: site.timezone ? until : withOffset(until), reason, who }));
    await refresh();
  }
  if (returning) {
    return html`<${Dialog} title="Put ${camera} back in service" confirm="Put back" action=${apply} onClose=${onClose}><p>It is counted again at once.</p><//>`;
  }
  return html`
    <${Dialog} title="Take ${camera} out of service" confirm="Take out" danger action=${apply} onClose=${onClose}>
      <p class="hint">Until then it raises no alert, and its zones show as out of service. It comes back by itself.</p>
      <${Field} label="Until" type="datetime-local" required value=${until} onChange=${setUntil} />
      <${Field} label="Reason" required maxlength="200" value=${reason} onChange=${setReason} />
      ${!site.user.named && html`<${Field} label="Your name" required maxlength="70" value=${who} onChange=${setWho} />`}
    <//>`;
}

/** @param {Props} props */
export function ServiceButton({ camera }) {
  const [asking, setAsking] = useState(false);
  return html`
    <button type="button" onClick=${() => setAsking(true)}>${camera.reason === "out_of_service" ? "Put back in service" : "Take out of service"}</button>
    ${asking && html`<${ServiceDialog} camera=${camera} onClose=${() => setAsking(false)} />`}`;
}
