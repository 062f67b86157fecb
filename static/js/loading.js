// Bringing the page, or one pane of it, in line with the address bar.
import { findAll } from "./dom.js";

const newest = new Map(); // for each target, its last request
let underWay = 0;
let isRefreshWanted = false;
let isRefreshing = false;

export async function load(target, extra = {}) {
  const asked = location.href;
  const url = new URL(asked);
  for (const [name, value] of Object.entries(extra)) url.searchParams.set(name, value);
  const isWhole = target === "#page";
  const ticket = {};
  newest.set(target, ticket);
  // An answer that was overtaken would put an older view over a newer one.
  const isStillWanted = () => newest.get(target) === ticket && (!isWhole || location.href === asked);
  underWay += 1;
  await htmx.ajax("GET", url.pathname + url.search, {
    source: target,
    target,
    swap: isWhole ? "outerMorph" : "innerMorph",
    select: isWhole ? "#page" : undefined,
    isStillWanted,
  });
  underWay -= 1;
  if (isWhole && location.href !== asked) isRefreshWanted = true;
  if (isRefreshWanted) refresh();
  return isStillWanted();
}

// The whole page, with as many rows as it shows now. Waits for loads that are under way.
export async function refresh() {
  isRefreshWanted = true;
  if (underWay || isRefreshing) return;
  isRefreshWanted = false;
  isRefreshing = true;
  const shown = findAll("[data-counted-as]").map((list) => [
    list.dataset.countedAs,
    findAll("[data-row]", list).length,
  ]);
  await load("#page", Object.fromEntries(shown));
  isRefreshing = false;
  if (isRefreshWanted) refresh();
}

document.addEventListener("htmx:before:swap", (event) => {
  const { ctx } = event.detail;
  if (ctx.isStillWanted?.() === false) event.preventDefault();
  // Such as a proxy's error page, which must not take the place of a pane or a draft.
  if (ctx.response?.status >= 500 && !ctx.hx.reswap) {
    event.preventDefault();
    document.dispatchEvent(new CustomEvent("failed", { detail: ctx }));
  }
});
