// Review: the open entry stays put through live updates, and one tap decides only one.
import { afterEachSwap, find, findAll, on } from "./dom.js";
import { show } from "./navigation.js";

let openItem;

afterEachSwap(() => {
  const address = find("#review")?.dataset.address;
  if (!address) return;
  if (address !== location.pathname + location.search) history.replaceState(history.state, "", address);
  const line = find(".review-list [aria-current]");
  if (line && line.href !== openItem) line.scrollIntoView({ block: "nearest" });
  openItem = line?.href;
});

// Until the next entry is here, whose buttons are enabled again.
function holdButtons() {
  for (const button of findAll("[data-decides-once]")) button.disabled = true;
}

on("click", "[data-shows]", (control, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  holdButtons();
  show(control.href ?? control.dataset.shows);
});

document.addEventListener("finished", ({ detail }) => detail.show && holdButtons());

// The second half of a double tap would decide on an entry that nobody has read.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("[data-decides-once]") && event.stopPropagation(),
  { capture: true },
);

on("click", "[data-focuses]", ({ dataset }) => document.getElementById(dataset.focuses).focus());
