// Offers the names of sources and fields as the user types.

import { byId, make } from "./dom.js";
import { caretPlace, editor, type } from "./editor.js";
import { workspace } from "./workspace.js";

const SOURCE = /\b(?:doc|collection)\(\s*["']([\p{L}\p{N}_-]*)$/u;
const FIELD = /(?:([\p{L}\p{N}_-]*)(?<!<)\/|\[|\b(?:and|or) )([\p{L}\p{N}_-]*)$/u;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const list = byId("completions");
let typed = "";
let chosen = 0;

/** The names that may go on from the text before the caret, each with what it is. */
function offersAfter(before) {
  const source = before.match(SOURCE);
  if (source) return [source[1], workspace.entries.map(({ name, kind }) => [name, kind])];
  const [, whole, start = ""] = before.match(FIELD) ?? [];
  if (!FIELD.test(before) || (whole === undefined && !start && !before.endsWith("["))) return ["", []];
  const named = workspace.entries.filter(({ name }) => new RegExp(`["']${name}["'?]`).test(editor.value));
  const fields = named.flatMap((entry) => entry.fields);
  const opening = fields.some(({ path }) => path.startsWith(`${whole}/`)) ? `${whole}/` : "";
  const below = fields.filter(({ path }) => path.startsWith(opening) && !path.includes("/", opening.length));
  return [start, below.map(({ path, type }) => [path.slice(opening.length), type])];
}

function offer() {
  const [start, names] = offersAfter(editor.value.slice(0, editor.selectionStart));
  const fitting = [...new Map(names)].filter(([name]) => name.startsWith(start));
  const option = ([name, about], at) =>
    make(
      "li",
      { role: "option", id: `completion-${at}`, onmousedown: (event) => accept(event, name) },
      name,
      make("small", {}, about),
    );
  typed = start;
  list.replaceChildren(...(fitting.some(([name]) => name === start) ? [] : fitting.map(option)));
  if (!list.children.length) return close();
  const { left, top } = caretPlace();
  Object.assign(list.style, { left: `min(${left}px, 100% - 220px)`, top: `${top}px` });
  choose(0);
}

function choose(at) {
  chosen = (at + list.children.length) % list.children.length;
  for (const each of list.children) each.ariaSelected = String(each === list.children[chosen]);
  editor.setAttribute("aria-activedescendant", list.children[chosen].id);
  list.children[chosen].scrollIntoView({ block: "nearest" });
}

function accept(event, name) {
  event.preventDefault();
  type(name.slice(typed.length));
  close();
}

export function close() {
  list.replaceChildren();
  editor.removeAttribute("aria-activedescendant");
}

editor.addEventListener("input", offer);
editor.addEventListener("blur", close);
editor.addEventListener("click", close);
editor.addEventListener("keydown", (event) => {
  if (!list.children.length || event.isComposing) return;
  if (STEPS[event.key]) {
    event.preventDefault();
    choose(chosen + STEPS[event.key]);
  } else if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) {
    accept(event, list.children[chosen].firstChild.data);
  } else if (/^(Escape|Enter|Arrow|Home|End)/.test(event.key)) {
    close();
  }
});
