// Browses a folder, and uploads into it if a node watches it.

import { put, url } from "../lib/api.js";
import { crumbs } from "../lib/content.js";
import { badge, confirm, empty, fill, h, reason, svg, toast } from "../lib/dom.js";
import { bytes, nodeLink, when } from "../lib/format.js";
import { liveList, patch } from "../lib/patch.js";
import { onChange } from "../lib/stream.js";

/** @typedef {import("../lib/types.js").FileInfo} FileInfo */

/** @param {HTMLElement} root @param {import("../lib/types.js").Params} params @param {AbortSignal} signal */
export async function render(root, params, signal) {
  const dir = (params.dir ?? "").split("/").filter(Boolean).map((name) => `${name}/`).join("");
  /** @type {FileInfo[]} */
  let present = [];
  /** @type {HTMLInputElement} */
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: () => upload([...(picker.files ?? [])]) });
  const button = h("button", { class: "primary", hidden: true, onclick: () => picker.click() }, "Upload");
  const hint = h("p", { class: "muted" });
  const list = liveList("/api/files", { dir }, draw, signal);

  /** @param {FileInfo[]} files @param {{watched?: string[] | null}} page */
  function draw(files, { watched }) {
    present = files.filter((file) => !file.deleted);
    button.hidden = hint.hidden = !watched?.length;
    patch(hint, "Drop files here to give them to the circuit. It watches ", watched?.map((pattern, i) => [i > 0 && ", ", h("code", {}, pattern)]), ".");
    if (files.length) return table(files, dir);
    if (watched?.length) return empty("This folder is empty", "Drop a file here, or choose Upload, and the nodes that watch it set to work.");
    return empty("No files here", "A file is listed once the circuit has watched, written or read it. Give a node a ", h("code", {}, "watch"), " pattern in topology.yaml.");
  }

  /** @param {File[]} files */
  async function upload(files) {
    picker.value = "";
    for (const file of files) {
      const path = dir + file.name;
      if (present.some((f) => f.path === path) && !(await confirm(`Replace ${path}?`, "Replace", "Its history keeps what it holds now."))) continue;
      await put("/api/files/content", { path }, file).then(() => toast(`Uploaded ${path}`), (error) => toast(`${file.name}: ${reason(error)}`, "bad"));
    }
    poke();
  }

  /** @param {DragEvent} event */
  function drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault(); // or the browser leaves the console for the file
    root.classList.toggle("dropping", event.type === "dragover" && !button.hidden);
    if (event.type !== "drop") return;
    const folder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    if (button.hidden) toast("No node watches this folder. Open one that is watched, and drop the file there.", "bad");
    else if (folder) toast("A folder cannot be uploaded. Drop the files that are in it.", "bad");
    else upload([...event.dataTransfer.files]);
  }

  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) addEventListener(type, drag, { signal });
  const poke = onChange(list.refresh, signal);
  await list.refresh();
  fill(root, h("header", {}, crumbs(dir), button, picker), hint, list.element);
}

/** @param {FileInfo[]} files @param {string} dir */
function table(files, dir) {
  const head = files.some((file) => file.version) && h("tr", {},
    h("th", {}, "Name"), h("th", { class: "wide-only" }, "Written by"), h("th", { class: "num wide-only" }, "Version"),
    h("th", { class: "num wide-only" }, "Size"), h("th", { class: "num" }, "Changed"));
  return h("div", { class: "card flush" }, h("table", {}, head && h("thead", {}, head), h("tbody", {}, files.map((file) => row(file, file.path.slice(dir.length))))));
}

/** @type {(outline: string) => SVGElement} */
const icon = (outline) => svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: outline }));

/** @param {FileInfo} file @param {string} name */
function row(file, name) {
  const { path, deleted, untrusted } = file;
  if (path.endsWith("/")) {
    const link = h("a", { class: "name folder", href: url("#/files", { dir: path.slice(0, -1) }) }, icon("M1.5 3h4.5l1.5 2h7v8.5h-13z"), name);
    return h("tr", { "data-key": path }, h("td", { colspan: 5 }, link));
  }
  return h("tr", { "data-key": path, class: deleted && "deleted" },
    h("td", {}, h("div", { class: "row" },
      h("a", { class: "name", href: url("#/file", { path }) }, icon("M3.5 1.5h6l3 3v10h-9zM9.5 1.5v3h3"), name),
      deleted && badge("deleted"), untrusted && badge("untrusted", "warn"))),
    h("td", { class: "wide-only muted" }, file.node ? nodeLink(file.node) : "outside"),
    h("td", { class: "num wide-only" }, file.version),
    h("td", { class: "num wide-only" }, file.append && "+", bytes(file.size)),
    h("td", { class: "num muted" }, when(deleted ?? file.time)));
}
