// The list in which fields are renamed, typed and dropped.

import { button, byId, make, remark } from "./dom.js";
import { edit, edits } from "./draft.js";
import { paint } from "./marks.js";
import { workspace } from "./workspace.js";

/** Each field's row by its key. A row lasts from one trial to the next, and so keeps the focus. */
let rows = new Map();
let edited;
let aimed;

export const onEdit = (listener) => (edited = listener);
export const onAim = (listener) => (aimed = listener);
export const hasFields = () => rows.size > 0;

/** The fields are `closed` where they are declared. Only the declaration then names and drops them. */
export function showFields(fields, closed) {
  const isSame = fields.map(({ key }) => key).join() === [...rows.keys()].join();
  rows = new Map(fields.map(({ key }) => [key, rows.get(key) ?? rowOf(key)]));
  for (const field of fields) rows.get(field.key).show(field, closed);
  if (!isSame) byId("fields").replaceChildren(...[...rows.values()].map(({ item }) => item));
}

/** After an `error`, offers to take back each pin that has no row, since one of them may be the cause. */
export function showFailedPins(error) {
  const failed = Object.entries(edits()).filter(([key, { pin }]) => error && pin && !rows.has(key));
  const unpin = (key) => {
    edit(key, null);
    edited(byId("trial-problem"));
  };
  byId("failed-pins").replaceChildren(
    ...failed.map(([key, { pin }]) => button(`Take back ${pin}`, () => unpin(key))),
  );
}

/** Makes a field stand out in the list and on the page, or none. With `naming`, its name is ready to be typed. */
export function activate(key, { naming } = {}) {
  for (const [own, { item }] of rows) item.classList.toggle("active", own === key);
  paint(key);
  if (!naming) return;
  rows.get(key)?.name.focus();
  rows.get(key)?.name.select();
}

function rowOf(key) {
  const [notice, problem] = [remark("", "notice"), make("p", { className: "problem", role: "alert" })];
  const apply = (changes, step) => {
    edit(key, changes, step);
    edited(problem);
  };
  const kept = make("input", { type: "checkbox", onchange: () => apply({ drop: !kept.checked }) });
  const name = make("input", {
    type: "text",
    spellcheck: false,
    oninput: () => apply({ name: name.value.trim() }, key),
  });
  const type = make("select", { onchange: () => apply({ type: type.value }) });
  const fill = make("small", { className: "fill" });
  const samples = make("small", { className: "samples", dir: "auto" });
  const unpin = button("Unpin", () => apply(null), { title: "Take back the pointing" });
  const aim = button("Point", () => aimed(key), { title: "Click its right value on the page" });
  const item = make("li", {}, kept, name, type, fill, samples, unpin, aim, notice, problem);
  item.addEventListener("focusin", () => activate(key));

  function show({ path, summary, doubts }, closed) {
    const [own, asked] = [path.split("/").at(-1), edits()[key] ?? {}];
    const learnt = asked.type ? "as learnt" : summary.type;
    item.classList.toggle("part", own !== path);
    item.title = [summary.reason, asked.pin].filter(Boolean).join("\n");
    Object.assign(kept, { checked: !asked.drop, disabled: closed, ariaLabel: `Keep ${path}` });
    Object.assign(name, {
      placeholder: own,
      disabled: Boolean(asked.drop),
      readOnly: closed && !asked.pin,
      ariaLabel: `Name of ${path}`,
    });
    if (name !== document.activeElement) name.value = asked.name || own;
    type.replaceChildren(
      new Option(learnt, ""),
      ...workspace.types.filter((each) => each !== learnt).map((each) => new Option(each)),
    );
    Object.assign(type, {
      value: asked.type ?? "",
      disabled: name.disabled || !summary.type,
      ariaLabel: `Type of ${path}`,
    });
    Object.assign(fill, {
      textContent: `${summary.filled}/${summary.records}`,
      title: "The records that have it",
    });
    samples.textContent =
      (summary.repeated ? "repeated: " : "") +
      (summary.filled ? summary.samples.join(" · ") : "not on this site");
    notice.textContent = doubts.join("\n");
    Object.assign(aim, {
      hidden: Boolean(asked.pin) || own !== path || !summary.type,
      ariaLabel: `Point at ${path}`,
    });
    Object.assign(unpin, { hidden: !asked.pin, ariaLabel: `Unpin ${path}` });
  }

  return { item, name, show };
}
