// The workers that are alive, in a row above the circuit.

import { badge, fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { onStatus } from "../lib/status.js";

/** @param {AbortSignal} signal */
export function workers(signal) {
  const row = h("div", { class: "workers row small", role: "group", "aria-label": "Workers", hidden: true });
  onStatus(({ workers = [] }) => void (fill(row, h("span", { class: "muted" }, "Workers"), workers.map(chip)).hidden = !workers.length), signal);
  return row;
}

/** @param {import("../lib/types.js").Worker} worker */
function chip({ name, label, slots, running, done, refuses }) {
  const text = `${label} · ${name} · ${running} of ${slots} busy · ${count(done)} done`;
  return refuses ? badge(`${text} · refuses ${refuses.join(", ")}`, "warn") : badge(text);
}
