// The workspace as the server last listed it. Listing it fetches no page.

import { call } from "./calls.js";
import { byId } from "./dom.js";

export const workspace = { entries: [], queries: {} };
const listeners = [];

export const onWorkspace = (listener) => listeners.push(listener);

export async function readWorkspace() {
  try {
    Object.assign(workspace, await call("workspace"));
    byId("workspace-problem").textContent = "";
  } catch (error) {
    byId("workspace-problem").textContent = error.message;
  }
  for (const listener of listeners) listener();
}

/** Goes to the sources, and says there what has been done. */
export function announce(...lines) {
  byId("saved").textContent = lines.flat().join("\n");
  location.hash = "sources";
  return readWorkspace();
}
