// Shows the pane that the URL's fragment names, with the work that the browser has kept.

import { byId } from "./dom.js";
import { restoreDraft } from "./loading.js";
import { restoreQuery } from "./query.js";
import "./sources.js";
import { openStorage } from "./storage.js";
import { onWorkspace, readWorkspace, workspace } from "./workspace.js";

const links = [...document.querySelectorAll("nav a")];

function showPane() {
  const current = links.find((link) => link.hash === location.hash && !link.hidden) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    byId(`${link.hash.slice(1)}-pane`).hidden = link !== current;
  }
  document.title = `${current.textContent} · xqmid`;
  if (current !== links[0]) byId("saved").textContent = "";
  const pane = byId(`${current.hash.slice(1)}-pane`);
  return pane.querySelector("textarea, #address") ?? pane.querySelector("h1");
}

onWorkspace(() => {
  for (const each of document.querySelectorAll("[data-local]")) each.hidden = !workspace.local;
});
addEventListener("hashchange", () => {
  showPane().focus();
  readWorkspace();
});

await readWorkspace();
openStorage(workspace.id);
restoreQuery();
showPane();
if (workspace.local) restoreDraft();
