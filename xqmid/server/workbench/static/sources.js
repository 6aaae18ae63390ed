// The cards of the sources and views, with their schemas and health.

import { documentOf, needed } from "./browsing.js";
import { call, download, latest } from "./calls.js";
import { button, byId, counted, make, menu, remark } from "./dom.js";
import { editSource } from "./loading.js";
import { editView, remove, rename, repair, showChanges, showSupplies } from "./managing.js";
import { browse } from "./query.js";
import { onWorkspace, readWorkspace, workspace } from "./workspace.js";

const STATES = { drift: "Drifted", blocked: "Blocked", failed: "Failed" };
const LISTED_PAGES = 3;
/** So many sources are checked at once, since a browser opens only six connections to a server. */
const LANES = 4;

/** Each card by all that it shows but its health, so that a new listing leaves an unchanged one in place. */
let cards = new Map();

onWorkspace(() => {
  const { entries } = workspace;
  const keys = entries.map((entry) => JSON.stringify({ ...entry, health: null }));
  const unchanged = keys.join() === [...cards.keys()].join();
  cards = new Map(keys.map((key, at) => [key, cards.get(key) ?? cardOf(entries[at])]));
  for (const [at, key] of keys.entries()) cards.get(key).showHealth(entries[at].health);
  if (!unchanged) byId("source-list").replaceChildren(...[...cards.values()].map(({ card }) => card));
  byId("no-sources").hidden = entries.length > 0;
  byId("source-tools").hidden = !entries.length;
});

byId("new-view").onclick = () => editView();
byId("check-all").onclick = () => {
  const todo = [...cards.values()].filter(({ isSource }) => isSource);
  const lane = async () => {
    while (todo.length) await todo.shift().check();
  };
  for (let started = 0; started < LANES; started++) lane();
};

function cardOf(entry) {
  const { name, kind, ruled } = entry;
  const [isSource, isComplete, { local }] = [kind === "source", !needed(entry).length, workspace];
  const card = make("article", { className: "card source", ariaLabel: name });
  const state = make("span", { className: "health", role: "status", hidden: !isSource });
  const [findings, problem] = [make("p"), make("p", { className: "problem", role: "alert" })];
  const [checking, downloading] = [latest(state), latest(card)];
  const action = (text, act) => button(text, () => act(entry), { ariaLabel: `${text} ${name}` });
  const link = (text, ending) => make("a", { href: `/sources/${encodeURIComponent(name)}.${ending}` }, text);
  const repairing = action("Repair", repair);

  function showHealth(health) {
    if (state.ariaBusy === "true") return;
    const isSound = health?.state === "ok";
    state.className = `health ${health ? (isSound ? "good" : "bad") : ""}`;
    state.textContent = health
      ? `${STATES[health.state] ?? `OK: ${counted(health.records, "record")}`}`
      : "Not checked";
    if (health) state.append(make("small", {}, ` · ${timeOf(health.when)}`));
    Object.assign(findings, {
      className: isSound ? "notice" : "problem",
      textContent: health?.messages.join("\n"),
    });
    if (isSound) problem.textContent = "";
    repairing.hidden = !(local && health?.state === "drift");
  }

  async function check() {
    Object.assign(state, { className: "health", textContent: "Checking…" });
    showHealth((await checking(() => call(`sources/${name}/check`, {}), problem)).value);
  }

  async function save(format) {
    await downloading((signal) => download({ query: documentOf(entry) }, name, format, signal), problem);
    await readWorkspace();
    // The health may have come to say the same.
    if (findings.textContent && problem.textContent.includes(findings.textContent)) findings.textContent = "";
  }

  const downloads = workspace.formats.map((format) => button(format.toUpperCase(), () => save(format)));
  const more = [
    local && isComplete && action("Changes", showChanges),
    local && ruled && action("Repair", repair),
    local && isSource && !ruled && action("Edit", editSource),
    local && action("Rename", rename),
    local && action("Remove", remove),
    entry.fields.length > 0 && link("Schema (XSD)", "xsd"),
    ruled && link("Rule (XQuery)", "xq"),
  ];
  const controls = [
    action("Query", browse),
    isSource ? action("Check", check) : action("Sites", showSupplies),
    repairing,
    local && (ruled || !isSource) && action("Edit", isSource ? editSource : editView),
    isComplete && menu("Download", `Download ${name}`, downloads),
    menu("More", `More for ${name}`, more),
  ];
  card.append(
    make("div", { className: "bar" }, make("h2", {}, name, " ", make("small", {}, kind)), state),
    ...facts(entry).map((fact) => remark(fact)),
    make("ul", { className: "schema", ariaLabel: "Fields" }, entry.fields.map(fieldOf)),
    findings,
    problem,
    make("div", { className: "controls" }, controls),
  );
  return { card, check, isSource, showHealth };
}

function facts({ pages = [], members, key, parameters, domain }) {
  const unlisted = pages.length - LISTED_PAGES;
  return [
    pages.slice(0, LISTED_PAGES).join(", ") + (unlisted > 0 ? ` and ${unlisted} more` : ""),
    members && `Of ${members.join(", ")}${key.length ? `, merged on ${key.join(" and ")}` : ""}`,
    parameters.length && `Parameters: ${parameters.map(({ name }) => name).join(", ")}`,
    domain && `Domain: ${domain}`,
  ].filter(Boolean);
}

function fieldOf({ path, type, repeated }) {
  const kind = [type, repeated && "repeated"].filter(Boolean).join(", ");
  return make("li", {}, make("code", {}, path), " ", make("small", {}, kind));
}

function timeOf(seconds) {
  const when = new Date(seconds * 1000);
  const isToday = when.toDateString() === new Date().toDateString();
  return when.toLocaleString([], { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
}
