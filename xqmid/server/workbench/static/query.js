// The query editor and its answer.

import { call, latest } from "./calls.js";
import { byId, counted, make, namedInputs } from "./dom.js";
import { tabbed, tableOf, xmlOf } from "./results.js";

const EXTERNAL = /declare\s+variable\s+\$([\p{L}_][\p{L}\p{N}_.-]*)[^;]*?\sexternal\b/gu;
const KEPT = "xqmid-query";

const form = byId("query-form");
const editor = byId("query-text");
const lines = byId("query-lines");
const problem = byId("query-problem");
const attempt = latest(form, problem);
const showAnswer = tabbed(byId("answer"), "The answer");

/** Opens a query for all of a source's records, and runs it unless it needs a parameter. */
export function runQuery(entry) {
  location.hash = "query";
  if (write(starter(entry))) run();
}

export function showHelp({ entries, queries }) {
  const button = (name, onclick) => make("div", {}, make("button", { type: "button", onclick }, name));
  const source = (entry) => [
    button(`doc("${entry.name}")`, () => type(documentOf(entry))),
    make("p", { className: "faint" }, entry.fields.map(({ path }) => path).join(", ")),
  ];
  const stored = Object.entries(queries).map(([name, text]) => button(name, () => write(text)));
  const help = make(
    "div",
    { id: "query-help" },
    make("h2", {}, "Sources"),
    entries.length ? entries.flatMap(source) : make("p", { className: "faint" }, "None yet."),
    stored.length > 0 && [make("h2", {}, "Stored queries"), ...stored],
  );
  if (!help.isEqualNode(byId("query-help"))) byId("query-help").replaceWith(help);
  if (!editor.value && entries.length) {
    editor.value = starter(entries[0]);
    changed();
  }
}

const needed = ({ parameters }) => parameters.filter((each) => !("default" in each)).map(({ name }) => name);

function documentOf(entry) {
  const values = needed(entry).map(
    (name, at) => `${at ? ' || "&amp;' : "?"}${name}=" || encode-for-uri($${name})`,
  );
  return `doc("${entry.name}${values.join("") || '"'})`;
}

function starter(entry) {
  const prolog = needed(entry).map((name) => `declare variable $${name} external;\n`);
  return `${prolog.join("")}for $record in ${documentOf(entry)}/*/*\nreturn $record`;
}

/** Replaces the query. Says whether it can run as it is. */
function write(text) {
  byId("query-pane").hidden = false;
  editor.select();
  type(text);
  return !byId("query-variables").children.length;
}

function type(text) {
  editor.focus();
  // Unlike setting the value, this can be undone with Ctrl+Z.
  document.execCommand("insertText", false, text);
}

function variables() {
  const names = [...editor.value.matchAll(EXTERNAL)].map((match) => match[1]);
  return namedInputs(byId("query-variables"), names, (name) => `$${name}`);
}

function changed() {
  lines.replaceChildren(...editor.value.split("\n").map((line) => make("div", {}, line)));
  editor.ariaInvalid = null;
  variables();
}

function run() {
  const query = editor.value;
  const terms = { refresh: byId("query-refresh").checked, partial: byId("query-partial").checked };
  changed();
  attempt(call("query", { query, variables: variables(), ...terms }), answered, (error) => {
    byId("answer").hidden = true;
    if (error.line && query === editor.value) markFault(error);
  });
}

function answered({ table, xml, items, seconds, notes }) {
  const summary = `${counted(items, "item")} in ${Math.round(seconds * 1000).toLocaleString("en")} ms`;
  showAnswer({ Table: () => tableOf(table), XML: () => xmlOf(xml) }, summary, notes);
}

/** Marks the line and the word that an error names, and puts the caret there. */
function markFault({ message, line, column }) {
  const texts = editor.value.split("\n");
  const row = Math.min(line, texts.length) - 1;
  const before = [...texts[row]].slice(0, Math.max(column - 1, 0)).join("");
  const [, word, after] = texts[row].slice(before.length).match(/^(\s*\S*)([^]*)$/);
  lines.children[row].replaceWith(
    make("div", { className: "faulty" }, before, make("mark", {}, word), after),
  );
  // The rest of the message only quotes that line.
  problem.textContent = message.split("\n")[0];
  const caret = texts.slice(0, row).reduce((sum, text) => sum + text.length + 1, before.length);
  editor.ariaInvalid = "true";
  editor.focus();
  editor.setSelectionRange(caret, caret);
  lines.children[row].scrollIntoView({ block: "nearest" });
}

form.onsubmit = (event) => {
  event.preventDefault();
  run();
};
form.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  run();
};
editor.oninput = () => {
  changed();
  sessionStorage.setItem(KEPT, editor.value);
};
editor.value = sessionStorage.getItem(KEPT) ?? "";
changed();
