// Suggestions: the chosen fix and its edit, what a decision sends, and where the focus goes next.
import { at } from "./address.js";
import { afterEachSwap, find, findAll, on } from "./dom.js";
import { selectAll } from "./selection.js";

const cards = () => findAll(".suggestion");
const selected = () => cards().filter((card) => find(".pick :checked", card));
let next; // the ids of the cards being decided, and of those that may take the focus after them

on("htmx:config:request", "[data-decides], .edited textarea", (control, { detail }) => {
  const own = control.closest(".suggestion");
  const meant = own ? [own] : selected();
  const { body } = detail.ctx.request;
  const needsFix = /approve|preview/.test(control.getAttribute("hx-post"));
  if (!needsFix) body.set("suggestion", meant.map((card) => card.dataset.row).join(" "));
  for (const card of needsFix ? meant : []) {
    const [id, edit] = [card.dataset.row, find(".edited textarea", card)];
    body.append("choice", [id, find(".decision", card).dataset.mark, find(".fixes :checked", card)?.value].join(":"));
    if (edit && edit.value !== edit.defaultValue) body.set(`text-${id}`, edit.value);
  }
  if (!control.matches("[data-decides]")) return;
  const [all, place] = [cards(), cards().indexOf(meant[0])];
  const near = [...all.slice(place), ...all.slice(0, place).reverse()];
  next = { first: meant[0]?.id, near: near.map(({ id }) => id) };
});

afterEachSwap(() => {
  if (!next || document.getElementById(next.first)) return;
  const card = next.near.map((id) => document.getElementById(id)).find(Boolean);
  next = null;
  if (document.activeElement.closest(".suggestion, form, dialog")) return; // a person was quicker
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
});

on("change", ".fixes input", (radio) => {
  const card = radio.closest(".suggestion");
  const panel = find(".fix", card);
  panel.replaceChildren(); // at once, or one fix's edit could be sent with another
  const address = at(`/suggestions/fix?suggestion=${card.dataset.row}&fix=${radio.value}`);
  htmx.ajax("GET", address, { source: panel, target: panel, isStillWanted: () => radio.checked });
});

// A fix with no text of its own is edited on the page that it leads to.
on("click", "[data-edit-fix]", (button) => {
  const card = button.closest(".suggestion");
  const edited = find(".edited", card);
  if (!edited) return find(".awaited", card) || find("[data-way-on]", card)?.click();
  edited.hidden = false;
  find("textarea", edited).focus();
});

on("keydown", ".edited textarea", (field, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) find(".approve", field.closest(".suggestion")).click();
});

on("click", "[data-select-group]", (button) => selectAll(true, button.closest("section")));

// The editor comes back to this list. Not in the template: a card's buttons outlive a change of filter.
afterEachSwap(() => {
  for (const link of findAll("[data-way-on][href*='beside=']")) {
    const values = new URLSearchParams(link.search);
    values.set("filters", location.search.slice(1));
    link.search = values;
  }
});
