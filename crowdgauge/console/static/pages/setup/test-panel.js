// What the test of a camera found, and the search for a smaller stream that counts as well.

import { useEffect, useRef, useState } from "preact/hooks";
import { Empty, Note, Panel, Problem } from "../../components/page.js";
import { sentence } from "../../lib/format.js";
import { useAction } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";

/** @import { CameraTest, SmallerStream } from "../../lib/api-types.d.ts" */
/** @typedef {{ compare: () => Promise<SmallerStream>, onUse: (url: string) => void }} Comparing */

/** @param {Comparing} props */
function StreamSearch({ compare, onUse }) {
  const [found, setFound] = useState(/** @type {SmallerStream | undefined} */ (undefined));
  const { run, busy, refusal } = useAction();
  const url = found?.url;
  return html`
    ${found?.findings.map((finding) => html`<p class="hint">${finding}</p>`)}
    <${Problem} refusal=${refusal} />
    <div class="actions">
      <button type="button" onClick=${() => run(async () => setFound(await compare()))}>${busy ? "Comparing, for about 15 s…" : "Find a smaller stream"}</button>
      ${url && html`<button type="button" class="primary" onClick=${() => onUse(url)}>Use the smaller stream</button>`}
    </div>`;
}

/** @param {{ test: CameraTest }} props */
const Findings = ({ test: { picture, size, codec, people, notes } }) => html`
  <img class="test-picture" src=${picture} alt="The camera's picture" width=${size[0]} height=${size[1]} />
  <${Note} kind=${people === undefined ? "warning" : "ok"}>
    It answers with ${size.join("×")} ${codec}${people !== undefined && `, and about ${people.toFixed(0)} people are in view`}.
  <//>
  ${notes.map((note) => html`<${Note}>${sentence(note)}<//>`)}`;

/** @param {Comparing & { test?: CameraTest, testing: ReturnType<typeof useAction> }} props */
export function TestPanel({ test, testing: { busy, refusal }, compare, onUse }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (test || refusal) ref.current?.scrollIntoView({ block: "nearest" });
  }, [test, refusal]);
  return html`
    <${Panel} title="Test">
      <div ref=${ref} class="stack">
        ${test && html`<${Findings} test=${test} /><${StreamSearch} compare=${compare} onUse=${onUse} />`}
        <${Problem} refusal=${refusal} />
        ${!test && !refusal && html`<${Empty} title=${busy ? "Connecting…" : "Not tested"}>A test logs in once, and shows what the camera sees.<//>`}
      </div>
    <//>`;
}
