// Loading pages as a draft: from an address, from files, or from a source that is to be edited.

import { call, latest } from "./calls.js";
import { showDialog } from "./dialog.js";
import { byId, counted, namedInputs, onSubmit, remark } from "./dom.js";
import { change, draft, movableEdits, setDraft } from "./draft.js";
import { onLost, onShown, showDraft } from "./drafting.js";
import { addXml } from "./managing.js";
import { recall } from "./storage.js";

const PARAMETER = /(?<!\$)\{([\p{L}_][\p{L}\p{N}_-]*)\}/gu;
const address = byId("address");
const loading = latest(byId("load-form"));
/** The draft's files, for as long as this tab has them. */
let uploaded;

export function restoreDraft() {
  setDraft(recall("draft"));
  showDraft();
}

export async function editSource({ name }) {
  if (draft && draft.source !== name) {
    const content = [remark(`The draft ${draft.name} is not saved. Undo will bring it back.`)];
    await showDialog(`Edit ${name}?`, content, "Edit", () => ({}));
  }
  location.hash = "add";
  if (draft?.source !== name) load({ source: name });
}

function samples(values) {
  const names = [...address.value.matchAll(PARAMETER)].map((match) => match[1]);
  return namedInputs(byId("samples"), names, (name) => `{${name}}`, values);
}

/** Loads an `address` or `files` as the form says. The draft stays as it is unless that succeeds. */
function loadAsAsked(pages) {
  const keys = {
    url: byId("base-url").value,
    encoding: byId("encoding").value,
    render: byId("render").checked,
  };
  return load({ ...pages, ...keys, samples: samples(), source: draft?.source });
}

async function load({ files, ...asked }) {
  const job = async (signal) =>
    call("drafts", { ...asked, files: files && (await Promise.all(files.map(encoded))) }, signal);
  // Nothing of the old pages may be saved while new ones are on their way.
  byId("draft").inert = true;
  const { value, error } = await loading(job, byId("load-problem"));
  if (value || error) byId("draft").inert = false;
  if (!value) return;
  const { wishes, ...loaded } = value;
  uploaded = files;
  change({ ...(wishes ? rememberedBy(asked.source, wishes, loaded) : choicesFor(loaded)), ...loaded });
  showDraft({ focus: true });
}

function rememberedBy(source, { steering, edits, follow }, { choices }) {
  const { domain, fields, max_pages: maxPages, ...region } = steering;
  const picked = Object.keys(region).length ? region : choices[0].steering;
  const edited = { [JSON.stringify(picked)]: edits };
  return {
    source,
    name: source,
    picked,
    edits: edited,
    domain,
    fields: fields?.join(", "),
    maxPages,
    follow,
  };
}

/** What a draft starts with on these pages. The same pages, or the same source, keep every choice. */
function choicesFor({ address: place, files, choices }) {
  if (draft?.source || (draft?.address === place && draft.files.join() === files.join())) return {};
  const picked = choices[0].steering;
  const edits = { [JSON.stringify(picked)]: draft ? movableEdits() : {} };
  const name = draft?.isNamed ? draft.name : nameFor(place || files[0]);
  return { picked, edits, name, domain: byId("domain").value, maxPages: null, follow: false };
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

/** A name to start from: the site's, or that of the file or its folder. */
function nameFor(place) {
  const site = place.match(/^https?:\/\/(?:[^/]*@)?(?:www\.)?([^./:]+)/i)?.[1];
  const steps = site
    ? [site]
    : place
        .split(", ")[0]
        .replace(/\.[^/]*$/, "")
        .split("/");
  const telling =
    steps.findLast((step) => /^\p{L}/u.test(step) && !/^(index|page)[-_]?[\d*]*$/i.test(step)) ?? "records";
  return telling
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .slice(0, 40)
    .replace(/-+$/, "");
}

/** Loads the draft's pages once more. */
function reload() {
  if (draft.address || uploaded)
    loadAsAsked(draft.address ? { address: draft.address } : { files: uploaded });
  else byId("load-problem").textContent = `Upload ${draft.files.join(", ")} again. Your choices are kept.`;
}

onLost(reload);
onShown(() => {
  const { address: place = "", files = [], keys = {} } = draft ?? {};
  address.value = place;
  byId("base-url").value = keys.url ?? "";
  byId("encoding").value = keys.encoding ?? "";
  byId("render").checked = keys.render;
  byId("uploads").textContent = files.length
    ? `Uploaded ${counted(files.length, "file")}: ${files.join(", ")}`
    : "";
  samples(keys.samples);
});

onSubmit(byId("load-form"), () => {
  // A saved page's own URL does not hold for the next page that is loaded.
  if (draft && address.value !== draft.address && byId("base-url").value === draft.keys.url)
    byId("base-url").value = "";
  loadAsAsked({ address: address.value });
});
address.oninput = () => {
  samples();
  for (const input of byId("samples").querySelectorAll("input")) input.required = true;
};
byId("add-xml").onclick = () => addXml(address.value, nameFor(address.value));
byId("choose-files").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  if (target.files.length) loadAsAsked({ files: [...target.files] });
  target.value = "";
};
for (const id of ["base-url", "encoding", "render"]) {
  byId(id).onchange = () => {
    if (!draft && !byId("load-problem").textContent) return;
    if (address.value) byId("load-form").requestSubmit();
    else if (draft) reload();
  };
}
