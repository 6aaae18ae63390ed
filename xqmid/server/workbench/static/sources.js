// The sources and views, with their schemas and health.

import { call } from "./calls.js";
import { byId, counted, make } from "./dom.js";
import { runQuery } from "./query.js";

const STATES = { drift: "Drifted", blocked: "Blocked", failed: "Failed" };

/** Each card and its check, by what it shows, so that an unchanged source keeps its health in a new listing. */
let cards = new Map();

export function showSources({ entries }) {
  const keyed = entries.map((entry) => [JSON.stringify(entry), entry]);
  const unchanged = keyed.map(([key]) => key).join() === [...cards.keys()].join();
  cards = new Map(keyed.map(([key, entry]) => [key, cards.get(key) ?? cardOf(entry)]));
  if (!unchanged) byId("source-list").replaceChildren(...[...cards.values()].map(({ card }) => card));
  byId("no-sources").hidden = entries.length > 0;
  byId("check-all").hidden = !entries.length;
}

byId("check-all").onclick = async () => {
  for (const { check } of cards.values()) await check?.();
};

function cardOf(entry) {
  const isSource = entry.kind === "source";
  const health = make("span", { className: "health", role: "status" }, "Not checked");
  const findings = make("div");
  const action = (name, onclick) =>
    make("button", { type: "button", ariaLabel: `${name} ${entry.name}`, onclick }, name);
  const check = isSource ? () => showHealth(entry.name, health, findings) : null;
  const card = make(
    "article",
    { className: "card source", ariaLabel: entry.name },
    make(
      "div",
      { className: "bar" },
      make("h2", {}, entry.name, " ", make("small", {}, entry.kind)),
      isSource && health,
    ),
    facts(entry).map((fact) => make("p", { className: "faint" }, fact)),
    make("ul", { className: "schema", ariaLabel: "Fields" }, entry.fields.map(fieldOf)),
    findings,
    make(
      "div",
      { className: "controls" },
      action("Query", () => runQuery(entry)),
      check && action("Check", check),
      make("div", { className: "links" }, linksOf(entry)),
    ),
  );
  return { card, check };
}

function facts({ pages, members, key, parameters, domain }) {
  return [
    pages.join(", "),
    members.length && `Of ${members.join(", ")}${key.length ? `, merged on ${key.join(" and ")}` : ""}`,
    parameters.length && `Parameters: ${parameters.map(({ name }) => name).join(", ")}`,
    domain && `Domain: ${domain}`,
  ].filter(Boolean);
}

function fieldOf({ path, type, repeated }) {
  const kind = [type, repeated && "repeated"].filter(Boolean).join(", ");
  return make("li", {}, make("code", {}, path), " ", make("small", {}, kind));
}

function linksOf({ name, parameters, fields, ruled }) {
  const complete = parameters.every((each) => "default" in each);
  const endings = [...(complete ? ["xml", "json", "csv"] : []), fields.length && "xsd", ruled && "xq"];
  return endings.filter(Boolean).map((ending) => {
    const text = ending === "xq" ? "Rule" : ending.toUpperCase();
    return make(
      "a",
      { href: `/sources/${encodeURIComponent(name)}.${ending}`, ariaLabel: `${text} of ${name}` },
      text,
    );
  });
}

async function showHealth(name, health, findings) {
  const say = (text, tone) => Object.assign(health, { textContent: text, className: `health ${tone}` });
  say("Checking…", "");
  findings.replaceChildren();
  const show = (className, messages) => findings.append(make("p", { className }, messages.join("\n")));
  try {
    const { state, records, messages } = await call(`health/${encodeURIComponent(name)}`, {});
    const sound = state === "ok";
    say(sound ? `OK: ${counted(records, "record")}` : STATES[state], sound ? "good" : "bad");
    show(sound ? "notice" : "problem", messages);
  } catch (error) {
    say("Not checked", "");
    show("problem", [error.message]);
  }
}
