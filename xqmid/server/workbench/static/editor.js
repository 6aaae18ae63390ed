// The query's text area, and the lines under it that give it numbers, marks and the caret's place.

import { byId, make } from "./dom.js";

export const editor = byId("query-text");
const lines = byId("query-lines");

export function showLines() {
  lines.replaceChildren(...editor.value.split("\n").map((line) => make("div", {}, line)));
  editor.ariaInvalid = null;
}

/** Types at the caret, or over the selection. */
export function type(text) {
  byId("query-pane").hidden = false;
  editor.focus({ preventScroll: true });
  // Unlike setting the value, this can be undone with Ctrl+Z.
  document.execCommand("insertText", false, text);
}

/** Where the caret is drawn, from the editor's corner. It must follow a character on its line. */
export function caretPlace() {
  const before = editor.value.slice(0, editor.selectionStart).split("\n");
  const range = new Range();
  range.setStart(lines.children[before.length - 1].firstChild, before.at(-1).length);
  range.collapse(true);
  const [caret, corner] = [range.getBoundingClientRect(), lines.getBoundingClientRect()];
  return { left: caret.left - corner.left, top: caret.bottom - corner.top };
}

/** Marks the line and the word that an error names, and puts the caret there. */
export function markFault({ line, column }) {
  const texts = editor.value.split("\n");
  const row = Math.min(line, texts.length) - 1;
  const before = [...texts[row]].slice(0, Math.max(column - 1, 0)).join("");
  const [, word, after] = texts[row].slice(before.length).match(/^(\s*\S*)([^]*)$/);
  lines.children[row].replaceWith(
    make("div", { className: "faulty" }, before, make("mark", {}, word), after),
  );
  const caret = texts.slice(0, row).reduce((sum, text) => sum + text.length + 1, before.length);
  editor.ariaInvalid = "true";
  editor.focus();
  editor.setSelectionRange(caret, caret);
  lines.children[row].scrollIntoView({ block: "nearest" });
}

editor.addEventListener("input", showLines);
