// The dialogs that a card opens.

import { call } from "./calls.js";
import { showDialog, waitInDialog } from "./dialog.js";
import { counted, make, remark } from "./dom.js";
import { plainTable } from "./results.js";
import { announce, readWorkspace, workspace } from "./workspace.js";

const scrolling = (table) => make("div", { className: "scrolling", tabIndex: 0 }, table);
const notices = (notes) => notes.map((note) => remark(note, "notice"));
const words = (text) => text.split(/[\s,]+/).filter(Boolean);

/** A text input with its caption above it. */
export const labelled = (caption, properties) =>
  make(
    "label",
    { className: "stacked" },
    caption,
    make("input", { type: "text", spellcheck: false, ...properties }),
  );

/** Adds XML or a feed, which needs no rule. */
export async function addXml(address, suggested) {
  const place = labelled("Its URL, or a path or glob inside the workspace", {
    value: address,
    required: true,
  });
  const field = labelled("Name", { value: suggested, required: true });
  const named = () => field.control.value.trim();
  const act = () => call(`sources/${encodeURIComponent(named())}`, { address: place.control.value });
  const { records } = await showDialog("Add XML or a feed as it is", [place, field], "Add", act);
  announce(`Added ${named()}: ${counted(records, "record")}.`);
}

export async function rename({ name }) {
  const field = labelled("New name", { value: name, required: true });
  const act = () => call(`sources/${name}/rename`, { name: field.control.value.trim() });
  const done = showDialog(`Rename ${name}`, [field], "Rename", act);
  field.control.select();
  const { notes } = await done;
  announce(`Renamed ${name} to ${field.control.value.trim()}.`, notes);
}

export async function remove({ name }) {
  const content = [
    remark("It is taken out of xqmid.toml. Its rule, schema and saved pages stay in their folders."),
  ];
  await showDialog(`Remove ${name}?`, content, "Remove", () => call(`sources/${name}/remove`, {}));
  announce(`Removed ${name}.`);
}

export async function repair({ name }) {
  const [title, path] = [`Repair ${name}`, `sources/${name}/repair`];
  const planned = await waitInDialog(title, "Looking for the fields on today's pages…", () => call(path, {}));
  if (!planned) return;
  readWorkspace();
  if (!planned.repairs.length) return showDialog(title, [remark("It needs no repair.")]);
  const { repairs } = await showDialog(title, planned.repairs.flatMap(accountOf), "Apply", () =>
    call(path, { apply: true }),
  );
  const proposals = repairs.map(({ proposal }) => proposal).filter(Boolean);
  announce(
    proposals.length
      ? `Your edits stand. The repair is a proposal, in rules/${proposals[0]}.`
      : `Repaired ${name}.`,
  );
}

function accountOf({ drift, records, fields, new: unread }) {
  const rows = fields.filter(({ before, after }) => before || after);
  const cells = rows.map(({ path, before, after, reason }) => [
    path,
    before,
    after || "gone",
    before ? reason : "new",
  ]);
  return [
    drift && remark(`Before: ${drift}`, "notice"),
    remark(`After: ${counted(records, "record")}. The fields keep their names and types.`),
    scrolling(plainTable(["field", "before", "after", "found by"], cells)),
    unread.length > 0 && remark(`New on the page, and not read: ${unread.join("; ")}`),
  ];
}

export async function showChanges({ name }) {
  const title = `Changes in ${name}`;
  const found = await waitInDialog(title, "Reading it anew…", () => call(`sources/${name}/changes`, {}));
  readWorkspace();
  if (!found) return;
  const { rows, count, key, first, notes } = found;
  const summary = first
    ? "This was the first reading. What changes from now on will be listed here."
    : `${counted(count, "change")} in the last 30 days. Records are told apart by ${key.join(" and ") || "all their values"}.`;
  const dated = rows.map(([when, ...rest]) => [new Date(when).toLocaleString(), ...rest]);
  const table = count > 0 && scrolling(plainTable(["when", "change", "record", "values"], dated, count));
  showDialog(title, [remark(summary), ...notices(notes), table]);
}

/** Makes a view, or changes the one given. */
export async function editView(view) {
  const name = labelled("Name", { value: view?.name ?? "", required: true, disabled: Boolean(view) });
  const boxes = workspace.entries
    .filter(({ kind }) => kind === "source")
    .map((each) =>
      make("input", { type: "checkbox", value: each.name, checked: view?.members.includes(each.name) }),
    );
  const members = boxes.map((box) => make("label", {}, box, box.value));
  const fields = labelled("Its fields, or nothing for all that the sites have", {
    value: view?.declared.join(", ") ?? "",
    placeholder: "title, price:money, author:text repeated",
  });
  const key = labelled("Merge records that agree on", {
    value: view?.key.join(", ") ?? "",
    placeholder: "title, author",
  });
  const act = () =>
    call(`views/${encodeURIComponent(name.control.value.trim())}`, {
      sources: boxes.filter((box) => box.checked).map((box) => box.value),
      fields: fields.control.value.trim(),
      key: words(key.control.value),
      replace: Boolean(view),
    });
  const content = [
    name,
    make("fieldset", { className: "controls" }, make("legend", {}, "Sources"), members),
    fields,
    key,
  ];
  const { notes } = await showDialog(view ? `Edit ${view.name}` : "New view", content, "Save", act);
  await announce(`Saved the view ${name.control.value.trim()}.`);
  showSupplies(
    workspace.entries.find((entry) => entry.name === name.control.value.trim()),
    notes,
  );
}

export function showSupplies({ name, members, supplies }, notes = []) {
  const rows = supplies.map((each) => [
    each.path,
    each.type,
    ...members.map((member) => each.from[member] ?? "–"),
  ]);
  showDialog(`What each site supplies to ${name}`, [
    ...notices(notes),
    scrolling(plainTable(["field", "type", ...members], rows)),
  ]);
}
