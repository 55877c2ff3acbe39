// Adding a camera, and changing its name, address or login, with a test before anything is saved.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Check, Choice, Field, submitting } from "../../components/fields.js";
import { groupsOf } from "../../components/filter.js";
import { Loading, Note, Problem, Title } from "../../components/page.js";
import { get, post } from "../../lib/api.js";
import { useAction, useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { go, link, useLeaveGuard } from "../../lib/router.js";
import { same } from "../../lib/same.js";
import { useSite } from "../../lib/site.js";
import { TestPanel } from "./test-panel.js";

/** @import { CameraTest, Connection, StreamView } from "../../lib/api-types.d.ts" */

/** @param {StreamView} stream */
const streamOption = ({ url, channel, name, width, height }) => [
  url,
  `Channel ${channel}, ${name}${width ? `, ${width}×${height}` : ""}`,
];

/** What a test depends on. @param {Record<string, unknown>} form */
const sourceOf = ({ name: _, group: __, ...source }) => source;

/** @param {{ camera: string }} props */
function RemoveButton({ camera }) {
  const { site, refresh } = useSite();
  const [asking, setAsking] = useState(false);
  const alerting = site.cameras.some((each) => each.camera === camera && each.zones.some((zone) => zone.alert_id));
  async function remove() {
    await post("cameras/remove", { camera });
    go(link("cameras"));
    await refresh();
  }
  return html`
    <button type="button" onClick=${() => setAsking(true)}>Remove camera</button>
    ${
      asking &&
      html`<${Dialog} title="Remove ${camera}" confirm="Remove" danger action=${remove} onClose=${() => setAsking(false)}>
        <p>Its calibration, zones and limits go with it, and nobody is warned of a crowd there.</p>
        ${alerting && html`<${Note} kind="critical">It has an alert now, which will be withdrawn.<//>`}
      <//>`
    }`;
}

/** @param {{ camera?: string, stored?: Connection }} props */
function ConnectionForm({ camera, stored }) {
  const { site, refresh } = useSite();
  const { group = "", aspect = "", username = "" } = stored ?? {};
  const first = { name: camera ?? "", group, aspect, url: "", username, password: "", forget_password: false };
  const [form, setForm] = useState(first);
  const [tested, setTested] = useState(/** @type {{ of: unknown, test: CameraTest } | undefined} */ (undefined));
  const [streams, setStreams] = useState(/** @type {StreamView[]} */ ([]));
  const [testing, saving] = [useAction(), useAction()];
  useLeaveGuard(!same(form, first));
  // Only what was changed is sent, so that another admin's change to the rest stands.
  const changes = Object.fromEntries(
    Object.entries(form).filter(([key, value]) => !camera || value !== Reflect.get(first, key)),
  );

  const test = () =>
    testing.run(async () => {
      saving.clear();
      const offered = await post("cameras/streams", { camera }, changes);
      const url = offered[0]?.url ?? form.url;
      if (offered.length) {
        setStreams(offered);
        setForm((last) => ({ ...last, url }));
      }
      setTested({ of: sourceOf({ ...form, url }), test: await post("cameras/test", { camera }, { ...changes, url }) });
    });
  const save = () =>
    saving.run(async () => {
      await (camera ? post("connection", { camera }, changes) : post("cameras", {}, changes));
      await refresh();
      go(link(camera ? "camera" : "setup", form.name.trim()));
    });
  /** @param {keyof typeof first} key */
  const bound = (key) => ({
    value: form[key],
    onChange: (/** @type {unknown} */ value) => setForm((last) => ({ ...last, [key]: value })),
  });
  const current = !testing.busy && !testing.refusal && tested && same(tested.of, sourceOf(form));

  return html`
    <div class="split even">
      <form class="panel" onSubmit=${submitting(test)}>
        <div class="fields">
          <${Field} label="Name" maxlength="100" placeholder="platform-4" ...${bound("name")} />
          <${Field} label="Group" maxlength="100" placeholder="optional" list="groups" ...${bound("group")} />
          <datalist id="groups">${groupsOf(site.cameras).map((each) => html`<option value=${each} />`)}</datalist>
        </div>
        <${Field} label="Stream address" inputmode="url" spellcheck=${false} ...${bound("url")}
          placeholder=${stored ? `${stored.address}/…` : "rtsp://192.0.2.31/Streaming/Channels/101"}
          hint=${stored ? "Leave it empty to keep it. The rest of an address is never shown, since it may hold a password." : "Or only its host, such as 192.0.2.31. Test then asks the camera or recorder for its streams."} />
        ${streams.some((stream) => stream.url === form.url) && html`<${Choice} label="Stream" options=${streams.map(streamOption)} ...${bound("url")} />`}
        <div class="fields">
          <${Field} label="User name" ...${bound("username")} />
          <${Field} label="Password" type="password" autocomplete="new-password" ...${bound("password")}
            placeholder=${stored?.has_password && !form.forget_password ? (stored.password_variable ?? "unchanged") : ""} />
        </div>
        ${stored?.has_password && html`<${Check} label="Forget the saved password" checked=${form.forget_password} onChange=${bound("forget_password").onChange} />`}
        <p class="hint">
          A password typed here is saved in the config file, which is then made private. To keep it out of the file, type
          a variable of crowdgauge's environment, such as <code>\${CCTV_PASSWORD}</code>.
        </p>
        <${Field} label="True shape" placeholder="as the camera says" hint="Such as 16:9, if a recorder squeezes the picture." ...${bound("aspect")} />
        <${Problem} refusal=${saving.refusal} />
        <div class="actions end">
          <button>${testing.busy ? "Testing…" : "Test"}</button>
          <button type="button" class="primary" onClick=${save}>${camera ? "Save" : "Add"}</button>
        </div>
      </form>
      <${TestPanel} test=${current ? tested.test : undefined} testing=${testing} onUse=${bound("url").onChange}
        compare=${() => post("cameras/smaller-stream", { camera }, changes)} />
    </div>`;
}

export const AddCameraPage = () => html`<${Title} title="Add a camera" /><${ConnectionForm} />`;

/** @param {{ name: string }} props */
export function ConnectionPage({ name }) {
  const { data, refusal } = useResource(() => get("connection", { camera: name }), name);
  return html`
    <${Title} title=${name} note="Name and connection">
      ${data && html`<${RemoveButton} camera=${name} /><a class="button" href=${link("setup", name)}>Set up</a>`}
    <//>
    ${data ? html`<${ConnectionForm} camera=${name} stored=${data} />` : html`<${Loading} refusal=${refusal} />`}`;
}
