// The list in which fields are renamed and dropped.

import { byId, make } from "./dom.js";

let rows = [];

export function showFields(fields) {
  rows = fields.map(({ path, type, repeated, reason }) => {
    const own = path.split("/").at(-1);
    const kept = make("input", { type: "checkbox", checked: true, ariaLabel: `Keep ${path}` });
    const name = make("input", {
      type: "text",
      value: own,
      placeholder: own,
      spellcheck: false,
      ariaLabel: `Name of ${path}`,
    });
    const about = make(
      "small",
      { className: "faint", title: reason },
      make("b", {}, type, repeated && ", repeated"),
      reason,
    );
    return {
      path,
      own,
      kept,
      name,
      item: make("li", { className: own === path ? "" : "part" }, kept, name, about),
    };
  });
  byId("fields").replaceChildren(...rows.map(({ item }) => item));
}

/** The `rename` and `drop` that the list now asks for. It also greys out what is dropped. */
export function edits() {
  const rename = {};
  const drop = [];
  for (const { path, own, kept, name } of rows) {
    kept.disabled = drop.some((whole) => path.startsWith(`${whole}/`));
    name.disabled = kept.disabled || !kept.checked;
    if (!kept.disabled && !kept.checked) drop.push(path);
    if (!name.disabled && ![own, ""].includes(name.value.trim())) rename[path] = name.value.trim();
  }
  return { rename, drop };
}
