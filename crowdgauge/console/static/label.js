// Labelling kept frames, the most useful first. Nothing is a label until it is confirmed.

import { request } from "./api.js";
import { button, h, show } from "./dom.js";
import { marker } from "./marker.js";

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const KEYS = [
  ["Click, Space", "add or remove a head; with Shift, always add"],
  ["Arrows", "move the cursor; with Shift, faster"],
  ["Wheel, + and −", "zoom; drag to pan"],
  ["Z, Y", "undo, redo"],
  ["H", "hide or show the marks"],
  ["C", "clear all marks"],
  ["Enter", "confirm, and go on"],
  ["S, B", "skip; go back to the last one confirmed"],
];

export function labelPage(asked) {
  const [stage, about, tally, progress] = [h("div", { class: "framed" }), h("p"), h("strong", { id: "heads" }), h("span", { class: "hint" })];
  const error = h("p", { class: "error", role: "alert" });
  const confirmed = [];
  let [frame, skipped, busy] = [null, 0, false];

  const once = (action) => async () => {
    if (busy) return;
    [busy, error.textContent] = [true, ""];
    await action().catch((refusal) => (error.textContent = refusal.message));
    busy = false;
  };

  async function open(wanted) {
    URL.revokeObjectURL(frame?.url);
    frame = null;
    [stage, about, tally].forEach((each) => show(each));
    const queue = await request("frames/next", { skipped });
    show(progress, `${queue.labelled} labelled, ${queue.unlabelled} waiting`);
    const id = wanted || queue.id;
    if (!id) {
      const why = queue.harvest ? queue.problem ?? "More are kept as the cameras see new things." : "Set retraining.harvest in the config to keep some.";
      return show(stage, h("p", { class: "panel" }, `No more frames to label. ${why}`));
    }
    const [found, picture] = await Promise.all([request("frames/heads", { id }), request("frames/picture", { id })]);
    const count = (heads) => show(tally, `${heads.length} heads`);
    const url = URL.createObjectURL(picture);
    frame = { id, url, ...marker(url, found.size, found.heads, count) };
    count(found.heads);
    show(stage, frame.element);
    show(about, found.camera, h("small", {}, new Date(found.time * 1000).toLocaleString([], { hourCycle: "h23" })),
      h("small", {}, found.confirmed ? "These marks were confirmed before." : "These marks are the model's guess."));
  }

  const confirmHeads = once(async () => {
    if (!frame) return;
    await request("frames/heads", { id: frame.id }, { heads: frame.heads() });
    confirmed.push(frame.id);
    await open();
  });
  const skip = once(() => ((skipped = frame ? skipped + 1 : 0), open()));
  const back = once(async () => confirmed.length && open(confirmed.pop()));
  const remove = once(async () => {
    if (!frame || !confirm("Delete this frame, and its label, for good?")) return;
    await request("frames/delete", { id: frame.id }, {});
    await open();
  });

  function key(event) {
    const name = event.key.toLowerCase();
    if (event.altKey || ((event.ctrlKey || event.metaKey) && !["z", "y"].includes(name))) return;
    if (event.target.closest("a, button") && ["enter", " "].includes(name)) return;
    const step = () => frame?.moveCursor(ARROWS[name].map((sign) => sign * (event.shiftKey ? 40 : 5)));
    const action = name in ARROWS ? step : {
      enter: () => event.repeat || confirmHeads(), // a held key must not confirm frames that nobody looked at
      s: skip, b: back, z: event.shiftKey ? frame?.redo : frame?.undo, y: frame?.redo, c: frame?.clear, h: frame?.hide,
      " ": () => frame?.toggleAtCursor(event.shiftKey),
      "+": () => frame?.zoomBy(1.5), "=": () => frame?.zoomBy(1.5), "-": () => frame?.zoomBy(1 / 1.5),
    }[name];
    if (!action) return;
    event.preventDefault();
    action();
  }

  const act = (label, action, kind) => button(label, (event) => (event.target.blur(), action()), kind);
  const element = h("div", {},
    h("div", { class: "title" }, h("h1", {}, "Label"), progress),
    h("div", { class: "labelling" }, stage,
      h("section", { class: "panel" }, tally, about,
        h("p", { class: "hint" }, "Mark the middle of every head, hidden ones too if the person shows. Leave out posters and reflections."),
        h("div", { class: "actions" }, act("Confirm", confirmHeads, "primary"), act("Undo", () => frame?.undo()), act("Skip", skip), act("Delete", remove)),
        error,
        h("table", { class: "hint" }, h("tbody", {}, KEYS.map(([keys, does]) => h("tr", {}, h("th", {}, keys), h("td", {}, does))))))));
  document.activeElement.blur(); // or Enter would follow the link that led here
  once(() => open(asked))();
  return { element, key };
}
