// One alert played back: where people stood, the chart, and who did what.

import { useEffect, useState } from "preact/hooks";
import { Choice } from "../../components/fields.js";
import { Badge, Loading, Note, Panel, Title } from "../../components/page.js";
import { get } from "../../lib/api.js";
import { clockTime, dateTime, duration } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { LongChart } from "./long-chart.js";
import { placeTitle } from "./places.js";
import { Scene } from "./scene.js";

/** @import { Happening, Review } from "../../lib/api-types.d.ts" */

const FRAME_MS = 100;
const SPEEDS = ["1", "10", "60"].map((speed) => [speed, `${speed}×`]);

/** @param {{ review: Review, moment: number, onMoment: (moment: number) => void }} props */
function Player({ review, moment, onMoment }) {
  const [chosen, choose] = useState("");
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState("10");
  const camera = review.cameras.find((each) => String(each.id) === chosen) ?? review.cameras[0];
  const query = { id: review.incident.id, camera: camera.id };
  const everyMs = review.settled ? undefined : 15_000;
  const { data, refusal } = useResource(() => get("history/footage", query), query, { everyMs });
  useEffect(() => {
    if (!playing) return;
    if (moment >= review.end) return setPlaying(false);
    const timer = setTimeout(
      () => onMoment(Math.min(moment + (Number(speed) * FRAME_MS) / 1000, review.end)),
      FRAME_MS,
    );
    return () => clearTimeout(timer);
  }, [playing, moment, speed]);
  function toggle() {
    if (!playing && moment >= review.end) onMoment(review.start);
    setPlaying(!playing);
  }
  return html`
    ${review.cameras.length > 1 && html`<${Choice} label="Camera" value=${String(camera.id)} onChange=${choose} options=${review.cameras.map((each) => [String(each.id), placeTitle(each)])} />`}
    ${data ? html`<${Scene} footage=${data} camera=${camera.id} moment=${moment} />` : html`<${Loading} refusal=${refusal} />`}
    <div class="player">
      <button type="button" class="primary" onClick=${toggle}>${playing ? "Pause" : "Play"}</button>
      <input type="range" aria-label="Time" aria-valuetext=${clockTime(moment)} min=${Math.floor(review.start)} max=${Math.ceil(review.end)} value=${moment}
        onInput=${(/** @type {{ currentTarget: HTMLInputElement }} */ event) => onMoment(event.currentTarget.valueAsNumber)} />
      <time>${clockTime(moment)}</time>
      <${Choice} label="Speed" bare options=${SPEEDS} value=${speed} onChange=${setSpeed} />
    </div>`;
}

/** Only a true all-clear is green. @param {Happening} happening */
function badgeOf({ kind, level, all_clear }) {
  if (kind !== "change") return html`<${Badge} state="plain">${kind === "acknowledgement" ? "seen" : kind}<//>`;
  if (level !== "ok") return html`<${Badge} state=${level} />`;
  return html`<${Badge} state=${all_clear ? "ok" : "unknown"}>${all_clear ? "all clear" : "ended"}<//>`;
}

/** @param {{ review: Review, moment: number }} props */
function Charts({ review, moment }) {
  const query = {
    place: review.charted,
    from: review.start.toFixed(0),
    to: review.settled ? review.end.toFixed(0) : "now",
  };
  const { data, refusal } = useResource(() => get("history/chart", query), query, {
    everyMs: review.settled ? undefined : 5000,
  });
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  return data.measures.map(
    (figures) => html`<${LongChart} key=${figures.measure} chart=${data} figures=${figures} moment=${moment} />`,
  );
}

/** @param {{ name: string }} props */
export function IncidentPage({ name }) {
  const { data: review, refusal } = useResource(() => get("history/incident", { id: name }), name, { everyMs: 5000 });
  const [chosen, setMoment] = useState(/** @type {number | undefined} */ (undefined));
  if (!review) return html`<${Loading} refusal=${refusal} />`;
  const { place, level, began, ended } = review.incident;
  const moment = chosen ?? began;
  /** @param {Happening} happening */
  const entry = (happening) => html`
    <li>${badgeOf(happening)}<div>${happening.text}
      <small><button type="button" class="link" onClick=${() => setMoment(happening.time)}>${dateTime(happening.time)}</button></small>
    </div></li>`;
  const around = { place: String(review.charted), from: (began - 3600).toFixed(0), to: (review.end + 3600).toFixed(0) };
  return html`
    <${Title} title=${placeTitle(place)} note=${html`<${Badge} state=${level} /> ${dateTime(began)}, ${ended ? `for ${duration(ended - began)}` : "and still standing"}`}>
      <a class="button" href=${link("history", "", around)}>The hours around it</a>
      <a class="button" href=${link("alerts")}>Alert log</a>
    <//>
    ${review.simulated && html`<${Note} kind="warning">This incident is simulated. It did not happen anywhere.<//>`}
    <div class="split even">
      ${review.cameras.length > 0 && html`<${Panel}><${Player} review=${review} moment=${moment} onMoment=${setMoment} /><//>`}
      <div class="stack">
        <${Panel}><${Charts} review=${review} moment=${moment} /><//>
        <${Panel} title="What happened"><ul class="events">${review.happenings.map(entry)}</ul><//>
      </div>
    </div>`;
}
