// What the browser keeps of the user's work, apart for each workspace.

let workspace;

export function openStorage(id) {
  workspace = id;
}

export const recall = (name) => JSON.parse(localStorage.getItem(`xqmid-${workspace}-${name}`));

export function keep(name, value) {
  localStorage.setItem(`xqmid-${workspace}-${name}`, JSON.stringify(value));
}
