// Every view has an address. The list stays in place while the pane beside it changes.
import { at } from "./address.js";
import { afterEachSwap, find, findAll, on } from "./dom.js";
import { hasUnkeptDraft } from "./editor.js";
import { load, refresh } from "./loading.js";

const FILTERS = ["q", "scope", "shelf", "type", "source", "status", "sort"];
const PAUSE_BEFORE_SEARCHING_TEXT = 300;
let textSearch;
let paneLoad;
let shown = new URL(location.href);

const filtersOf = (url) => FILTERS.map((name) => url.searchParams.get(name) ?? "").join("\n");

function withValues(address, values) {
  const url = new URL(address, location.href);
  for (const [name, value] of values) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}

function setAddress(url, replace) {
  const fromList = replace ? history.state?.fromList : location.pathname === at("/memories");
  history[replace ? "replaceState" : "pushState"]({ fromList }, "", url);
  shown = url;
}

export async function open(address, { replace = false } = {}) {
  if (!find("#detail")) return location.assign(address);
  const now = new URLSearchParams(location.search);
  const url = withValues(address, FILTERS.map((name) => [name, now.get(name)]));
  setAddress(url, replace || url.href === location.href);
  await showPane();
}

// Another page, in the place of this one, so that a toast and its Undo stay.
export async function show(address) {
  const url = new URL(address, location.href);
  setAddress(url, url.pathname === location.pathname || Boolean(find(".editor")));
  await load("#page");
}

export const mayLeavePane = () =>
  !hasUnkeptDraft() || confirm("This draft is kept only on this page. Leave it behind?");

export function backToList() {
  if (history.state?.fromList) history.back();
  else open(at("/memories"));
}

export async function paneIsShown() {
  for (let awaited; awaited !== paneLoad; ) await (awaited = paneLoad);
}

async function showPane() {
  const before = find("#detail > *");
  const [paneId, memoryId] = [before.id, before.dataset.memory];
  paneLoad = load("#detail");
  if (!(await paneLoad)) return false;
  const pane = find("#detail .pane");
  if (pane?.id === paneId) return true;
  find("#detail").scrollTop = 0;
  const isListInReach = getComputedStyle(find("#list-pane")).visibility === "visible";
  if (!pane) find(`[data-row="${memoryId}"]`)?.focus({ preventScroll: true });
  else if (pane.contains(document.activeElement)) return true; // the editor has chosen a field
  else if (!isListInReach || document.activeElement === document.body) find("#detail").focus();
  return true;
}

async function showList(extra) {
  const isShown = await load("#list-pane", extra);
  if (isShown) find("#results").scrollTop = 0;
  return isShown;
}

on("click", "a[href]", (link, event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!isPlain || !find("#detail") || link.origin !== location.origin || link.matches("[data-shows]")) return;
  const opensPane = link.pathname.startsWith(at("/memories/"));
  if (!opensPane && !link.matches("[data-back], [data-discard]")) return;
  event.preventDefault();
  if (!link.matches("[data-discard]") && !mayLeavePane()) return;
  link.closest("dialog")?.close();
  if (opensPane) open(link.href, { replace: link.matches("[data-replace]") });
  else backToList();
});

on("input", "#filters", (form, { target }) => {
  const isTyping = target.name === "q";
  const url = withValues(location.href, new FormData(form));
  setAddress(url, isTyping && shown.searchParams.has("q"));
  history.replaceState({ fromList: false }, ""); // the list behind us had other filters
  clearTimeout(textSearch);
  if (!isTyping || !target.value.trim()) return showList();
  const quick = showList({ quick: 1 });
  // After the quick answer, which a second request would cancel.
  textSearch = setTimeout(async () => (await quick) && showList(), PAUSE_BEFORE_SEARCHING_TEXT);
});

on("submit", "#filters", async (_, event) => {
  event.preventDefault();
  clearTimeout(textSearch);
  await showList();
  find("#rows [data-row]")?.focus();
});

on("submit", "[data-navigates]", (_, event) => event.preventDefault()); // Enter also fires "change"

on("change", "[data-navigates]", (form) => {
  setAddress(withValues(location.href, new FormData(form)), false);
  load(form.closest("#detail") ? "#detail" : "#page");
});

addEventListener("popstate", async () => {
  const [before, now] = [shown, new URL(location.href)];
  if (before.pathname !== now.pathname && !mayLeavePane()) return setAddress(before, false);
  shown = now;
  const isSameList = find("#detail") && filtersOf(before) === filtersOf(now);
  if (!(await (isSameList ? showPane() : load("#page")))) return;
  // A field that was typed in no longer follows its attribute.
  for (const form of findAll(isSameList ? "[data-navigates]" : "#filters, [data-navigates]")) form.reset();
});

addEventListener("pageshow", (event) => event.persisted && refresh());

afterEachSwap(() => {
  if (!find("#detail")) return;
  const pane = find("#detail .pane");
  for (const row of findAll("#rows [data-row]")) {
    if (row.dataset.row === pane?.dataset.memory) row.setAttribute("aria-current", "true");
    else row.removeAttribute("aria-current");
  }
  // After htmx, which sets the title of a whole page once it has swapped.
  queueMicrotask(() => (document.title = `${pane?.dataset.title ?? "Memories"} · Recollate`));
});
