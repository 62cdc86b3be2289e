// Puts numbers, times and states into words, and makes the links that views share.

import { url } from "./api.js";
import { badge, h } from "./dom.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** 1234 is 1.2K. @param {number} n */
export const count = (n) => compact.format(n);

/** @type {(n: number, noun: string) => string} */
export const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(Math.floor(Math.log10(n || 1) / 3), 3);
  return `${+(n / 1000 ** power).toFixed(1)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1) return `${Math.max(Math.round(seconds * 1000), 1)} ms`;
  if (seconds < 90) return `${+seconds.toFixed(1)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return `${+(seconds / 3600).toFixed(1)} h`;
}

/** The time of day, with the date unless it is today. @param {string} time */
export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? "" : date.toLocaleDateString("en-GB", { day: "numeric", month: "short" }) + " ";
  return h("time", { datetime: time, title: date.toString() }, day + date.toLocaleTimeString("en-GB"));
}

/** Indents JSON, and leaves other text alone. @param {string} text */
export function pretty(text) {
  try {
    // A number keeps its digits: an id may be too long for a float.
    const { rawJSON } = /** @type {{rawJSON?: (source: string) => unknown}} */ (/** @type {unknown} */ (JSON));
    /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
    const exact = (_, value, context) => (typeof value === "number" && context && rawJSON ? rawJSON(context.source) : value);
    return JSON.stringify(JSON.parse(text, exact), null, 2);
  } catch {
    return text;
  }
}

/** @type {Record<string, import("./dom.js").Tone>} */
const tones = { done: "ok", running: "info", ready: "info", queued: "info", waiting: "warn", resting: "warn", behind: "warn", backoff: "bad", error: "bad", failed: "bad" };

/** The badge for the state of a run, a delivery or a node. @param {string} state */
export const stateBadge = (state) => badge(state.toLowerCase(), tones[state.toLowerCase()]);

/** @type {(path: string, version?: number) => HTMLElement} */
export const fileLink = (path, version) => h("a", { class: "mono", href: url("#/file", { path, version }) }, path);

/** @type {(id: number, text?: string) => HTMLElement} */
export const runLink = (id, text = `run ${id}`) => h("a", { href: `#/runs/${id}` }, text);

/** @type {(node: string) => HTMLElement} */
export const nodeLink = (node) => h("a", { href: url("#/circuit", { node }) }, node);
