// How far a draft's pages lead, and the choice of how far to follow them.

import { call, latest } from "./calls.js";
import { byId, counted } from "./dom.js";
import { change, draft, edits, wishes } from "./draft.js";

const reaching = latest(byId("paging"));
/** What the latest check was for, and its promise. */
let checked = {};
let changed;

export const onPaging = (listener) => (changed = listener);

export function showPaging() {
  byId("pages").value = draft.maxPages > 1 ? "some" : (draft.maxPages ?? "");
  Object.assign(byId("max-pages"), { hidden: !(draft.maxPages > 1), value: draft.maxPages });
  Object.assign(byId("follow"), { checked: draft.follow, disabled: draft.files.length > 0 });
  checked = {};
}

/** Reads the first pages, or `all`, unless that is done. The promise is of a `summary`, and of any `trouble`. */
export function checkPaging({ all } = {}) {
  const pins = Object.values(edits()).map(({ pin }) => pin);
  const subject = JSON.stringify([draft.key, wishes().steering, draft.follow, pins.filter(Boolean)]);
  if (all || subject !== checked.subject) checked = { subject, promise: reach(all) };
  return checked.promise;
}

async function reach(all) {
  byId("reach").textContent = "Looking for further pages…";
  byId("count-all").hidden = true;
  const job = async (signal) => {
    const found = await call(`drafts/${draft.key}/reach`, { wishes: wishes(), all }, signal);
    if (found.problems.length) throw new Error(`A query would fail: ${found.problems.join("\n")}`);
    return found;
  };
  const { value, error } = await reaching(job, byId("paging-problem"));
  if (error) byId("reach").textContent = "";
  if (!value) return { summary: "its further pages still fail", trouble: error?.message };
  const { pages, records, paged, more, followed, notes } = value;
  const goesOn = more && !(pages >= draft.maxPages && draft.maxPages);
  const summary = `${counted(records, "record")}${pages > 1 ? ` on ${pages} pages` : ""}${goesOn ? ", and more follow" : ""}`;
  const paging = paged || more ? `Paging found: ${summary}.` : `${summary}, and no further page.`;
  const additions = followed.length > 0 && `Each record's own page adds ${followed.join(", ")}.`;
  byId("reach").textContent = [paging, more && !goesOn && "The rest is left out.", additions, ...notes]
    .filter(Boolean)
    .join(" ");
  byId("count-all").hidden = !goesOn;
  return { summary };
}

function choose(changes) {
  change(changes);
  showPaging();
  changed();
}

byId("pages").onchange = ({ target }) =>
  choose({ maxPages: target.value === "some" ? 5 : Number(target.value) || null });
byId("max-pages").onchange = ({ target }) => choose({ maxPages: Math.max(Math.round(target.value), 1) });
byId("follow").onchange = ({ target }) => choose({ follow: target.checked });
byId("count-all").onclick = () => checkPaging({ all: true });
