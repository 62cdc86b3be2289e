// Shows files moving along the edges. A circuit crosses in milliseconds, so each
// file sets off only when the one that caused it has been seen to arrive.

import { h } from "../lib/dom.js";

const crossing = 420;
const longestLag = 4000;
const mostInFlight = 40;

/**
 * @param {import("./drawing.js").Drawing} drawing
 * @returns {(hop: import("../lib/types.js").Events["hop"]) => void}
 */
export function traffic({ world, cards, wires }) {
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const routes = wires.map((wire) => ({
    ...wire, writes: matcher(wire.patterns), reads: matcher(cards.get(wire.to)?.node.watch ?? []), leaves: -Infinity,
  }));
  /** When each file is seen to arrive. @type {Map<string, number>} */
  const arrivals = new Map();
  let inFlight = 0;

  /** @param {typeof routes[number]} route @param {number} leaves */
  function send(route, leaves) {
    route.element.classList.add("carried");
    if (Math.abs(leaves - route.leaves) < crossing / 4 || inFlight >= mostInFlight || calm.matches) return;
    route.leaves = leaves;
    const file = world.appendChild(h("span", { class: "packet", "aria-hidden": "true" }));
    file.style.offsetPath = `path("${route.d}")`;
    inFlight++;
    const timing = { delay: leaves - performance.now(), duration: crossing, easing: "ease-in-out" };
    file.animate({ offsetDistance: ["0%", "100%"], opacity: [1, 1] }, timing).onfinish = () => (file.remove(), inFlight--);
    route.element.animate({ strokeWidth: [3.5, 1.75] }, { ...timing, duration: 3 * crossing });
  }

  return (hop) => {
    const now = performance.now();
    let begins = Math.max(arrivals.get(hop.in) ?? 0, now);
    if (begins > now + longestLag) begins = now;
    const inlet = routes.find((r) => !r.from && r.to === hop.node);
    if (inlet && !arrivals.has(hop.in)) {
      send(inlet, begins);
      begins += crossing;
    }
    for (const path of hop.out ?? []) {
      for (const route of routes) if (route.from === hop.node && route.writes(path) && route.reads(path)) send(route, begins);
      arrivals.set(path, begins + crossing);
    }
    for (const path of arrivals.keys()) {
      if (arrivals.size <= 500) break;
      arrivals.delete(path);
    }
  };
}

/**
 * Says if a path may match any of some patterns. It errs towards yes, which costs
 * only a dot on the wrong edge: it looks no further than the first wildcard.
 * @param {string[]} patterns
 * @returns {(path: string) => boolean}
 */
function matcher(patterns) {
  const prefixes = patterns.map((pattern) => pattern.split(/[*?[{\\]/)[0]);
  return (path) => prefixes.some((prefix) => path.startsWith(prefix));
}
