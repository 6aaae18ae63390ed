// Where the framed page shows each record and value. A stretch of text is a pair of places in `letters`.

import { edits } from "./draft.js";

const UNSEEN = /[\s\xad\u200b\u200e\u200f\u2060\ue000-\uf8ff]/g;

let page;
/** The page's text less its spaces, and for each of its letters the text node and the offset. */
let text, letters;
/** The stretch of each element and text node, and the elements by their numbers. */
let stretches, numbered;
/** Each record's stretch; and each value's `key`, `record`, `place`, and `range` or `image`. */
let records = [];
let marks = [];

export function indexPage(document) {
  [page, text, letters, stretches, numbered, marks] = [document, "", [], new Map(), new Map(), []];
  const walk = (node) => {
    const start = text.length;
    if (node.nodeType === Node.TEXT_NODE) {
      for (const letter of node.data.replace(UNSEEN, " ").matchAll(/[^ ]/g))
        letters.push([node, letter.index]);
      text += node.data.replace(UNSEEN, "");
    }
    node.childNodes.forEach(walk);
    stretches.set(node, [start, text.length]);
    if (node.dataset) numbered.set(Number(node.dataset.xqmidNode), node);
  };
  walk(page.body);
}

/** Whether an element shows no text. */
export const isBlank = (element) => stretches.get(element)[0] === stretches.get(element)[1];

/** Marks the `places` that the server has found for each of the `fields`. */
export function mark(fields, places) {
  if (!page) return;
  for (const each of page.querySelectorAll("[data-xqmid-record]")) delete each.dataset.xqmidRecord;
  for (const { image } of marks) delete image?.dataset.xqmidValue;
  [records, marks] = [[], []];
  for (const [record, { record: place, values }] of places.entries()) {
    const rest = [records.at(-1)?.[1] ?? 0, text.length];
    records.push(stretchOf(place, rest) ?? (places.length > 1 ? [rest[0], rest[0]] : rest));
    for (const element of elementsOf(place)) element.dataset.xqmidRecord = record;
    for (const [at, { key }] of fields.entries())
      marks.push(...values[at].flatMap((value) => markOf(key, record, value)));
  }
  paint();
}

const elementsOf = ({ nodes }) => nodes.map((number) => numbered.get(number)).filter(Boolean);

/** Where a place's text stands in its element or, for a run, `within` a stretch; or else all of its elements. */
function stretchOf(place, within) {
  const own = elementsOf(place).map((element) => stretches.get(element));
  const [from, to] = place.is_run || !own.length ? within : own[0];
  const wanted = place.text.replace(UNSEEN, "");
  const at = text.slice(from, to).indexOf(wanted);
  if (wanted && at >= 0) return [from + at, from + at + wanted.length];
  return own.length ? [own[0][0], own.at(-1)[1]] : null;
}

function markOf(key, record, place) {
  const [element] = elementsOf(place);
  const image = element?.matches("img") ? element : element?.querySelector("img");
  if (!place.text) return image ? [{ key, record, place, image }] : [];
  const [start, end] = stretchOf(place, records[record]) ?? [0, 0];
  if (start === end) return [];
  const range = page.createRange();
  range.setStart(...letters[start]);
  range.setEnd(letters[end - 1][0], letters[end - 1][1] + 1);
  return [{ key, record, place, range }];
}

/** Tints the values of the fields that are kept, and those of the `active` one more strongly. */
export function paint(active) {
  const frame = page?.defaultView;
  if (!frame) return;
  const highlights = { values: new frame.Highlight(), active: new frame.Highlight() };
  for (const { key, range, image } of marks) {
    const tint = edits()[key]?.drop ? null : key === active ? "active" : "values";
    if (range) highlights[tint]?.add(range);
    else if (tint) image.dataset.xqmidValue = tint;
    else delete image.dataset.xqmidValue;
  }
  for (const [name, highlight] of Object.entries(highlights)) frame.CSS.highlights.set(name, highlight);
}

export const covers = (range, { clientX: x, clientY: y }) =>
  [...range.getClientRects()].some(
    ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom,
  );

/** The number of the record that holds an element or a text node, or -1. */
export function recordOf(node) {
  const holder = (node.closest ? node : node.parentElement).closest("[data-xqmid-record]");
  const [start, end] = stretches.get(node) ?? [-1, -1];
  return holder
    ? Number(holder.dataset.xqmidRecord)
    : records.findIndex(([from, to]) => from < end && start < to && to - from >= end - start);
}

/** The key of the field whose value is under the mouse. A part comes before its whole. */
export const fieldAt = (event) =>
  marks.findLast(({ range, image }) => (image ? image === event.target : covers(range, event)))?.key;

/** The mark of a field's first value. */
export const firstMark = (key) => marks.find((each) => each.key === key && each.place.nodes.length);
