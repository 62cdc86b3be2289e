// Keeps the circuit's status fresh, for the shell and for any view.

import { get } from "./api.js";
import { emit, on, onChange } from "./stream.js";

/** @type {import("./types.js").Status | undefined} */
let latest;

/**
 * Calls listener with the status now, if it is known, and whenever it changes.
 * @param {(status: import("./types.js").Status) => void} listener
 * @param {AbortSignal} [signal]
 */
export function onStatus(listener, signal) {
  if (latest) listener(latest);
  on("status", listener, signal);
}

/** Fetches the status at once, as after an action that changes a count. */
export async function refreshStatus() {
  const status = await get("/api/status", {}, AbortSignal.timeout(10000)).catch(() => undefined);
  emit("connection", { lost: !status });
  if (status && JSON.stringify(status) !== JSON.stringify(latest)) emit("status", (latest = status));
}

export function pollStatus() {
  const poke = onChange(refreshStatus, undefined, 300);
  setInterval(poke, 2000);
  poke();
}
