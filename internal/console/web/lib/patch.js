// Redraws a part of the page in place, so that focus, scroll and open details last.

import { h } from "./dom.js";
import { paged } from "./paged.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Like fill, but keeps each element that is still wanted. A kept element keeps its
 * first listeners, so whatever they act on must be in its data-key, or an ancestor's.
 * @param {Element} element
 * @param {...Child} children
 */
export function patch(element, ...children) {
  patchChildren(element, h("div", {}, children));
}

/** @type {(node: Node) => string} */
const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;

/** @param {Element} old @param {Element} next */
function patchChildren(old, next) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of old.childNodes) spare.set(identity(node), [...(spare.get(identity(node)) ?? []), node]);
  const wanted = [...next.childNodes].map((node) => {
    const kept = spare.get(identity(node))?.shift();
    if (kept && !kept.isEqualNode(node)) patchNode(kept, node);
    return kept ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let at = old.firstChild;
  for (const node of wanted) {
    if (node === at) at = node.nextSibling;
    else old.insertBefore(node, at);
  }
}

/** The attributes that the reader changes, and no redraw. */
const readers = new Set(["open", "disabled"]);

/** @param {Node} old @param {Node} next */
function patchNode(old, next) {
  if (!(old instanceof Element && next instanceof Element)) return void (old.nodeValue = next.nodeValue);
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (readers.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, next);
}

/**
 * A paged list that is patched when it changes.
 * @template T
 * @param {string} path
 * @param {import("./api.js").Query} query
 * @param {(items: T[], page: any) => Child} draw
 * @param {AbortSignal} signal
 */
export function liveList(path, query, draw, signal) {
  const body = h("div", { class: "stack" });
  const list = paged(path, query, (/** @type {T[]} */ items, page) => void patch(body, draw(items, page)), signal);
  list.element.firstChild?.replaceWith(body);
  return list;
}
