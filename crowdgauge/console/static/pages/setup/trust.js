// Vouching for a camera that is in doubt: for its view, or for its new certificate.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { get, post } from "../../lib/api.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";

/** @typedef {{ camera: import("../../lib/api-types.d.ts").CameraView }} Props */

/** @param {Props} props */
export function ConfirmView({ camera }) {
  const [asking, setAsking] = useState(false);
  const claim =
    camera.reason === "rotated"
      ? "People stand upright in this picture."
      : "The picture is as it should be, and the zones lie where they should.";
  return html`
    <button type="button" class="primary" onClick=${() => setAsking(true)}>Confirm this view</button>
    ${
      asking &&
      html`<${Dialog} title="Confirm the view of ${camera.camera}" confirm="Confirm" onClose=${() => setAsking(false)}
        action=${() => post("confirm-view", { camera: camera.camera })}>
        <p>${claim} Its counts will be trusted again.</p>
      <//>`
    }`;
}

/** @param {Props} props */
export function AcceptCertificate({ camera: { camera, detail } }) {
  const changed = useResource(() => get("certificate", { camera }), [camera, detail], { everyMs: 5000 }).data;
  const [fingerprint, setFingerprint] = useState(/** @type {string | undefined} */ (undefined));
  return html`
    ${changed?.fingerprint && html`<button type="button" class="primary" onClick=${() => setFingerprint(changed.fingerprint)}>Accept its new certificate</button>`}
    ${
      fingerprint &&
      html`<${Dialog} title="Accept a new certificate for ${camera}" confirm="Accept" danger onClose=${() => setFingerprint(undefined)}
        action=${() => post("certificate", { camera }, { fingerprint })}>
        <code>${fingerprint}</code>
        <p>Accept it only if the camera was reset or replaced. Whatever holds this certificate is then sent the camera's login.</p>
      <//>`
    }`;
}
