// Making and correcting fields by pointing at their values on the page.

import { call, latest } from "./calls.js";
import { byId, onSubmit } from "./dom.js";
import { draft, edit, edits, wishes } from "./draft.js";
import { activate, onAim } from "./fields.js";
import { covers, fieldAt, firstMark, mark, recordOf } from "./marks.js";
import { onPage, pickAround, reveal } from "./stage.js";

const HINT = "Click a value to make it a field, or select part of a text. Click elsewhere for other records.";
const NO_PLACES = "These records come from JSON, so there is nothing to point at.";
const pointing = latest(byId("stage-card"));
/** The latest trial's fields and their places. */
let shown = [[], []];
/** The key of the field that was last pointed at. A further point may refine it. */
let armed;
/** Whether the next point is that field's value, whatever the field has been so far. */
let isAimed;
let pointed;

export const onPointed = (listener) => (pointed = listener);

export function showPlaces(fields, places) {
  shown = [fields, places];
  mark(fields, places);
  if (typeof draft.picked.region === "string") reveal("[data-xqmid-record]");
  arm(fields.some(({ key }) => key === armed) ? armed : null, { aiming: isAimed });
}

function arm(key, { naming, aiming } = {}) {
  [armed, isAimed] = [key, key && aiming];
  activate(key, { naming });
  byId("hint").textContent = hint();
  byId("pointing-done").hidden = !key;
}

function hint() {
  const [fields, places] = shown;
  const name = armed && (edits()[armed]?.name || pathOf(armed));
  if (fields.length && !places.length) return NO_PLACES;
  if (isAimed) return `Click the value of ${name} in any record, or select it within a text.`;
  return armed ? `Is ${name} wrong or missing in a record? Click the right value there.` : HINT;
}

const pathOf = (key) => shown[0].find((field) => field.key === key)?.path;

/** The node that the user selected text in or clicked, and the text that is meant if it is not all. */
function spotOf(event) {
  const selection = event.view.getSelection();
  const range = event.view.document.createRange();
  if (selection.toString().trim()) {
    const selected = selection.getRangeAt(0);
    const node = selected.commonAncestorContainer;
    range.selectNodeContents(elementOf(node));
    const isAll = range.toString().trim() === selected.toString().trim();
    range.setEnd(selected.startContainer, selected.startOffset);
    return { node, text: isAll ? "" : selection.toString(), before: range.toString() };
  }
  const isUnder = (node) => (range.selectNode(node), node.data?.trim() && covers(range, event));
  const node = event.target.matches("img") ? event.target : [...event.target.childNodes].find(isUnder);
  // Text that stands loose among the records has no element of its own.
  const isLoose = node?.data && !event.target.closest("[data-xqmid-record]") && shown[1].length > 1;
  return { node, text: isLoose ? node.data : "", before: "", key: fieldAt(event) };
}

const elementOf = (node) => (node.closest ? node : node.parentElement).closest("[data-xqmid-node]");

async function clicked(event) {
  const { node, text, before, key } = spotOf(event);
  const record = recordOf(node ?? event.target);
  event.view.getSelection().removeAllRanges();
  if (record < 0) return pickAround(event.target);
  if (!node) return;
  const point = { node: Number(elementOf(node).dataset.xqmidNode), text, before, record };
  const { value } = await pointing((signal) => editFor(point, key, signal), byId("pointing-problem"));
  if (value) await apply(...value);
}

/** What a point comes to: it refines the armed field if it can, or chooses the field `key`, or makes a new one. */
async function editFor(point, key, signal) {
  const pinFor = async (points, name) => {
    const { pin } = await call(`drafts/${draft.key}/point`, { wishes: wishes(), points, name }, signal);
    return { pin, points, drop: false };
  };
  if (isAimed) return [armed, await pinFor([point], pathOf(armed))];
  const earlier = armed && armed !== key && pointsOf(armed, key);
  if (earlier && !earlier.some(({ record }) => record === point.record)) {
    const refined = await pinFor([...earlier, point], pathOf(armed)).catch(() => null);
    if (refined) return [armed, refined];
  }
  return key ? [key, edits()[key]?.drop && { drop: false }] : [`pin-${Date.now()}`, await pinFor([point])];
}

/** The points that a field stands on. A learnt one has its first value, and takes no `other` field's. */
function pointsOf(key, other) {
  const first = !other && !pathOf(key).includes("/") && firstMark(key);
  const whole = first && (first.range?.commonAncestorContainer ?? first.image);
  const text =
    first && elementOf(whole).textContent.trim() !== String(first.range ?? "") ? first.place.text : "";
  return (
    edits()[key]?.points ??
    (first && [{ node: first.place.nodes[0], text, before: "", record: first.record }])
  );
}

async function apply(key, changes) {
  if (changes) edit(key, changes);
  if (!changes || (await pointed())) arm(key, { naming: true });
}

onPage((page) => {
  page.addEventListener("mouseup", (event) => event.button === 0 && clicked(event));
  showPlaces(...shown);
});
onAim((key) => {
  arm(key, { aiming: true });
  byId("stage-card").scrollIntoView({ block: "nearest" });
});
byId("pointing-done").onclick = () => arm(null);
addEventListener("keydown", ({ key }) => key === "Escape" && arm(null));
onSubmit(byId("pin-form"), async () => {
  const key = `pin-${Date.now()}`;
  const edited = { ...wishes(), edits: { ...edits(), [key]: { pin: byId("pin").value } } };
  const { value } = await pointing(
    () => call(`drafts/${draft.key}/trial`, { wishes: edited }),
    byId("pin-problem"),
  );
  if (!value) return;
  byId("pin").value = "";
  apply(key, edited.edits[key]);
});
