// Draws a graph: a card for each node, over the lines of its edges.

import { badge, fill, h, set, svg } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { card, layOut } from "./layout.js";

/** @typedef {import("../lib/types.js").NodeStatus} NodeStatus */
/** @typedef {ReturnType<typeof draw>} Drawing */

/** A state has a shape and a word as well as a colour. */
const marks = { IDLE: "○", READY: "◔", RUNNING: "●", WAITING: "◷", ERROR: "▲", TERMINATED: "■" };

/**
 * @param {HTMLElement} world
 * @param {import("../lib/types.js").Graph} graph
 * @param {number} aspect
 * @param {boolean} down
 */
export function draw(world, graph, aspect, down) {
  const { places, lines, sweepers, width, height } = layOut(graph, aspect, down);
  const wires = lines.map((line) => {
    const attributes = { class: `wire ${line.back ? "back" : ""}`, d: line.d, "data-from": line.from, "data-to": line.to };
    return { ...line, element: svg("path", attributes, svg("title", {}, line.patterns.join("\n"))) };
  });
  // Tab follows the flow, as the places do.
  const cards = new Map([...places].map(([id, { x, y }]) => {
    const node = /** @type {import("../lib/types.js").GraphNode} */ (graph.nodes.find((n) => n.id === id));
    const live = h("span", { class: "live" });
    const element = h("button", { class: `node ${node.uses_model ? "thinks" : ""} ${sweepers.has(id) ? "sweeper" : ""}`, "data-node": id, title: id },
      h("strong", { class: id.length > 11 && "long" }, id),
      h("span", { class: "type" }, node.uses_model && "✦ ", node.type, sweepers.has(id) && ` ← ${sweepers.get(id)}`),
      live);
    Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${card.width}px`, height: `${card.height}px` });
    return [id, { node, element, live, shown: "" }];
  }));
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0,0 8,4 0,8z" }));
  fill(world, svg("svg", { width, height, "aria-hidden": "true" }, arrow, wires.map((w) => w.element)), [...cards.values()].map((c) => c.element));
  Object.assign(world.style, { width: `${width}px`, height: `${height}px` });

  /** @param {NodeStatus[]} nodes */
  function update(nodes) {
    for (const status of nodes) {
      const drawn = cards.get(status.id);
      if (!drawn || drawn.shown === JSON.stringify(status)) continue;
      drawn.shown = JSON.stringify(status);
      set(drawn.element, { "data-state": status.state }).classList.toggle("blocked", status.blocked > 0);
      fill(drawn.live, figures(status));
    }
  }

  /** Brings out a node and its neighbours. @param {string} [id] */
  function select(id) {
    const near = new Set(graph.edges.filter((e) => e.from === id || e.to === id).flatMap((e) => [e.from, e.to]));
    for (const [other, { element }] of cards) {
      set(element, { "aria-pressed": String(other === id) }).classList.toggle("dim", !!id && other !== id && !near.has(other));
    }
    for (const wire of wires) wire.element.classList.toggle("dim", !!id && wire.from !== id && wire.to !== id);
  }

  return { world, cards, wires, update, select };
}

/** @param {NodeStatus} status */
function figures({ state, pending, blocked, failed, done, tokens }) {
  const queued = pending - (state === "RUNNING" ? 1 : 0);
  return [
    h("span", { class: "state" }, h("i", { "aria-hidden": "true" }, marks[state]), h("span", {}, state === "TERMINATED" ? "stopped" : state.toLowerCase())),
    h("span", { class: "tally" }, tokens ? `${count(tokens)} tok` : done > 0 && `${count(done)} done`),
    h("span", { class: "flags" }, queued > 0 && badge(`${count(queued)} queued`, blocked ? "warn" : state === "WAITING" ? "" : "info"), failed > 0 && badge(`${count(failed)} failed`, "bad")),
  ];
}
