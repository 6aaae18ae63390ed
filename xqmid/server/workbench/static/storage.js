// What the browser keeps of the user's work, apart for each workspace.

/** What was kept in another form is left unread. */
const VERSION = 1;
let prefix;

export function openStorage(workspace) {
  prefix = `xqmid-${VERSION}-${workspace}`;
}

export const recall = (name) => JSON.parse(localStorage.getItem(`${prefix}-${name}`));

export function keep(name, value) {
  localStorage.setItem(`${prefix}-${name}`, JSON.stringify(value));
}
