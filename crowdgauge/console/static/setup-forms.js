// The forms beside the picture on the set-up page. They edit the settings in place.

import { button, field, h } from "./dom.js";

const LEVELS = ["warning", "critical"];
const KINDS = ["walkway", "stairs", "queue"];

export const numberInput = (value, onchange, attributes = {}) =>
  h("input", { type: "number", step: "any", value, onchange: (event) => onchange(event.target.value), ...attributes });

const choice = (options, chosen, onchange, name) =>
  h("select", { "aria-label": name, onchange: (event) => onchange(event.target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

function limitRow(owner, level) {
  const limit = owner.alerts?.[level] ?? {};
  let measure = limit.density ? "density" : "people";
  let amount = limit[measure] ?? "";

  function store() {
    if (measure in limit === false) delete limit.clear, delete limit.schedule; // they were in the other unit
    delete limit[measure === "people" ? "density" : "people"];
    limit[measure] = amount;
    owner.alerts = { ...owner.alerts, [level]: amount === "" ? null : limit };
  }
  const optional = (key, placeholder) => h("input", {
    value: limit[key], placeholder, "aria-label": `${level} ${key}`,
    onchange: ({ target }) => (target.value ? (limit[key] = target.value) : delete limit[key]),
  });
  return h("div", { class: "limit-row" },
    h("span", { class: `badge ${level}` }, level),
    numberInput(amount, (value) => ((amount = value), store()), { min: 0, placeholder: "none", "aria-label": `${level} limit` }),
    choice([["people", "people"], ["density", "per m²"]], measure, (value) => ((measure = value), store()), `${level} unit`),
    optional("hold", "5s"), optional("clear", "80%"));
}

export const limitsForm = (owner) => [
  h("div", { class: "limit-row hint" }, ["", "Limit", "", "Held for", "Clears at"].map((text) => h("small", {}, text))),
  LEVELS.map((level) => limitRow(owner, level)),
];

export const zoneForm = (name, zone, remove) =>
  h("fieldset", { "aria-label": name },
    h("div", { class: "title" },
      h("strong", {}, name), h("span", { class: "hint" }, zone.floor ? "on the floor" : "in the picture"),
      choice(KINDS.map((kind) => [kind, kind]), zone.kind, (kind) => (zone.kind = kind), "kind"),
      button("Remove", remove)),
    limitsForm(zone));

export function pointsForm(calibration, changed) {
  const coordinate = (point, axis, index) =>
    numberInput(point.floor[axis], (value) => ((point.floor[axis] = value), changed()), { "aria-label": `point ${index + 1} ${"xy"[axis]}` });
  return [
    field("Camera height, m", numberInput(calibration.height, (value) => ((calibration.height = value), changed()))),
    h("details", {}, h("summary", {}, "Floor positions of the points, m"),
      calibration.points.map((point, index) => h("div", { class: "actions" }, `${index + 1}`, coordinate(point, 0, index), coordinate(point, 1, index)))),
  ];
}
