// Running, stopping, storing and downloading a query.

import { arrange, documentOf, findRecords, headings, queryFor } from "./browsing.js";
import { call, download, latest, pause } from "./calls.js";
import { close as closeCompletions } from "./completion.js";
import { showDialog } from "./dialog.js";
import { button, byId, counted, make, menu, namedInputs, onSubmit, remark } from "./dom.js";
import { editor, markFault, showLines, type } from "./editor.js";
import { labelled } from "./managing.js";
import { tabbed, tableOf, xmlOf } from "./results.js";
import { keep, recall } from "./storage.js";
import { onWorkspace, readWorkspace, workspace } from "./workspace.js";

const MOST_EARLIER = 8;
const form = byId("query-form");
const problem = byId("query-problem");
const [running, listing, downloading] = [form, byId("query-variables"), byId("answer")].map(latest);
const downloads = make("span");
const showAnswer = tabbed(byId("answer"), "The answer", downloads);

/** What was typed for each variable, also for those that the query no longer has. */
let values = {};
/** The source whose table writes the query: its `entry`, `filters`, order, `columns` and `heading`. */
let browsed;
/** The name of the stored query that was last picked or saved. */
let storedAs = "";
/** The text that the workbench last put in the editor, and queries of the user's own that such texts replaced. */
let opened = "";
let earlier = [];

export function restoreQuery() {
  const kept = recall("query");
  values = kept?.values ?? {};
  opened = kept?.opened ?? (workspace.entries.length ? queryFor(workspace.entries[0]) : "");
  earlier = kept?.earlier ?? [];
  editor.value = kept?.text ?? opened;
  showHelp();
  showLines();
  followText();
}

/** Opens a source's records as a table that can be filtered and sorted. */
export async function browse(entry) {
  const records = await findRecords(entry);
  location.hash = "query";
  browsed = { entry, records, filters: {}, columns: [] };
  browsed.heading = headings(browsed, () => {
    const focused = document.activeElement;
    open(queryFor(entry, browsed));
    focused.focus();
  });
  storedAs = "";
  open(queryFor(entry, browsed));
}

/** Replaces the query, and runs it unless a variable lacks a value. */
function open(text) {
  const isSpare = [opened, text, ...Object.values(workspace.queries)].some(
    (each) => each.trim() === editor.value.trim(),
  );
  if (editor.value.trim() && !isSpare)
    earlier = [...new Set([editor.value, ...earlier])].slice(0, MOST_EARLIER);
  opened = text;
  showHelp();
  editor.select();
  type(text);
  closeCompletions();
  run({ ifComplete: true });
}

function remember() {
  for (const input of byId("query-variables").querySelectorAll("input")) values[input.name] = input.value;
  keep("query", { text: editor.value, values, opened, earlier });
}

/** Gives each of a query's variables an input. Returns the values that are set, and a variable that lacks one. */
async function showVariables(query, signal) {
  const { names, needed } = await call("variables", { query }, signal);
  const variables = namedInputs(byId("query-variables"), names, (name) => `$${name}`, values);
  return { variables, lacking: needed.find((name) => !(name in variables)) };
}

const followText = () => listing((signal) => pause().then(() => showVariables(editor.value, signal)));

async function run({ ifComplete } = {}) {
  const query = editor.value;
  const request = { query, partial: byId("query-partial").checked };
  if (browsed && query !== queryFor(browsed.entry, browsed)) browsed = null;
  showLines();
  showStatus("Running…");
  const job = async (signal) => {
    const { variables, lacking } = await showVariables(query, signal);
    request.variables = variables;
    return lacking && ifComplete
      ? { lacking }
      : call("query", { ...request, refresh: byId("query-refresh").checked }, signal);
  };
  const { value, error } = await running(job, problem);
  if (error) failed(error, query);
  else if (value?.lacking) askFor(value.lacking);
  else if (value) answered(value, request);
}

/** Puts words in place of the answer. A browsed table keeps its filters. */
function showStatus(words) {
  const table = () => (browsed ? tableOf({ columns: browsed.columns, rows: [] }, browsed.heading) : []);
  downloads.replaceChildren();
  show({ Table: () => [...table(), remark(words)], XML: () => [remark(words)] }, words);
}

function show(...answer) {
  const focused = document.activeElement;
  showAnswer(...answer);
  focused.focus();
}

function askFor(name) {
  showStatus(`Give $${name} a value, and press Run.`);
  [...byId("query-variables").querySelectorAll("input")].find((input) => input.name === name).focus();
}

function failed(error, query) {
  showStatus("No answer.");
  if (!error.line || query !== editor.value) return;
  // The rest of the message only quotes the line that is marked.
  problem.textContent = error.message.split("\n")[0];
  markFault(error);
}

function answered({ table, xml, items, seconds, notes }, request) {
  const shown = browsed ? arrange(table, browsed) : table;
  const heading = browsed?.heading;
  const summary = `${counted(items, "item")} in ${Math.round(seconds * 1000).toLocaleString("en")} ms`;
  const name = browsed?.entry.name ?? (storedAs || "answer");
  const save = (format) => downloading((signal) => download(request, name, format, signal), problem);
  const formats = workspace.formats.map((format) => button(format.toUpperCase(), () => save(format)));
  downloads.replaceChildren(menu("Download", "Download the whole answer", formats));
  show({ Table: () => tableOf(shown, heading), XML: () => xmlOf(xml) }, summary, notes);
}

async function store() {
  const field = labelled("Name", { value: storedAs, required: true });
  const named = () => field.control.value.trim();
  const act = () =>
    call(`queries/${encodeURIComponent(named())}`, { query: editor.value, replace: named() === storedAs });
  await showDialog(
    "Save as a stored query",
    [field, remark("It is kept as queries/NAME.xq, and served at /queries/NAME.")],
    "Save",
    act,
  );
  storedAs = named();
  readWorkspace();
}

function pick(text, name = "") {
  storedAs = name;
  open(text);
}

/** Fills the side list. */
function showHelp() {
  const line = (text, onclick) => make("div", {}, button(text, onclick, { title: text }));
  const source = (entry) => [
    line(`doc("${entry.name}")`, () => type(documentOf(entry))),
    remark(entry.fields.map(({ path }) => path).join(", ")),
  ];
  const stored = Object.keys(workspace.queries).map((name) =>
    line(name, () => pick(workspace.queries[name], name)),
  );
  const help = make(
    "div",
    { id: "query-help" },
    stored.length > 0 && [make("h2", {}, "Stored queries"), ...stored],
    earlier.length > 0 && [
      make("h2", {}, "Replaced queries"),
      ...earlier.map((text) => line(text, () => pick(text))),
    ],
    make("h2", {}, "Sources"),
    workspace.entries.length ? workspace.entries.flatMap(source) : remark("None yet."),
  );
  if (!help.isEqualNode(byId("query-help"))) byId("query-help").replaceWith(help);
}

onWorkspace(showHelp);
onSubmit(form, run);
form.oninput = remember;
form.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  run();
};
editor.addEventListener("input", followText);
byId("query-store").onclick = store;
byId("query-stop").onclick = () => {
  running(() => {});
  showStatus("Stopped.");
  editor.focus();
};
