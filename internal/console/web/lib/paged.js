// Shows a list that the API gives a page at a time.

import { get } from "./api.js";
import { action, fill, h } from "./dom.js";

/**
 * Nothing is fetched until refresh is called. It fetches as many pages as are on
 * show, and draws only if they changed, so focus and selection last.
 * @template T
 * @param {string} path
 * @param {import("./api.js").Query} query
 * @param {(items: T[], page: any) => import("./dom.js").Child} draw gets every item so far, and the last page
 * @param {AbortSignal} signal
 */
export function paged(path, query, draw, signal) {
  const body = h("div", { class: "stack" });
  const more = action("Show more", () => (wanted++, refresh()), "more");
  more.hidden = true;
  let wanted = 1;
  let latest = 0;
  let shown = "";

  async function refresh() {
    const turn = ++latest;
    /** @type {T[]} */
    const items = [];
    let page;
    for (let pages = 0; pages < wanted && (!page || page.next); ) {
      page = await get(path, { ...query, after: page?.next }, signal);
      items.push(...page.items);
      if (page.items.length) pages++;
    }
    if (turn !== latest) return;
    more.hidden = !page.next;
    const now = JSON.stringify([items, page]);
    if (now !== shown) fill(body, draw(items, page));
    shown = now;
  }

  return { element: h("div", { class: "stack" }, body, more), refresh };
}
