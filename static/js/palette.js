// The command palette: the page's elements with data-command, and memories from the server.
import { find, findAll, on } from "./dom.js";
import { mayLeavePane, open } from "./navigation.js";

const palette = find("#palette");
const input = find("#palette-input");
const options = () => findAll("[role=option]", palette);
let answered = ""; // the words that the memories on show were found by
let isEnterWaiting = false;

export function togglePalette() {
  if (palette.open) return palette.close();
  if (find("dialog[open]")) return;
  input.value = answered = "";
  isEnterWaiting = false;
  find("#palette-hits").replaceChildren();
  listActions();
  palette.showModal();
}

function listActions() {
  const words = input.value.toLowerCase().split(/\s+/);
  const commands = findAll("#detail [data-command], #toasts [data-command]").concat(findAll("[data-command]"));
  const matching = [...new Set(commands)].filter(({ dataset }) =>
    words.every((word) => ` ${dataset.command.toLowerCase()}`.includes(` ${word}`)),
  );
  find("#palette-actions").replaceChildren(...matching.map(optionFor));
  choose(options()[0]);
}

function optionFor({ dataset }, position) {
  const option = document.createElement("div");
  Object.assign(option, { role: "option", id: `command-${position}` });
  option.dataset.runs = dataset.command;
  option.appendChild(document.createElement("span")).textContent = dataset.command;
  if (dataset.key) option.appendChild(document.createElement("kbd")).textContent = dataset.key;
  return option;
}

function choose(chosen) {
  for (const option of options()) option.ariaSelected = String(option === chosen);
  if (chosen) input.setAttribute("aria-activedescendant", chosen.id);
  else input.removeAttribute("aria-activedescendant");
  chosen?.scrollIntoView({ block: "nearest" });
}

function run({ dataset }) {
  palette.close();
  if (dataset.address) return mayLeavePane() && open(dataset.address);
  findAll("[data-command]").find((element) => element.dataset.command === dataset.runs)?.click();
}

// Enter can be faster than the search, and must not open what the earlier letters found.
function runChosen() {
  const chosen = find("[aria-selected=true]", palette);
  isEnterWaiting = !chosen?.dataset.runs && answered !== input.value;
  if (chosen && !isEnterWaiting) run(chosen);
}

input.addEventListener("input", () => {
  isEnterWaiting = false;
  listActions();
});
input.addEventListener("keydown", (event) => {
  const all = options();
  const position = all.findIndex((option) => option.ariaSelected === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) choose(all.at((position + step) % all.length));
  else if (event.key === "Enter" && !event.isComposing) runChosen();
  else return;
  event.preventDefault();
});

on("click", "#palette [role=option]", run);
on("click", ".palette-button", togglePalette);
on("htmx:after:swap", "#palette-input", (_, { detail }) => {
  answered = new URL(detail.ctx.request.action, location.href).searchParams.get("q") ?? "";
  choose(find("[aria-selected=true]", palette) ?? options()[0]);
  if (isEnterWaiting && palette.open) runChosen();
});
