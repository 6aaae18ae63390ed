// Adding a source: load a page, pick its records, name their fields, save.

import { call, latest } from "./calls.js";
import { byId, counted, make, namedInputs } from "./dom.js";
import { edits, showFields } from "./fields.js";
import { tabbed, tableOf, xmlOf } from "./results.js";
import { highlight, showPage } from "./stage.js";

const PARAMETER = /(?<!\$)\{([\p{L}_][\p{L}\p{N}_-]*)\}/gu;
/** Milliseconds without a key before the preview follows what was typed. */
const PAUSE = 150;
const DETAIL = {
  title: "One record a page",
  sample: "Take each page for a detail page",
  steering: { kind: "detail" },
};

const address = byId("address");
const saveForm = byId("save-form");
const loading = latest(byId("load-form"), byId("load-problem"));
const trying = latest(saveForm, byId("trial-problem"));
const showPreview = tabbed(byId("preview"), "Preview");

/** What was last loaded: an address, or files. */
let given;
let draft;
/** What makes the server take the records that the user picked. */
let picked;
let pending;

export function showDomains({ domains }) {
  const select = byId("domain");
  const value = select.value;
  select.replaceChildren(
    new Option("none", ""),
    ...domains.map((name) => new Option(name, name, false, name === value)),
  );
}

function samples() {
  const names = /^\s*https?:/i.test(address.value)
    ? [...address.value.matchAll(PARAMETER)].map((match) => match[1])
    : [];
  return namedInputs(byId("samples"), names, (name) => `{${name}}`);
}

function load(what) {
  given = what;
  const keys = { domain: byId("domain").value, url: byId("base-url").value, render: byId("render").checked };
  const job = async () => {
    const pages = what.files ? { files: await Promise.all(what.files.map(encoded)) } : what;
    return call("drafts", { ...pages, ...keys });
  };
  loading(job(), showDraft, () => setDraft(null));
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

function setDraft(key) {
  draft = key;
  byId("draft").hidden = !key;
  byId("no-draft").hidden = Boolean(key);
}

function showDraft({ draft: key, choices, refusal }) {
  setDraft(key);
  const listed = choices[0].number ? [...choices, DETAIL] : choices;
  const labels = listed.map(choiceOf);
  byId("choices").replaceChildren(...labels);
  byId("refusal").textContent = refusal && "None of these looks like a list of records.";
  byId("name").value = nameFor(given.address ?? given.files[0].name);
  showPage(key, choices, (number) => {
    const at = choices.findIndex((choice) => choice.number === number);
    labels[at].control.checked = true;
    labels[at].control.focus();
    pick(choices[at], { scroll: false });
  });
  labels[0].control.checked = true;
  labels[0].control.focus();
  pick(choices[0]);
}

function choiceOf(choice) {
  const label = make(
    "label",
    { className: "choice" },
    make("input", { type: "radio", name: "choice", onchange: () => pick(choice) }),
    make("b", {}, choice.title),
    make("small", {}, "count" in choice && counted(choice.count, "record")),
    make("small", { className: "sample", dir: "auto" }, choice.sample),
  );
  label.style.setProperty("--colour", choice.colour ?? "");
  return label;
}

/** A name to start from: the site's, or that of the file or its folder. */
function nameFor(place) {
  const site = place.match(/^\s*https?:\/\/(?:[^/]*@)?(?:www\.)?([^./:]+)/i)?.[1];
  const steps = site ? [site] : place.replace(/\.[^/]*$/, "").split("/");
  const telling =
    steps.findLast((step) => /^\p{L}/u.test(step) && !/^(index|page)[-_]?[\d*]*$/i.test(step)) ?? "records";
  return telling
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .slice(0, 40)
    .replace(/-+$/, "");
}

function pick({ number, steering }, how) {
  picked = steering;
  highlight(number, how);
  showFields([]);
  const done = (trial) => {
    showFields(trial.fields);
    showTrial(trial);
  };
  trying(trialOf(steering), done, () => (byId("preview").hidden = true));
}

/** What the steering would give. It is never asked for if another follows within the pause. */
async function trialOf(steering) {
  clearTimeout(pending);
  await new Promise((resolve) => (pending = setTimeout(resolve, PAUSE)));
  return call(`drafts/${draft}/trial`, { steering });
}

function showTrial({ table, xml, rule }) {
  const views = { Records: () => tableOf(table), XML: () => xmlOf(xml), Rule: () => [make("pre", {}, rule)] };
  showPreview(views, counted(table.count, "record"));
}

function saved({ name, records, rule, notes }) {
  setDraft(null);
  given = null;
  byId("load-form").reset();
  samples();
  byId("saved").textContent = [
    `Saved ${name}: ${counted(records, "record")}. Its rule is ${rule}.`,
    ...notes,
  ].join("\n");
  location.hash = "sources";
}

function onSubmit(form, act) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

onSubmit(byId("load-form"), () => load({ address: address.value, samples: samples() }));
onSubmit(byId("selector-form"), () => {
  for (const radio of byId("choices").querySelectorAll("input")) radio.checked = false;
  pick({ steering: { region: byId("selector").value } });
});
onSubmit(saveForm, async () => {
  clearTimeout(pending);
  const body = { name: byId("name").value.trim(), steering: { ...picked, ...edits() } };
  const focused = document.activeElement;
  // Nothing may change, or be saved twice, until the answer is in.
  byId("add-pane").inert = true;
  await trying(call(`drafts/${draft}/save`, body), saved);
  byId("add-pane").inert = false;
  if (draft) focused.focus();
});

address.oninput = () => {
  samples();
  for (const input of byId("samples").querySelectorAll("input")) input.required = true;
};
byId("choose-files").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  if (!target.files.length) return;
  address.value = "";
  samples();
  load({ files: [...target.files] });
  target.value = "";
};
for (const id of ["domain", "base-url", "render"]) byId(id).onchange = () => given && load(given);
byId("fields").oninput = () => trying(trialOf({ ...picked, ...edits() }), showTrial);
// Enter in a field's name ends that name; it should not save the source.
byId("fields").onkeydown = (event) => {
  if (event.key === "Enter") event.preventDefault();
};
