// Times and figures as the console shows them. Times are the site's, wherever the browser is.

/** @type {Intl.DateTimeFormatOptions} */
let clock = { hourCycle: "h23" };

/** Making a format takes far longer than using one. @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();

/** @param {number} seconds @param {Intl.DateTimeFormatOptions} style */
function formatted(seconds, style) {
  const key = JSON.stringify([clock, style]);
  const format = formats.get(key) ?? new Intl.DateTimeFormat([], { ...clock, ...style });
  formats.set(key, format);
  return format.format(seconds * 1000);
}

/** @param {string | undefined} timeZone */
export function setTimeZone(timeZone) {
  if (timeZone === clock.timeZone) return;
  try {
    clock = { hourCycle: "h23", timeZone };
    clockTime(0);
  } catch {
    clock = { hourCycle: "h23" }; // a zone that this browser does not know
  }
}

/** @param {number} seconds @param {"short" | "medium"} timeStyle */
export const clockTime = (seconds, timeStyle = "medium") => formatted(seconds, { timeStyle });

/** @param {number} seconds @param {"short" | "medium"} timeStyle */
export const dateTime = (seconds, timeStyle = "medium") => formatted(seconds, { dateStyle: "medium", timeStyle });

/** As a datetime-local field holds it. @param {number} seconds */
export const fieldTime = (seconds) =>
  new Date(seconds * 1000).toLocaleString("sv", clock).replace(" ", "T").slice(0, 16);

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return `${Math.max(0, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {number} count @param {string} one @param {string} many */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString()} ${count === 1 ? one : many}`;

/** Each measure's unit, and its decimal places. @type {Record<string, [string, number]>} */
const MEASURES = {
  people: ["people", 0],
  density: ["per m²", 1],
  speed: ["m/s", 2],
  flow: ["per m per min", 0],
  counterflow: ["counterflow", 2],
  stalled: ["stalled per m²", 1],
  pressure: ["pressure per s²", 2],
};

/** @param {string} measure */
export const unitOf = (measure) => MEASURES[measure][0];

/** @param {number} value @param {string} measure */
export const amount = (value, measure) => value.toFixed(MEASURES[measure][1]);

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => capitalised(text) + (/[.?]$/.test(text) ? "" : ".");

/** Such as zone-3. @param {string} stem @param {{ name: string }[]} others */
export function freeName(stem, others) {
  let number = others.length + 1;
  while (others.some(({ name }) => name === `${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}
