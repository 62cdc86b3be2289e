#!/usr/bin/env node
// A persistent worker that compresses files. It takes and gives binary content,
// and works on several requests at once. To make your own, change handle().
// docs/programs.md describes the protocol.

import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

const handle = (data) => promisify(gzip)(data);

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const send = (message) => process.stdout.write(JSON.stringify(message) + "\n");

async function read({ text, file }) {
  if (!file) return Buffer.from(text);
  const data = await readFile(file.path);
  if (sha256(data) !== file.sha256) throw new Error("the input file does not match its sha256");
  return data;
}

async function answer(request) {
  try {
    const output = await handle(await read(request));
    const path = join(request.dir, "output");
    await writeFile(path, output);
    send({ id: request.id, file: { path, sha256: sha256(output) } });
  } catch (error) {
    send({ id: request.id, error: String(error) });
  }
}

console.log = console.error; // stdout is only for the protocol
send({ protocol: 1, name: "gzip" });
createInterface({ input: process.stdin }).on("line", (line) => answer(JSON.parse(line)));
