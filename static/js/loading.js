// Bringing the page, or one pane of it, in line with the address bar.
import { findAll, on } from "./dom.js";

const newest = new Map(); // for each target, its last request
let underWay = 0;
let isRefreshWanted = false;
let isRefreshing = false;
let timesPaged = 0;

export async function load(target, extra = {}, isOutdated = () => false) {
  const asked = location.href;
  const url = new URL(asked);
  for (const [name, value] of Object.entries(extra)) url.searchParams.set(name, value);
  const isWhole = target === "#page";
  const ticket = {};
  newest.set(target, ticket);
  // An answer that was overtaken would put an older view over a newer one.
  const hasMovedOn = () => isWhole && (location.href !== asked || isOutdated());
  const isStillWanted = () => newest.get(target) === ticket && !hasMovedOn();
  underWay += 1;
  await htmx.ajax("GET", url.pathname + url.search, {
    source: target,
    target,
    swap: isWhole ? "outerMorph" : "innerMorph",
    select: isWhole ? "#page" : undefined,
    isStillWanted,
  }).catch(() => newest.delete(target)); // the pane has left with its page
  underWay -= 1;
  if (hasMovedOn()) isRefreshWanted = true;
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
  const pagedBefore = timesPaged;
  await load("#page", Object.fromEntries(shown), () => timesPaged !== pagedBefore);
  isRefreshing = false;
  if (isRefreshWanted) refresh();
}

// More rows must fit the list that asked for them, so they never cross with a refresh or a filter.
on("htmx:before:request", ".more, .older", (element, { detail: { ctx } }) => {
  const address = element.getAttribute("hx-get");
  ctx.isStillWanted = () => element.getAttribute("hx-get") === address;
  ctx.isPaging = true;
  timesPaged += 1;
  underWay += 1;
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!ctx.isPaging) return;
  underWay -= 1;
  if (isRefreshWanted) refresh();
});

// A live update may remove a button before its answer is here, and htmx would then drop the toast.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.hx.reswap === "none" && !ctx.sourceElement.isConnected) ctx.target = ctx.sourceElement = document.body;
});

document.addEventListener("htmx:before:swap", (event) => {
  const { ctx, tasks } = event.detail;
  if (ctx.isStillWanted?.() === false) event.preventDefault();
  // htmx swaps in any answer. A proxy's error or sign-in page must not take the place of ours.
  // Of a whole page we always select a part, and our own errors come with HX-Reswap.
  const first = tasks[0]?.fragment.firstElementChild;
  const isForeign = ctx.select ? !first : first?.tagName === "BODY";
  if ((ctx.response?.status >= 400 || isForeign) && !ctx.hx.reswap) {
    event.preventDefault();
    document.dispatchEvent(new CustomEvent("failed", { detail: ctx }));
  }
});
