// Shows the pane that the URL's fragment names. Loading the page reads the catalogue and nothing else.

import { showDomains } from "./adding.js";
import { call } from "./calls.js";
import { byId } from "./dom.js";
import { showHelp } from "./query.js";
import { showSources } from "./sources.js";

const links = [...document.querySelectorAll("nav a")];

async function readWorkspace() {
  const problem = byId("workspace-problem");
  try {
    const workspace = await call("workspace");
    problem.textContent = "";
    for (const each of document.querySelectorAll("[data-local]")) each.hidden = !workspace.local;
    showSources(workspace);
    showHelp(workspace);
    showDomains(workspace);
  } catch (error) {
    problem.textContent = error.message;
  }
}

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

addEventListener("hashchange", () => {
  showPane().focus();
  readWorkspace();
});

await readWorkspace();
showPane();
