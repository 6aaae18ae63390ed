// Writes what the browser has worked out into the page's own attributes, and returns the HTML.
([relation, jsonUrls]) => {
  window.xqmidMore.restore();
  const properties = [
    "font-family", "font-size", "font-style", "font-weight", "text-align", "color", "text-decoration",
  ];
  const read = (style, name) => style.getPropertyValue(name === "text-decoration" ? name + "-line" : name);

  // Everything is read before anything is written, so that layout is computed once.
  const notes = new Map();
  for (const element of document.querySelectorAll("html, body, body *")) {
    const style = getComputedStyle(element);
    const parent = notes.get(element.parentElement);
    const values = properties.map((name) => read(style, name));
    // CSS does not inherit decoration, yet a link's underline runs through all that is inside it.
    if (parent && values.at(-1) === "none") values[values.length - 1] = parent.values.at(-1);
    const undisplayed = style.display === "none";
    const gone = undisplayed || Boolean(parent?.gone);
    const block = !gone && !["inline", "contents"].includes(style.display);
    const box = block ? element.getBoundingClientRect() : null;
    const seen = !gone && style.visibility === "visible";
    notes.set(element, { parent, values, gone, undisplayed, box, seen });
  }
  // A visible element shows through an invisible one around it.
  for (const note of [...notes.values()].reverse()) if (note.seen && note.parent) note.parent.seen = true;

  // The copy lies in a document without a window, where no script can react to the changes.
  const root = document.implementation.createHTMLDocument("").importNode(document.documentElement, true);
  const copies = [root, ...root.querySelectorAll("body, body *")];
  [...notes.values()].forEach(({ parent, values, box, seen, undisplayed }, index) => {
    const write = (name, value) =>
      value === null ? copies[index].removeAttribute(name) : copies[index].setAttribute(name, value);
    const changed = properties.flatMap((name, at) =>
      values[at] === parent?.values[at] ? [] : `${name}: ${values[at]}`);
    const sides = box && [box.x + scrollX, box.y + scrollY, box.width, box.height];
    write("data-xqmid-style", seen && changed.length ? changed.join("; ") : null);
    write("data-xqmid-box", seen && sides ? sides.map(Math.round).join(" ") : null);
    write("data-xqmid-hidden", !seen && (parent?.seen || undisplayed) ? "" : null);
  });
  // The copy is sent as UTF-8, so its links must say how the page's own encoding spells their queries.
  for (const link of document.characterSet === "UTF-8" ? [] : root.querySelectorAll("a[href*='?']")) {
    const written = link.getAttribute("href");
    const query = Object.assign(document.createElement("a"), { href: "http://x/" + written.match(/\?[^#]*/) }).search;
    link.setAttribute("href", written.replace(/\?[^#]*[^\0-~][^#]*/, () => query));
  }
  for (const href of new Set(jsonUrls)) {
    root.querySelector("head")?.append(Object.assign(root.ownerDocument.createElement("link"), { rel: relation, href }));
  }
  return (document.compatMode === "BackCompat" ? "" : "<!DOCTYPE html>") + root.outerHTML.toWellFormed();
}
