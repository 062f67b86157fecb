// Selecting many rows, for one action with one Undo.
import { afterEachSwap, find, findAll, on } from "./dom.js";

const boxes = (within) => findAll(".pick input", within);
let lastClicked;

function showCount() {
  const label = find("#selected");
  if (label) label.textContent = `${findAll(".pick :checked").length} selected`;
}

export function selectAll(checked, within) {
  for (const box of boxes(within)) box.checked = checked;
  showCount();
}

on("click", ".pick input", (box, { shiftKey }) => {
  const all = boxes();
  const [from, to] = [all.indexOf(lastClicked), all.indexOf(box)].sort((a, b) => a - b);
  if (shiftKey && from >= 0) for (const each of all.slice(from, to + 1)) each.checked = box.checked;
  lastClicked = box;
  showCount();
});

on("click", "[data-select]", (button) => selectAll(button.dataset.select === "all"));
document.addEventListener("finished", () => selectAll(false));
afterEachSwap(showCount);
