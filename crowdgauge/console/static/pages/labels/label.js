// Labelling: one frame that was asked for, or else the queue, the most useful frame first.

import { useState } from "preact/hooks";
import { Empty, Loading, Title } from "../../components/page.js";
import { get } from "../../lib/api.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { go, link } from "../../lib/router.js";
import { Marking } from "./marking.js";

/** @param {string} asked */
async function open(asked) {
  const { counts, frames } = await get("frames", { state: "waiting", limit: 1 });
  const id = asked || frames[0]?.id;
  return { counts, id, frame: id ? await get("frames/heads", { id }) : undefined };
}

/** @param {{ name: string }} props */
export function LabelPage({ name }) {
  const [turn, setTurn] = useState({ number: 0, asked: name, done: /** @type {string[]} */ ([]) });
  const { data, refusal } = useResource(() => open(turn.asked), turn);
  /** @param {string} asked @param {string[]} done */
  const next = (asked, done) => setTurn({ number: turn.number + 1, asked, done });

  /** @param {string} id @param {boolean} [deleted] */
  function onDone(id, deleted) {
    if (name) go(link("frames", "", { state: "labelled" }));
    else next("", deleted ? turn.done : [...turn.done, id]);
  }
  const onBack = turn.done.length ? () => next(turn.done.at(-1) ?? "", turn.done.slice(0, -1)) : undefined;
  const note =
    data && `${data.counts.labelled} labelled, ${data.counts.waiting} waiting, ${data.counts.skipped} skipped`;
  return html`
    <${Title} title="Label" note=${note ?? "…"}><a class="button" href=${link("frames")}>All frames</a><//>
    ${!data && html`<${Loading} refusal=${refusal} />`}
    ${
      data?.frame &&
      html`<${Marking} key=${turn.number} id=${data.id} frame=${data.frame} onBack=${onBack}
        onDone=${(/** @type {boolean} */ deleted) => onDone(data.id, deleted)} onReload=${() => next(data.id, turn.done)} />`
    }
    ${
      data &&
      !data.frame &&
      html`<${Empty} title="No more frames to label">${onBack && html`<button type="button" onClick=${onBack}>Back to the last one</button>`}<//>`
    }`;
}
