// Records as a table or as XML, under tabs.

import { counted, make, remark } from "./dom.js";

const NUMBER = /^-?\d[\d.]*( \S{1,4})?$/;
const ADDRESS = /^(https?|file):\S+$/;
const STEPS = { ArrowRight: 1, ArrowLeft: -1 };

/** Gives a function that fills `card` with a tab for each of `views`, and keeps the user's choice of tab. */
export function tabbed(card, label, ...tools) {
  let chosen = 0;
  const panel = make("div", { role: "tabpanel", tabIndex: 0, id: `${card.id}-panel` });
  const list = make("div", { role: "tablist", "aria-label": label });
  const status = make("span", { role: "status", className: "faint" });
  const remarks = make("div");
  let builders = [];

  function select(index) {
    chosen = index;
    for (const [at, tab] of [...list.children].entries()) {
      tab.ariaSelected = String(at === index);
      tab.tabIndex = at === index ? 0 : -1;
    }
    panel.ariaLabel = list.children[index].textContent;
    panel.replaceChildren(...builders[index]().filter(Boolean));
  }

  list.onkeydown = ({ key }) => {
    if (!STEPS[key]) return;
    select((chosen + STEPS[key] + builders.length) % builders.length);
    list.children[chosen].focus();
  };

  return (views, summary, notes = []) => {
    builders = Object.values(views);
    if (!panel.isConnected) {
      const tab = (name, index) =>
        make(
          "button",
          { role: "tab", type: "button", "aria-controls": panel.id, onclick: () => select(index) },
          name,
        );
      list.replaceChildren(...Object.keys(views).map(tab));
      card.replaceChildren(make("div", { className: "bar tabs" }, list, status, tools), remarks, panel);
    }
    card.hidden = false;
    status.textContent = summary;
    remarks.replaceChildren(...notes.map((note) => remark(note, "notice")));
    select(chosen);
  };
}

const isNumber = ([text, badge]) => badge === "nil" || NUMBER.test(text);

export const numericColumns = ({ columns, rows }) =>
  columns.filter((_, at) => rows.length && rows.every((row) => row[at].every(isNumber)));

/** `heading` makes what a column's head holds. */
export function tableOf({ columns, rows, count, width, problem }, heading = (name) => name) {
  if (problem) return [remark(`No table: ${problem}`)];
  const numeric = numericColumns({ columns, rows });
  const kinds = columns.map((name) => (numeric.includes(name) ? "number" : ""));
  const head = columns.map((name, at) => make("th", { scope: "col", className: kinds[at] }, heading(name)));
  const line = (row) =>
    make(
      "tr",
      {},
      row.map((texts, at) => make("td", { className: kinds[at] }, texts.map(value))),
    );
  return [
    make("table", {}, make("thead", {}, make("tr", {}, head)), make("tbody", {}, rows.map(line))),
    count === 0 && remark("No records."),
    rows.length < count && remark(`Showing the first ${rows.length} of ${counted(count, "record")}.`),
    columns.length < width && remark(`Showing the first ${columns.length} of ${counted(width, "column")}.`),
  ];
}

/** A table of texts. */
export const plainTable = (columns, rows, count = rows.length) =>
  tableOf({ columns, rows: rows.map((row) => row.map((text) => [[text]])), count });

export function xmlOf({ text, cut }) {
  const pieces = text.split(/(<!--[^]*?-->|<[^<>]*>)/).map((piece, at) => (at % 2 ? coloured(piece) : piece));
  return [text ? make("pre", {}, pieces) : remark("Nothing."), cut && remark("Only the start is shown.")];
}

function coloured(tag) {
  if (tag.startsWith("<!--")) return make("span", { className: "comment" }, tag);
  const parts = tag
    .split(/("[^"]*")/)
    .map((part, at) => (at % 2 ? make("span", { className: "quoted" }, part) : part));
  return make("span", { className: "tag" }, parts);
}

function value([text, badge]) {
  const site = badge && make("small", { className: "site" }, badge.replaceAll(" ", ", "));
  return make(
    "div",
    ADDRESS.test(text) ? { className: "address", title: text } : { dir: "auto" },
    text,
    site,
  );
}
