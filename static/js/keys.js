// The keyboard. An element with data-key is clicked by that key, and one with data-row-key
// while its row has the focus or it lies in data-takes-keys;
// templates/parts/keys.html lists them.
import { at } from "./address.js";
import { find, findAll } from "./dom.js";
import { backToList, mayLeavePane, paneIsShown } from "./navigation.js";
import { togglePalette } from "./palette.js";
import { selectAll } from "./selection.js";

const SEQUENCE_MILLISECONDS = 1500;
const TYPED_IN = "input:not([type=checkbox], [type=radio]), textarea, select";
const PANE_KEYS = ["c", "e", "p", "#"];
let goPressedAt = -Infinity;

const focusedRow = () => document.activeElement.closest(".row, [data-row]:not(a)");

function moveFocus(step) {
  const rows = findAll(find("#rows") ? "#rows [data-row]" : "[data-row]");
  const current = focusedRow() ?? find("#rows [aria-current]");
  const position = rows.findIndex((row) => current?.contains(row));
  const next = rows[position < 0 ? 0 : position + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

// With rows selected, the key is meant for them all.
function rowKeyed(key) {
  const within = find(".pick :checked") ? find("#bulk") : (focusedRow() ?? find("[data-takes-keys]"));
  return within && findAll("[data-row-key]", within).find((element) => element.dataset.rowKey === key);
}

function escape(target) {
  const menu = find(".menu[open]");
  if (menu) {
    menu.open = false;
    find("summary", menu).focus();
  } else if (target.matches("#search") && target.value) return false; // the browser clears it
  else if (target.matches(TYPED_IN) && focusedRow()) focusedRow().focus();
  else if (target.matches(TYPED_IN)) target.blur();
  else if (find(".pick :checked")) selectAll(false);
  else if (location.pathname.startsWith(at("/memories/")) && mayLeavePane()) backToList();
}

// Each returns false to leave the key to the browser.
const PLAIN_KEYS = {
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  x: () => focusedRow()?.querySelector(".pick input")?.click(),
  r: () => focusedRow()?.querySelector(".revert")?.click(),
  g: () => void (goPressedAt = performance.now()),
  "/": () => (find("#search")?.checkVisibility({ visibilityProperty: true }) ? find("#search").select() : togglePalette()),
  Enter: (target) => target.matches("[data-row]:not(a)") && void find("a", target)?.click(),
};

function handle({ key, target, ctrlKey, metaKey, altKey, isComposing, repeat }) {
  if (isComposing || !key) return false;
  if ((ctrlKey || metaKey) && !altKey) {
    if (key.toLowerCase() === "k") return togglePalette();
    const editor = find(".editor:has([name=text])");
    return key.toLowerCase() === "s" && Boolean(editor) && editor.requestSubmit();
  }
  if (find("dialog[open]")) return false;
  if (key === "Escape") return escape(target);
  if (key === "ArrowDown" && target.matches("#search")) return find("#rows [data-row]")?.focus();
  if (target.matches(TYPED_IN) || altKey) return false;
  const sequence = performance.now() - goPressedAt < SEQUENCE_MILLISECONDS ? `g ${key}` : key;
  goPressedAt = -Infinity;
  const own = rowKeyed(sequence);
  if (own) return repeat ? undefined : own.click(); // a held key must not run down the list
  if (Object.hasOwn(PLAIN_KEYS, sequence)) return PLAIN_KEYS[sequence](target);
  const keyed = () => findAll("[data-key]").find((element) => element.dataset.key === sequence);
  if (!PANE_KEYS.includes(sequence)) return keyed() ? keyed().click() : false;
  // These are meant for the memory just opened, not for the one that is still on screen.
  paneIsShown().then(() => keyed()?.click());
  return Boolean(find("#detail"));
}

document.addEventListener("keydown", (event) => {
  if (handle(event) !== false) event.preventDefault();
});
