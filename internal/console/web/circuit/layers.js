// Puts one connected piece of a graph into layers, in an order with few crossings.

/** @typedef {import("../lib/types.js").Edge} Edge */

/**
 * A place in a layer: a node, or with no id, a gap that an edge runs through.
 * @typedef {object} Slot
 * @property {string} [id]
 * @property {number} layer
 * @property {number} at how far across the layer it is
 * @property {Slot[]} before its neighbours in the layer before
 * @property {Slot[]} after
 * @property {Slot} [beside] the node that a return edge turns round
 */

/** @typedef {{edge: Edge, back: boolean, from: Slot, to: Slot, lane: Slot[]}} Route */

/** @type {(ids: string[], edges: Edge[]) => {layers: Slot[][], routes: Route[]}} */
export function arrange(ids, edges) {
  const { sorted, returns } = breakCycles(ids, edges);
  const rank = ranks(sorted, edges.filter((e) => !returns.has(e)));
  /** @type {Slot[][]} */
  const layers = Array.from({ length: Math.max(...rank.values()) + 1 }, () => []);
  /** @type {(layer: number, id?: string) => Slot} */
  function add(layer, id) {
    const slot = { id, layer, at: 0, before: [], after: [] };
    layers[layer].push(slot);
    return slot;
  }
  const slots = new Map(ids.map((id) => [id, add(rank.get(id) ?? 0, id)]));
  const routes = edges.map((edge) => {
    const [from, to] = [edge.from, edge.to].map((id) => /** @type {Slot} */ (slots.get(id)));
    const back = returns.has(edge);
    if (back && from.layer === to.layer + 1) return { edge, back, from, to, lane: [] };
    const [first, last] = back ? [to.layer, from.layer] : [from.layer + 1, to.layer - 1];
    const lane = Array.from({ length: last - first + 1 }, (_, i) => add(first + i));
    if (back) [lane[0].beside, lane[lane.length - 1].beside] = [to, from];
    (back ? lane : [from, ...lane, to]).reduce((a, b) => (a.after.push(b), b.before.push(a), b));
    return { edge, back, from, to, lane };
  });
  // The sorting keeps ties as they began, so it is tried with the lanes on either side.
  const lanesFirst = layers.map((layer) => layer.toSorted((a, b) => +!!a.id - +!!b.id));
  const [below, above] = [untangle(layers), untangle(lanesFirst)];
  return { layers: (above.fewest < below.fewest ? above : below).best, routes };
}

/** Walks from where files come in. An edge to a node on the way there is a return. @param {string[]} ids @param {Edge[]} edges */
function breakCycles(ids, edges) {
  /** @type {string[]} */
  const sorted = [];
  const [returns, seen, way] = [new Set(), new Set(), new Set()];
  /** @param {string} id */
  function walk(id) {
    if (seen.has(id)) return;
    seen.add(id);
    way.add(id);
    for (const edge of edges.filter((e) => e.from === id)) {
      if (way.has(edge.to)) returns.add(edge);
      else walk(edge.to);
    }
    way.delete(id);
    sorted.unshift(id);
  }
  // The first node of a topology is most often its way in, even if a cycle leads back to it.
  const fed = new Set(edges.map((e) => e.to));
  for (const id of [ids[0], ...ids.filter((id) => !fed.has(id)), ...ids]) walk(id);
  return { sorted, returns };
}

/** @param {string[]} sorted @param {Edge[]} forward */
function ranks(sorted, forward) {
  /** @type {Map<string, number>} */
  const rank = new Map();
  /** @type {(id: string) => number[]} */
  const sources = (id) => forward.filter((e) => e.to === id).map((e) => rank.get(e.from) ?? 0);
  for (const id of sorted) rank.set(id, Math.max(-1, ...sources(id)) + 1);
  // A node moves up to its readers if that shortens more edges than it stretches.
  for (const id of sorted.toReversed()) {
    const readers = forward.filter((e) => e.from === id).map((e) => rank.get(e.to) ?? 0);
    if (readers.length > sources(id).length) rank.set(id, Math.min(...readers) - 1);
  }
  return rank;
}

/** Sorts each layer by where its neighbours are, to and fro, and keeps the best order. @param {Slot[][]} layers */
function untangle(layers) {
  for (const layer of layers) layer.forEach((slot, i) => (slot.at = i));
  let best = layers;
  let fewest = Infinity;
  for (let sweep = 0; sweep < 16 && fewest > 0; sweep++) {
    const side = sweep % 2 ? "after" : "before";
    for (const layer of sweep % 2 ? layers.toReversed() : layers) {
      /** @type {(slot: Slot) => number} */
      const key = (slot) => (slot.beside ? key(slot.beside) + 1e-6 : (mean(slot[side].map((s) => s.at)) ?? slot.at) + slot.at * 1e-4);
      const keyed = layer.map((slot) => ({ slot, key: key(slot) }));
      // Of the lanes beside one node, the shortest goes nearest, so they nest.
      keyed.sort((a, b) => a.key - b.key || length(a.slot) - length(b.slot));
      keyed.forEach(({ slot }, i) => ((layer[i] = slot).at = i));
    }
    const count = layers.reduce((sum, layer) => sum + crossings(layer), 0);
    if (count < fewest) [best, fewest] = [layers.map((layer) => [...layer]), count];
  }
  return { best, fewest };
}

/** @param {Slot} end of a return edge's lane */
function length(end) {
  const side = end.after.length ? "after" : "before";
  let n = 0;
  for (let slot = end; slot && !slot.id; slot = slot[side][0]) n++;
  return n;
}

/** @param {Slot[]} layer */
function crossings(layer) {
  const ends = layer.flatMap((slot) => slot.after.map((s) => s.at).sort((a, b) => a - b));
  let count = 0;
  for (let i = 0; i < ends.length; i++) for (let j = 0; j < i; j++) if (ends[j] > ends[i]) count++;
  return count;
}

/** @param {number[]} numbers */
const mean = (numbers) => (numbers.length ? numbers.reduce((a, b) => a + b) / numbers.length : undefined);
