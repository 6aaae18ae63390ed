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

export const button = (text, onclick, properties) =>
  make("button", { type: "button", onclick, ...properties }, text);

export const remark = (text, className = "faint") => make("p", { className }, text);

/** A button that opens a list of buttons and links. */
export function menu(text, ariaLabel, items) {
  const list = make("div", { onclick: () => (holder.open = false) }, items);
  const holder = make(
    "details",
    { className: "menu" },
    make("summary", { className: "button", ariaLabel }, text),
    list,
  );
  holder.addEventListener(
    "focusout",
    ({ relatedTarget }) => (holder.open &&= holder.contains(relatedTarget)),
  );
  holder.onkeydown = ({ key }) => {
    if (key === "Escape") holder.open = false;
  };
  return holder;
}

export function onSubmit(form, act) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

export const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

/** Keeps a labelled input in `holder` for each name, with what was typed in it. Gives the values that are set. */
export function namedInputs(holder, names, caption, values = {}) {
  const inputs = () => [...holder.querySelectorAll("input")];
  for (const input of inputs()) if (!names.includes(input.name)) input.parentElement.remove();
  for (const name of names) {
    const input = make("input", { type: "text", name, value: values[name] ?? "" });
    if (!inputs().some((each) => each.name === name))
      holder.append(make("label", {}, make("code", {}, caption(name)), input));
  }
  return Object.fromEntries(
    inputs()
      .map(({ name, value }) => [name, value])
      .filter(([, value]) => value),
  );
}
