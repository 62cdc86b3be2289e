// Puts a run, and what it cost, into words.

import { badge } from "../lib/dom.js";
import { count, duration, plural } from "../lib/format.js";

/** @typedef {import("../lib/types.js").Run} Run */

/** What the root says, if it is an event or a note, and otherwise its path. @param {Run} run */
export function title({ beginning, path }) {
  if (/\.(txt|md)$/i.test(path)) return beginning.trim().split("\n")[0].slice(0, 200) || path;
  // The beginning may be cut short, so it is searched and not parsed.
  for (const key of ["text", "summary", "goal"]) {
    const found = new RegExp(`"${key}":\\s*("(?:[^"\\\\\\n]|\\\\["\\\\/bfnrt]|\\\\u[0-9a-f]{4}){1,200})`, "i").exec(beginning);
    if (found) return String(JSON.parse(found[1].replace(/[\0-\x1f]/g, " ") + '"'));
  }
  return path;
}

/** @param {Run} run */
export const took = (run) => run.ended && duration((Date.parse(run.ended) - Date.parse(run.time)) / 1000);

/** @param {import("../lib/types.js").Meters | null} [meters] */
export function costs(meters) {
  const { tokens, cost, reused, saved_tokens: saved } = meters ?? {};
  return [
    tokens > 0 && badge(plural(tokens, "token"), "model"),
    cost > 0 && badge(`cost ${+(cost / 1e6).toPrecision(2)}`, "model"),
    reused > 0 && badge([reused > 1 ? plural(reused, "cache hit") : "cache hit", saved > 0 && `, saved ${count(saved)} tokens`], "ok"),
  ];
}

/** @param {{untrusted?: string}} version */
export const taint = ({ untrusted }) => untrusted && badge(`untrusted: ${untrusted}`, "warn");
