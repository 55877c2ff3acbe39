// Line icons on a grid of 24.

import { html } from "../lib/html.js";

const PATHS = {
  bell: "M6 17v-6a6 6 0 0 1 12 0v6l2 2H4zM10 22h4",
  sound: "M4 9v6h4l5 4V5L8 9zM16.5 9a4 4 0 0 1 0 6M19 6a8 8 0 0 1 0 12",
  silent: "M4 9v6h4l5 4V5L8 9zM17 9.5l5 5M22 9.5l-5 5",
  check: "M5 12.5l4.5 4.5L19 7.5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  blind: "M3 7h12v10H3zM15 11l6-3v8l-6-3M2 3l18 18",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {{ name: IconName }} props */
export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;

/** @param {{ icon: IconName, label: string, onClick: () => void, disabled?: boolean }} props */
export const IconButton = ({ icon, label, ...more }) =>
  html`<button type="button" class="square" aria-label=${label} title=${label} ...${more}><${Icon} name=${icon} /></button>`;
