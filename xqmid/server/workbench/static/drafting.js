// A draft on the screen: pick its records, see what they give, save it.

import { call, latest, pause } from "./calls.js";
import { byId, counted, make, onSubmit, remark } from "./dom.js";
import { canUndo, change, draft, pick, undo, wishes } from "./draft.js";
import { hasFields, onEdit, showFailedPins, showFields } from "./fields.js";
import { checkPaging, onPaging, showPaging } from "./paging.js";
import { onPointed, showPlaces } from "./pointing.js";
import { tabbed, tableOf, xmlOf } from "./results.js";
import { highlight, onRegion, showPage } from "./stage.js";
import { announce, onWorkspace, workspace } from "./workspace.js";

const DETAIL = {
  title: "One record a page",
  sample: "Take each page for a detail page",
  steering: { kind: "detail" },
};
/** The status with which the server says that it no longer holds the pages. */
const GONE = 410;

const [trying, saving] = [latest(byId("fields-card")), latest(byId("save-form"))];
const showPreview = tabbed(byId("preview"), "Preview");
/** The promise of the latest trial. */
let tried;
/** The paging trouble that Save has stopped at once. */
let warned;
/** The key of the pages whose fields are shown. */
let shownKey;
let lost;
let shown;

export const onLost = (listener) => (lost = listener);
export const onShown = (listener) => (shown = listener);

const choices = () => (draft.choices[0].number ? [...draft.choices, DETAIL] : draft.choices);
const isPicked = ({ number, steering }) =>
  JSON.stringify(steering) === JSON.stringify(draft.picked) || (number > 0 && number === draft.picked.region);

/** Shows the whole draft anew, or that there is none. */
export function showDraft({ focus } = {}) {
  byId("draft").hidden = !draft;
  byId("no-draft").hidden = Boolean(draft);
  byId("undo-discard").hidden = !canUndo();
  byId("editing").textContent = draft?.source
    ? `You are editing ${draft.source}. It stays as it is until you save. To add another source, press Discard.`
    : "";
  shown();
  if (!draft) return trying(() => {});
  byId("choices").replaceChildren(...choices().map(choiceOf));
  byId("refusal").textContent = draft.refusal && "None of these looks like a list of records.";
  byId("domain").value = draft.domain ?? "";
  byId("declared").value = draft.fields ?? "";
  Object.assign(byId("name"), { value: draft.name, readOnly: Boolean(draft.source) });
  if (draft.key !== shownKey) clearTrial();
  showPaging();
  showPage(draft.key, draft.choices);
  showPicked();
  if (focus) byId("choices").querySelector(":checked")?.focus({ preventScroll: true });
}

function choiceOf(choice) {
  const label = make(
    "label",
    { className: "choice" },
    make("input", { type: "radio", name: "choice", onchange: () => choose(choice.steering) }),
    make("b", {}, choice.title),
    make("small", {}, "count" in choice && counted(choice.count, "record")),
    make("small", { className: "sample", dir: "auto" }, choice.sample),
  );
  label.style.setProperty("--colour", choice.colour ?? "");
  return label;
}

function choose(steering, how) {
  pick(steering);
  showPicked(how);
}

function showPicked(how) {
  const at = choices().findIndex(isPicked);
  for (const [place, label] of [...byId("choices").children].entries()) label.control.checked = place === at;
  byId("selector").value = at < 0 ? (draft.picked.region ?? "") : "";
  highlight(choices()[at]?.number, how);
  retry(byId("selector-problem"));
}

/** Follows a change to the draft. A failure is shown in `problem`, beside what was changed. */
function retry(problem, wait) {
  byId("undo").disabled = !canUndo();
  byId("save-problem").textContent = "";
  const job = async (signal) => (await wait, call(`drafts/${draft.key}/trial`, { wishes: wishes() }, signal));
  tried = trying(job, problem).then(({ value, error }) => {
    if (value || error) byId("draft").classList.toggle("stale", !value);
    if (value) showTrial(value);
    if (value || error) showFailedPins(error);
    if (error?.status === GONE) lost();
    else if (error && !hasFields()) showUnedited();
    return value;
  });
  return tried;
}

/** Lists the fields although their edits fail, so that those can be corrected. */
async function showUnedited() {
  const { key } = draft;
  const pins = Object.entries(wishes().edits).map(([own, { pin }]) => [own, { pin }]);
  const unedited = { ...wishes(), edits: Object.fromEntries(pins) };
  const trial = await call(`drafts/${key}/trial`, { wishes: unedited }).catch(() => null);
  if (!trial || key !== draft?.key || hasFields()) return;
  showFields(trial.fields, trial.closed);
  showFailedPins(null);
}

function clearTrial() {
  shownKey = draft.key;
  showFields([]);
  showPlaces([], []);
  for (const id of ["doubts", "reach", "preview"]) byId(id).replaceChildren();
}

function showTrial({ fields, closed, places, doubts, table, xml, rule }) {
  const views = { Records: () => tableOf(table), XML: () => xmlOf(xml), Rule: () => [make("pre", {}, rule)] };
  showFields(fields, closed);
  showPlaces(fields, places);
  byId("doubts").replaceChildren(...doubts.map((doubt) => remark(doubt, "notice")));
  showPreview(views, counted(table.count, "record"));
  checkPaging();
}

/** Saves what is shown, once that is known to work. Trouble with further pages stops it the first time. */
async function save() {
  if (!(await tried)) throw new Error("Nothing was saved. Correct what is marked in red first.");
  const { summary, trouble } = await checkPaging();
  if (trouble && trouble !== warned) {
    warned = trouble;
    throw new Error("Queries would fail as shown under Pages. Change the choice there, or press Save again.");
  }
  return { summary, ...(await call(`drafts/${draft.key}/save`, { name: draft.name, wishes: wishes() })) };
}

function close() {
  change(null);
  showDraft();
}

onSubmit(byId("save-form"), async () => {
  const focused = document.activeElement;
  // Nothing may change, or be saved twice, until the answer is in.
  byId("add-pane").inert = true;
  const { value } = await saving(save, byId("save-problem"));
  byId("add-pane").inert = false;
  if (!value) return focused.focus();
  announce(`Saved ${draft.name}: ${value.summary}. Its rule is ${value.rule}.`, value.notes);
  close();
  byId("undo-discard").hidden = true;
});

/** Makes an input's value count when it is left, and at Enter. */
function onEntered(id, act) {
  onSubmit(byId(id).form, () => {});
  byId(id).onchange = ({ target }) => act(target.value.trim());
}

onEntered("selector", (region) => choose(region ? { region } : draft.choices[0].steering));
onEntered("declared", (fields) => {
  change({ fields });
  retry(byId("declared-problem"));
});
byId("domain").onchange = ({ target }) => {
  if (!draft) return;
  change({ domain: target.value });
  retry(byId("trial-problem"));
};
byId("name").oninput = ({ target }) => change({ name: target.value.trim(), isNamed: true }, "name");
byId("discard").onclick = close;
byId("undo").onclick = byId("undo-discard").onclick = () => {
  undo();
  showDraft();
};
onRegion((choice) => choose(choice.steering, { scroll: false }));
onEdit((problem) => retry(problem, pause()));
onPointed(() => retry(byId("pointing-problem")));
onPaging(() => retry(byId("paging-problem")));
onWorkspace(() => {
  const value = draft?.domain ?? byId("domain").value;
  const names = [...new Set([...workspace.domains, value])].filter(Boolean);
  byId("domain").replaceChildren(
    new Option("none", ""),
    ...names.map((name) => new Option(name, name, false, name === value)),
  );
});
