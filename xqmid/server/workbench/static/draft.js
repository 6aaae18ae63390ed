// The source in the making. The browser keeps it, and each step can be undone.

import { keep } from "./storage.js";

/**
 * What the server said of the pages (`key`, `address`, `files`, `keys`, `choices`, `refusal`), the `source`
 * that is edited, and the user's choices: `picked`, `edits`, `domain`, `fields`, `maxPages`, `follow`, `name`.
 */
export let draft = null;
const earlier = [];
let lastStep;

export function setDraft(next) {
  draft = next;
  keep("draft", draft);
}

/** Changes the draft. Steps in a row with the same `name`, such as keys typed in one input, are undone as one. */
export function change(changes, name) {
  if (draft && !(name && name === lastStep)) earlier.push(draft);
  lastStep = name;
  setDraft(changes && { ...draft, ...changes });
}

export const canUndo = () => earlier.length > 0;

export function undo() {
  lastStep = null;
  setDraft(earlier.pop());
}

/** The edits to the picked region's fields, by their keys. Each region has its own. */
export const edits = () => draft?.edits[JSON.stringify(draft.picked)] ?? {};

/** Changes one field's edit, or with no `changes` takes it back. */
export function edit(key, changes, name) {
  const own = { ...edits(), [key]: { ...edits()[key], ...changes } };
  if (!changes) delete own[key];
  change({ edits: { ...draft.edits, [JSON.stringify(draft.picked)]: own } }, name);
}

/** The edits that also hold in another region or page, should it have the same fields. */
export const movableEdits = () => Object.fromEntries(Object.entries(edits()).filter(([, { pin }]) => !pin));

export function pick(picked) {
  change({ picked, edits: { [JSON.stringify(picked)]: movableEdits(), ...draft.edits } });
}

/** All the choices, as the server takes them. */
export function wishes() {
  const { picked, domain, fields, maxPages, follow } = draft;
  return { steering: { ...picked, domain, fields, max_pages: maxPages }, edits: edits(), follow };
}
