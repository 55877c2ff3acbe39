// How wrong the live model is on each camera, and what the last retraining found.

import { request } from "./api.js";
import { cameraLink, h, show } from "./dom.js";

const LOW_SHARE = -0.1;
const signed = (value) => `${value > 0 ? "+" : ""}${value.toFixed(1)}`;
const table = (heads, rows) =>
  h("table", {}, h("thead", {}, h("tr", {}, heads.map((head) => h("th", {}, head)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));

function cameraRow([name, { kept, labelled, held_out, scores, frames }]) {
  if (!scores) return [name, kept, labelled, held_out, 0, "not measured", "", "", ""];
  const miss = (frame) => Math.abs(frame.counted - frame.true);
  const worst = frames.reduce((a, b) => (miss(b) > miss(a) ? b : a));
  const low = scores.bias < LOW_SHARE * scores.mean_people - 0.5;
  return [name, kept, labelled, held_out, scores.images, scores.mean_people.toFixed(1), scores.mae.toFixed(1),
    [signed(scores.bias), " ", low && h("span", { class: "badge warning" }, "reads low")],
    h("a", { class: "button", href: cameraLink(worst.id, "label") }, `${worst.counted} for ${worst.true}`)];
}

function lastRun({ last, report }) {
  if (!last) return h("p", { class: "hint" }, "It has never run.");
  const verdict = (passed) => h("span", { class: `badge ${passed ? "ok" : "warning"}` }, passed ? "passed" : "failed");
  return [
    h("p", {}, h("strong", {}, last.result), ` ${last.reason}`, h("small", {}, new Date(last.started * 1000).toLocaleString([], { hourCycle: "h23" }))),
    report && [
      h("h2", {}, `${report.candidate} against ${report.live}`),
      table(["", "frames", "live model", "candidate's", "must be under", ""], report.comparisons.map((row) =>
        [row.subject, row.true.length, ...[row.live_mae, row.candidate_mae, row.allowed_mae].map((mae) => mae.toFixed(2)), verdict(row.passed)])),
      h("p", { class: "hint" }, "Each figure is a mean error, in people. In a model-labelled row it is only the mean difference from the teacher's counts, which is not accuracy."),
      h("img", { class: "plots", src: "api/audit/plots", alt: "Counted against true people, and the mean errors" }),
    ],
  ];
}

export function auditPage() {
  const [note, cameras, retraining] = [h("span", { class: "hint" }), h("section", { class: "panel flush" }), h("div")];
  const element = h("div", {}, h("div", { class: "title" }, h("h1", {}, "Audit"), note),
    h("div", { class: "stack" }, cameras, h("section", { class: "panel" }, h("h2", {}, "Last retraining"), retraining)));

  async function load(first) {
    try {
      const audit = await request("audit");
      show(note, `${audit.model}, on the labelled frames that it never learned from`, audit.pending > 0 && `; ${audit.pending} still to count`);
      show(cameras, table(["camera", "kept", "labelled", "held out", "scored", "mean people", "mean error", "bias", "worst frame"],
        Object.entries(audit.cameras).map(cameraRow)));
      if (first) show(retraining, lastRun(audit));
      if (audit.pending && element.isConnected) setTimeout(load, 500);
    } catch (refusal) {
      show(note, refusal.message);
    }
  }
  load(true);
  return { element };
}
