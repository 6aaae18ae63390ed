// Building the page. Strings only ever become text nodes, so nothing from a site can turn into markup.

export const byId = (id) => document.getElementById(id);

/** An element with these properties. A name with a dash is an attribute; children that are false are left out. */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

/** Keeps a labelled input in `holder` for each name, with what was typed in it. Gives the values that are set. */
export function namedInputs(holder, names, caption) {
  const old = new Map([...holder.querySelectorAll("input")].map((input) => [input.name, input]));
  const inputs = [...new Set(names)].map((name) => old.get(name) ?? make("input", { type: "text", name }));
  if (inputs.length !== old.size || inputs.some((input) => !input.isConnected)) {
    holder.replaceChildren(
      ...inputs.map((input) => make("label", {}, make("code", {}, caption(input.name)), input)),
    );
  }
  return Object.fromEntries(inputs.filter((input) => input.value).map((input) => [input.name, input.value]));
}
