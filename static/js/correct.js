// Correct starts from the text that is selected, and makes only the edits that it has previewed.
import { find, on } from "./dom.js";

const LONGEST_CLAIM = 2000;

// Before the click, which on a phone ends the selection.
document.addEventListener("selectionchange", () => {
  const link = find("a[data-corrects]");
  if (!link || link.matches(":active")) return;
  const selection = getSelection();
  const words = find("#detail .pane").contains(selection.anchorNode) ? selection.toString().trim() : "";
  const url = new URL(link.href);
  if (words) url.searchParams.set("wrong", words.slice(0, LONGEST_CLAIM));
  else url.searchParams.delete("wrong");
  link.href = url;
});

on("input", ".claim", () => {
  const footer = find("#preview > footer");
  if (!footer) return;
  find("button", footer).disabled = true;
  find("[role=status]", footer).textContent = "The form has changed. Preview again first.";
});
