// Turns a graph into a drawing: where each node is, and the line of each edge.
// It works along the flow and across it, so that a phone can have the flow run down.

import { align } from "./align.js";
import { arrange } from "./layers.js";

/** @typedef {import("../lib/types.js").Edge} Edge */
/** @typedef {import("../lib/types.js").Graph} Graph */
/** @typedef {[along: number, across: number]} Point */
/** @typedef {{length: number, breadth: number, gap: number, down: boolean}} Frame a node's size, and the gap between layers */
/** @typedef {{from?: string, to: string, patterns: string[], back: boolean, d: string}} Line with no `from`, it comes from outside */

export const card = { width: 140, height: 72 };
const margin = 36;

/**
 * @param {Graph} graph
 * @param {number} aspect the width of the room over its height
 * @param {boolean} down
 */
export function layOut(graph, aspect, down) {
  /** @type {Frame} */
  const frame = down ? { length: card.height, breadth: card.width, gap: 40, down } : { length: card.width, breadth: card.height, gap: 40, down };
  const sweepers = findSweepers(graph);
  const drawn = graph.edges.filter((e) => !sweepers.has(e.to));
  const edges = [...new Map(drawn.map((e) => [JSON.stringify([e.from, e.to]), e])).values()];
  const pieces = components(graph.nodes.map((n) => n.id), edges).map((ids) => measure(ids, edges.filter((e) => ids.includes(e.from)), frame));

  /** @type {Map<string, {x: number, y: number}>} */
  const places = new Map();
  /** @type {Line[]} */
  const lines = [];
  const { corners, size } = pack(pieces, down ? Infinity : aspect, frame);
  for (const [piece, [along, across]] of corners) {
    /** @type {(slot: import("./layers.js").Slot) => Point} */
    const start = (slot) => [along + slot.layer * piece.step, across + slot.at];
    for (const slot of piece.layers.flat()) {
      const node = graph.nodes.find((n) => n.id === slot.id);
      if (!node) continue;
      const [a, b] = start(slot);
      places.set(node.id, down ? { x: b - frame.breadth / 2, y: a } : { x: a, y: b - frame.breadth / 2 });
      if (node.watch?.length && !slot.before.length && !sweepers.has(node.id) && !edges.some((e) => e.from === node.id && e.to === node.id)) {
        lines.push({ to: node.id, patterns: node.watch, back: false, d: `M${xy([a - 26, b], frame)} L${xy([a, b], frame)}` });
      }
    }
    for (const { edge: { from, to }, back, ...route } of piece.routes) {
      const patterns = drawn.filter((e) => e.from === from && e.to === to).map((e) => e.pattern);
      const d = (back ? returnLine : forwardLine)(start(route.from), route.lane.map(start), start(route.to), frame);
      lines.push({ from, to, patterns, back, d });
    }
  }
  return { places, lines, sweepers, width: size[down ? 1 : 0], height: size[down ? 0 : 1] };
}

/** Finds the nodes that watch so much that their edges would hide the rest, and counts their sources. @param {Graph} graph */
function findSweepers({ nodes, edges }) {
  /** @type {Map<string, number>} */
  const sweepers = new Map();
  for (const { id, type, watch } of nodes) {
    const sources = new Set(edges.filter((e) => e.to === id).map((e) => e.from)).size;
    const sweeps = type === "terminal" || watch?.some((pattern) => /^(\*|errors\/|notices\/)/.test(pattern));
    if (sources >= (sweeps ? 3 : Math.max(10, nodes.length * 0.6))) sweepers.set(id, sources);
  }
  return sweepers;
}

/** The connected pieces, largest first, each in the topology's order. @param {string[]} ids @param {Edge[]} edges */
function components(ids, edges) {
  const piece = new Map(ids.map((id) => [id, id]));
  for (const edge of edges) {
    const [kept, merged] = [piece.get(edge.from), piece.get(edge.to)];
    for (const id of ids) if (kept && piece.get(id) === merged) piece.set(id, kept);
  }
  return [...new Set(piece.values())].map((name) => ids.filter((id) => piece.get(id) === name)).sort((a, b) => b.length - a.length);
}

/** @param {string[]} ids @param {Edge[]} edges @param {Frame} frame */
function measure(ids, edges, frame) {
  const { layers, routes } = arrange(ids, edges);
  const breadth = align(layers, routes, frame.breadth);
  // Edges that fan out widely need a longer run.
  const step = frame.length + frame.gap + Math.round(Math.min(Math.max(breadth - 6 * frame.breadth, 0) / 12, 80));
  return { layers, routes, step, breadth, length: (layers.length - 1) * step + frame.length };
}

/**
 * Stacks the pieces, with small ones side by side.
 * @param {ReturnType<typeof measure>[]} pieces
 * @param {number} aspect
 * @param {Frame} frame
 */
function pack(pieces, aspect, frame) {
  const area = pieces.reduce((sum, p) => sum + (p.length + frame.gap) * (p.breadth + frame.gap), 0);
  const limit = Math.max(Math.sqrt(area * aspect), ...pieces.map((p) => p.length));
  let [along, across, length, breadth] = [0, 0, 0, 0];
  /** @type {[typeof pieces[number], Point][]} */
  const corners = pieces.map((piece) => {
    if (along + piece.length > limit) [along, across] = [0, breadth + (frame.down ? 24 : 48)];
    /** @type {Point} */
    const corner = [margin + along, margin + across];
    [length, breadth] = [Math.max(length, along + piece.length), Math.max(breadth, across + piece.breadth)];
    along += piece.length + frame.gap;
    return [piece, corner];
  });
  return { corners, size: [length + 2 * margin, breadth + 2 * margin] };
}

/** @type {(point: Point, frame: Frame) => string} */
const xy = ([along, across], { down }) => (down ? `${across},${along}` : `${along},${across}`);

/** A curve that leaves and arrives in line with the flow. @type {(from: Point, to: Point, frame: Frame) => string} */
function curve(from, to, frame) {
  const middle = (from[0] + to[0]) / 2;
  return `C${xy([middle, from[1]], frame)} ${xy([middle, to[1]], frame)} ${xy(to, frame)}`;
}

/** Each point is where a slot begins. @typedef {(from: Point, lane: Point[], to: Point, frame: Frame) => string} Drawer */

/** @type {Drawer} */
function forwardLine(from, lane, to, frame) {
  /** @type {Point} */
  let pen = [from[0] + frame.length, from[1]];
  let d = `M${xy(pen, frame)}`;
  for (const point of lane) d += curve(pen, point, frame) + `L${xy((pen = [point[0] + frame.length, point[1]]), frame)}`;
  return d + curve(pen, [to[0] - 7, to[1]], frame) + `L${xy(to, frame)}`;
}

/**
 * It turns round its writer, runs back along its lane, and turns into its reader.
 * With no lane, it runs beside the edge that it answers.
 * @type {Drawer}
 */
function returnLine(from, lane, to, frame) {
  const [reach, aside] = [26, 18];
  if (!lane.length) {
    /** @type {Point[]} */
    const [start, near, tip] = [[from[0], from[1] + aside], [to[0] + frame.length + 7, to[1] + aside], [to[0] + frame.length, to[1] + aside]];
    return `M${xy(start, frame)}${curve(start, near, frame)}L${xy(tip, frame)}`;
  }
  const end = from[0] + frame.length;
  /** @type {Point} */
  let pen = [end, lane[lane.length - 1][1]];
  /** @type {(...points: Point[]) => string} */
  const list = (...points) => points.map((point) => xy(point, frame)).join(" ");
  let d = `M${list([end, from[1] + aside])}C${list([end + reach, from[1] + aside], [end + reach, pen[1]], pen)}`;
  for (const point of lane.toReversed()) d += curve(pen, [point[0] + frame.length, point[1]], frame) + `L${list((pen = point))}`;
  const entry = to[1] + aside;
  return d + `C${list([to[0] - reach, pen[1]], [to[0] - reach - 4, entry], [to[0] - 7, entry])}L${list([to[0], entry])}`;
}
