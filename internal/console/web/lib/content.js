// Shows and downloads a version of a file, and links to the folders above it.

import { blob, url } from "./api.js";
import { empty, h } from "./dom.js";
import { bytes, pretty } from "./format.js";
import { frame } from "./frame.js";

const largestFile = 10e6;
const longestText = 300_000;
const images = new Map(Object.entries({ png: "png", jpg: "jpeg", jpeg: "jpeg", gif: "gif", webp: "webp", avif: "avif", svg: "svg+xml" }));

/** @type {(path: string) => string} */
const extension = (path) => /\.(\w+)$/.exec(path)?.[1].toLowerCase() ?? "";

/** Whether a file is drawn, and so has a source to show as well. @param {string} path */
export const hasSource = (path) => ["html", "htm", "svg"].includes(extension(path));

/**
 * @param {{path: string, version: number, size?: number}} file
 * @param {AbortSignal} signal
 * @param {boolean} [source] shows the text of a file that would be drawn
 */
export async function preview({ path, version, size = 0 }, signal, source = false) {
  const content = size > largestFile ? undefined : await blob("/api/files/content", { path, version }, signal);
  if (!content || content.size > largestFile) return empty("This is too large to show", `Download it to read all ${bytes(content?.size ?? size)}.`);
  if (!content.size) return empty("This version is empty", "It holds no bytes.");
  const kind = source ? "" : extension(path);
  if (images.has(kind)) return h("img", { src: await dataURL(content.slice(0, content.size, `image/${images.get(kind)}`)), alt: path });
  const text = decode(new Uint8Array(await content.arrayBuffer()));
  if (text.includes("\0")) return empty("This is not text", `Download its ${bytes(content.size)} to open it in another program.`);
  if (kind === "html" || kind === "htm") return h("div", { "data-key": `${version} ${path}` }, frame(text, path));
  const shown = text.length > longestText ? `${text.slice(0, longestText)}\n… Download the file to read the rest.` : kind === "json" ? pretty(text) : text;
  return h("pre", { tabindex: 0 }, shown);
}

/** @param {Uint8Array} content */
function decode(content) {
  const mark = (content[0] << 8) | content[1];
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8").decode(content);
}

/**
 * An SVG at a blob: URL would have the console's origin once opened in a tab.
 * @param {Blob} content
 * @returns {Promise<string>}
 */
function dataURL(content) {
  const reader = new FileReader();
  reader.readAsDataURL(content);
  return new Promise((resolve) => (reader.onloadend = () => resolve(String(reader.result))));
}

/** @param {string} path @param {number} version */
export async function download(path, version) {
  const href = URL.createObjectURL(await blob("/api/files/content", { path, version }));
  h("a", { href, download: path.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A heading in which each folder above the path is a link. @param {string} path */
export function crumbs(path) {
  const names = ["Files", ...path.split("/").filter(Boolean)];
  return h("h1", {}, names.map((name, i) => {
    if (i === names.length - 1) return name;
    return [h("a", { href: url("#/files", { dir: names.slice(1, i + 1).join("/") }) }, name), h("span", { class: "muted" }, " / ")];
  }));
}
