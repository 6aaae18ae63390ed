// The frame that shows a page with its regions highlighted. The page itself runs nothing.

import { byId } from "./dom.js";
import { indexPage, isBlank } from "./marks.js";

const DESKTOP_WIDTH = 1000;
const SMALLEST_SCALE = 0.5;

const frame = byId("view");
let shown;
let chosen = "";
/** The regions, in the order in which clicks reach them. */
let ranking = [];
let picked;
let loaded;

export const onRegion = (listener) => (picked = listener);
export const onPage = (listener) => (loaded = listener);

export function showPage(key, choices) {
  ranking = choices.toSorted((a, b) => b.apart - a.apart);
  if (key !== shown) frame.contentWindow.location.replace(`${location.origin}/workbench/drafts/${key}/view`);
  shown = key;
}

/** Makes one region stand out, or none, and scrolls to it unless it was picked on the page. */
export function highlight(number, { scroll = true } = {}) {
  chosen = String(number ?? "");
  frame.contentDocument?.documentElement?.setAttribute("data-xqmid-chosen", chosen);
  if (scroll) reveal(`[data-xqmid-regions~="${chosen}"]`);
}

/** Scrolls to the first element that a selector gives, unless any of them is in sight. */
export function reveal(selector) {
  const tops = [...(frame.contentDocument?.querySelectorAll(selector) ?? [])].map(
    (each) => each.getBoundingClientRect().top,
  );
  const height = frame.contentDocument && frame.contentWindow.innerHeight;
  if (tops.length && !tops.some((top) => top >= 0 && top < height / 2))
    frame.contentWindow.scrollBy(0, tops[0] - height / 5);
}

/** Picks the best region around an element, unless that lies in the chosen one. */
export function pickAround(element) {
  const around = ({ number }) => element.closest(`[data-xqmid-regions~="${number}"]`);
  const region = !around({ number: chosen }) && ranking.find(around);
  if (region) picked(region);
}

/** Takes out of the mouse's way what shows nothing, and out of the reader's way what floats above the page. */
function clear(page) {
  const elements = [...page.body.querySelectorAll("*")];
  const floating = elements.filter((each) => /fixed|sticky/.test(getComputedStyle(each).position));
  for (const each of floating) each.dataset.xqmidFloating = "";
  for (const each of elements) {
    if (isBlank(each) && !each.matches("img, :has(img)")) each.dataset.xqmidBare = "";
  }
}

frame.onload = () => {
  const page = frame.contentDocument;
  if (!page?.body?.dataset.xqmidNode) return;
  indexPage(page);
  clear(page);
  highlight(chosen);
  loaded(page);
};

new ResizeObserver(([{ contentRect }]) => {
  frame.style.setProperty(
    "--scale",
    Math.min(1, Math.max(SMALLEST_SCALE, contentRect.width / DESKTOP_WIDTH)),
  );
}).observe(byId("stage"));
