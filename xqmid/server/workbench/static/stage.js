// The frame that shows a page with its regions highlighted. The page itself runs nothing.

import { byId } from "./dom.js";

const DESKTOP_WIDTH = 1100;
const SMALLEST_SCALE = 0.5;

const frame = byId("view");
let chosen = "";
/** The regions' numbers, in the order in which clicks reach them. */
let ranking = [];
let onPick;

export function showPage(draft, choices, pick) {
  ranking = choices.toSorted((a, b) => b.apart - a.apart).map(({ number }) => String(number));
  onPick = pick;
  frame.contentWindow.location.replace(`${location.origin}/workbench/drafts/${draft}/view`);
}

/** Makes one region stand out, or none, and scrolls to it unless it was picked on the page. */
export function highlight(number, { scroll = true } = {}) {
  chosen = String(number ?? "");
  const page = frame.contentDocument;
  if (!page?.body) return;
  page.documentElement.dataset.xqmidChosen = chosen;
  const top = page.querySelector(`[data-xqmid-regions~="${chosen}"]`)?.getBoundingClientRect().top;
  const height = frame.contentWindow.innerHeight;
  if (scroll && (top < 0 || top > height / 3)) frame.contentWindow.scrollBy(0, top - height / 5);
}

/** A click picks the best region at that spot. Where that is the chosen one, it moves on to the next. */
function clicked({ target }) {
  const here = new Set();
  for (let node = target; node; node = node.parentElement) {
    for (const number of node.getAttribute("data-xqmid-regions")?.split(" ") ?? []) here.add(number);
  }
  const found = ranking.filter((number) => here.has(number));
  if (found.length) onPick(Number(found[(found.indexOf(chosen) + 1) % found.length]));
}

frame.onload = () => {
  frame.contentWindow.addEventListener("click", clicked);
  highlight(chosen);
};

new ResizeObserver(([{ contentRect }]) => {
  frame.style.setProperty(
    "--scale",
    Math.min(1, Math.max(SMALLEST_SCALE, contentRect.width / DESKTOP_WIDTH)),
  );
}).observe(byId("stage"));
