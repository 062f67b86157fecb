// The tabs lead on to the scope that is chosen, so that a project is picked only once.
import { afterEachSwap, find, findAll } from "./dom.js";

function chosenScope() {
  const stated = find("[data-scope]");
  if (stated) return stated.dataset.scope;
  // The menu has its id, where the address may have a name. It may also show one that nobody chose.
  return new URLSearchParams(location.search).has("scope") && find("#scope")?.value;
}

afterEachSwap(() => {
  const scope = chosenScope();
  for (const link of findAll("[data-keeps-scope]")) link.search = scope ? new URLSearchParams({ scope }) : "";
});

// On a phone the views of a tab scroll sideways, and the open one may lie past the edge.
const view = find(".sections [aria-current]");
if (view) view.parentElement.scrollLeft = view.offsetLeft - (view.parentElement.clientWidth - view.offsetWidth) / 2;
