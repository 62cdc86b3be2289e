// Slides the slots of each layer across it, so that edges run as straight as they can.

/** @typedef {import("./layers.js").Slot} Slot */

/**
 * Sets each slot's `at` to its middle, in pixels, and returns the breadth of the whole.
 * @param {Slot[][]} layers
 * @param {import("./layers.js").Route[]} routes
 * @param {number} breadth of a node
 */
export function align(layers, routes, breadth) {
  /** @type {(a: Slot, b: Slot) => number} */
  const apart = (a, b) => (a.id && b.id ? breadth + 28 : a.id || b.id ? breadth / 2 + 24 : 12);
  for (const layer of layers) settle(layer, () => 0, apart);
  for (let sweep = 0; sweep < 25; sweep++) {
    const [near, far] = sweep % 2 ? /** @type {const} */ (["after", "before"]) : /** @type {const} */ (["before", "after"]);
    /** @param {Slot} slot */
    const wish = (slot) => (slot.beside ? slot.beside.at + apart(slot, slot.beside) : (median(slot[near]) ?? median(slot[far]) ?? slot.at));
    for (const layer of sweep % 2 ? layers.toReversed() : layers) settle(layer, wish, apart);
  }
  // One of several readers cannot be in line with its writer, so it goes amid its own readers.
  /** @param {Slot} slot */
  const amid = (slot) => (slot.id && slot.before.length === 1 && slot.before[0].after.length > 2 ? median(slot.after) : undefined);
  for (const layer of layers.toReversed()) settle(layer, (slot) => amid(slot) ?? slot.at, apart);
  for (const { lane } of routes) straighten(lane, layers, apart);

  const all = layers.flat();
  const sides = all.flatMap((slot) => (slot.id ? [slot.at - breadth / 2, slot.at + breadth / 2] : [slot.at]));
  const top = Math.min(...sides);
  for (const slot of all) slot.at = Math.round(slot.at - top);
  return Math.max(...sides) - top;
}

/** @param {Slot[]} slots */
function median(slots) {
  const at = slots.map((slot) => slot.at).sort((a, b) => a - b);
  return at.length ? (at[(at.length - 1) >> 1] + at[at.length >> 1]) / 2 : undefined;
}

/**
 * Gives each slot its wish. Slots that would collide move as one block, to where
 * the weightiest of them want it, so a main line stays straight.
 * @param {Slot[]} layer
 * @param {(slot: Slot) => number} wish
 * @param {(a: Slot, b: Slot) => number} apart
 */
function settle(layer, wish, apart) {
  /** @type {{sum: number, weight: number, members: {slot: Slot, offset: number}[]}[]} */
  const blocks = [];
  let offset = 0;
  layer.forEach((slot, i) => {
    if (i) offset += apart(layer[i - 1], slot);
    const weight = !slot.id ? 1 : slot.before.length && slot.after.length ? 1e6 : 1e3;
    const block = { sum: (wish(slot) - offset) * weight, weight, members: [{ slot, offset }] };
    for (let last; (last = blocks.at(-1)) && last.sum / last.weight > block.sum / block.weight; blocks.pop()) {
      block.sum += last.sum;
      block.weight += last.weight;
      block.members.unshift(...last.members);
    }
    blocks.push(block);
  });
  for (const { sum, weight, members } of blocks) for (const member of members) member.slot.at = sum / weight + member.offset;
}

/**
 * Makes a lane one straight line, if every layer has room for that.
 * @param {Slot[]} lane
 * @param {Slot[][]} layers
 * @param {(a: Slot, b: Slot) => number} apart
 */
function straighten(lane, layers, apart) {
  let [low, high] = [-Infinity, Infinity];
  for (const slot of lane) {
    const layer = layers[slot.layer];
    const [above, below] = [layer[layer.indexOf(slot) - 1], layer[layer.indexOf(slot) + 1]];
    if (above) low = Math.max(low, above.at + apart(above, slot));
    if (below) high = Math.min(high, below.at - apart(slot, below));
  }
  const at = Math.min(Math.max(median(lane) ?? 0, low), high);
  if (low <= high + 1) for (const slot of lane) slot.at = at;
}
