// Live pictures. All of them share one budget of bytes, so that a wall of cameras does not fill a slow link.

import { useEffect, useState } from "preact/hooks";
import { getPicture } from "./api.js";

const BYTES_PER_MS = 30;
const MIN_PERIOD_MS = 1000;
const TIMEOUT_MS = 5000;
let paidUntil = 0;

/** How long to wait after a picture of this size. @param {number} bytes */
function pauseMs(bytes) {
  paidUntil = Math.max(paidUntil, performance.now()) + bytes / BYTES_PER_MS;
  return Math.max(MIN_PERIOD_MS, paidUntil - performance.now());
}

/**
 * The camera's last counted picture, or nothing if it has none now.
 * @param {string} camera @param {{ heat: boolean, width?: number, paused?: boolean }} options @param {boolean} wanted
 */
export function useLivePicture(camera, { heat, width, paused }, wanted = true) {
  const [picture, setPicture] = useState(/** @type {{ url: string, received: number } | undefined} */ (undefined));
  useEffect(() => {
    if (!wanted) return setPicture(undefined);
    if (paused) return;
    let live = true;
    let timer = setTimeout(async function fetchOnce() {
      const query = { camera, heat, width };
      const blob = document.hidden ? undefined : await getPicture("picture", query, TIMEOUT_MS).catch(() => undefined);
      if (!live) return;
      setPicture(blob && { url: URL.createObjectURL(blob), received: Date.now() });
      timer = setTimeout(fetchOnce, blob ? pauseMs(blob.size) : MIN_PERIOD_MS);
    });
    return () => {
      live = false;
      clearTimeout(timer);
    };
  }, [camera, heat, width, wanted, paused]);
  useEffect(() => () => picture && URL.revokeObjectURL(picture.url), [picture]);
  return picture;
}
