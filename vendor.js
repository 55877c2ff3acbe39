// Copies the libraries' released files, unchanged, into the console. With --check, it only compares them.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const FOLDER = "crowdgauge/console/static/vendor";
const FILES = {
  "preact.js": "preact/dist/preact.mjs",
  "preact-hooks.js": "preact/hooks/dist/hooks.mjs",
  "preact.LICENSE": "preact/LICENSE",
  "htm.js": "htm/dist/htm.module.js",
  "htm.LICENSE": "htm/LICENSE",
  "uplot.js": "uplot/dist/uPlot.esm.js",
  "uplot.css": "uplot/dist/uPlot.min.css",
  "uplot.LICENSE": "uplot/LICENSE",
  "inter.woff2": "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2",
  "inter.LICENSE": "@fontsource-variable/inter/LICENSE",
};

mkdirSync(FOLDER, { recursive: true });
for (const [name, source] of Object.entries(FILES)) {
  const released = readFileSync(`node_modules/${source}`);
  if (!process.argv.includes("--check")) writeFileSync(`${FOLDER}/${name}`, released);
  else if (!released.equals(readFileSync(`${FOLDER}/${name}`))) throw new Error(`${name} differs; run: npm run vendor`);
}
