// A stored density map, drawn over the outline of the empty scene or over a still.

import { useEffect, useRef, useState } from "preact/hooks";
import { apiUrl } from "../../lib/api.js";
import { html } from "../../lib/html.js";

/** @import { CameraFootage } from "../../lib/api-types.d.ts" */

const HOTTEST = 1.2; // people in one cell; fixed, so that a colour means the same in every incident
const [COOLEST_HUE, HUE_RANGE] = [290, 125];
const MAP_LASTS_S = 12;
const STILL_LASTS_S = 20;

/** @param {string} base64 */
const pngUrl = (base64) => `data:image/png;base64,${base64}`;

/** The colour of each grey, as four bytes. @param {number} greyOfOnePerson */
function palette(greyOfOnePerson) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(256, 1).getContext("2d"));
  for (let grey = 0; grey < 256; grey++) {
    const heat = Math.min(grey / greyOfOnePerson / Math.sqrt(HOTTEST), 1);
    context.fillStyle = `hsl(${COOLEST_HUE + HUE_RANGE * heat} 100% ${35 + 35 * heat}% / ${Math.min(2.5 * heat, 0.85)})`;
    context.fillRect(grey, 0, 1, 1);
  }
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

/** @param {HTMLCanvasElement} canvas @param {HTMLImageElement} map @param {Uint32Array} colours */
function paint(canvas, map, colours) {
  [canvas.width, canvas.height] = [map.width, map.height];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.drawImage(map, 0, 0);
  const picture = context.getImageData(0, 0, map.width, map.height);
  const pixels = new Uint32Array(picture.data.buffer);
  pixels.set(pixels.map((_, index) => colours[picture.data[4 * index]]));
  context.putImageData(picture, 0, 0);
}

/** @param {number[]} times @param {number} moment @param {number} lastsS @returns {number} -1 if none is that fresh */
function latestAt(times, moment, lastsS) {
  const index = times.findLastIndex((time) => time <= moment);
  return moment - times[index] <= lastsS ? index : -1;
}

/** @param {{ footage: CameraFootage, camera: number, moment: number }} props */
export function Scene({ footage, camera, moment }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const [colours] = useState(() => palette(footage.grey_of_one_person));
  const [aspect, setAspect] = useState(16 / 9);
  const map = footage.maps[latestAt(footage.times, moment, MAP_LASTS_S + footage.step)];
  const still = footage.stills[latestAt(footage.stills, moment, STILL_LASTS_S)];
  useEffect(() => {
    if (!map) return;
    const image = Object.assign(new Image(), { src: pngUrl(map) });
    image.onload = () => {
      if (canvas.current) paint(canvas.current, image, colours);
      setAspect(image.width / image.height);
    };
    return () => {
      image.onload = null;
    };
  }, [map]);
  return html`
    <div class="scene" style=${{ "--aspect": aspect }} role="img" aria-label="Where people stood">
      ${footage.outline && html`<img class="outline" alt="" src=${pngUrl(footage.outline)} />`}
      ${still && html`<img alt="" src=${apiUrl("history/still", { camera, at: still })} />`}
      <canvas ref=${canvas} hidden=${!map}></canvas>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none">${footage.zones.map((corners) => html`<polygon points=${corners.join(" ")} />`)}</svg>
      ${!map && html`<p>No density map was kept of this moment.</p>`}
    </div>`;
}
