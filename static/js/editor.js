// The editor: its draft, the hook that follows the description, conflicts and false alarms.
import { afterEachSwap, find, findAll, on } from "./dom.js";
import { areSame, checkDraft, dropDraft, storeDraft, storedDraft, uncheckedDraft } from "./drafts.js";

const FIELDS = ["name", "type", "description", "hook", "text"];
const PAUSE_BEFORE_CHECKING = 300;
const states = new WeakMap(); // for each form: what it was opened with, and how its draft is kept

const field = (form, name) => form.elements.namedItem(name);

function valuesOf(form) {
  const present = [...FIELDS, "revision", "old_hook", "scope", "source"].filter((name) => field(form, name));
  return Object.fromEntries(present.map((name) => [name, field(form, name).value]));
}

// Another scope has other sources, which must be fetched before one can be chosen.
function chooseHome(form, scope, source) {
  const picker = field(form, "scope");
  if (picker.value === scope) return chooseSource(form, source);
  if (![...picker.options].some(({ value }) => value === scope)) return;
  picker.value = scope;
  states.get(form).awaitedSource = source;
  htmx.process(form);
  picker.dispatchEvent(new Event("change"));
}

function chooseSource(form, source) {
  for (const radio of findAll("[name=source]", form)) if (radio.value === source) radio.checked = true;
}

function fill(form, values) {
  const { scope, source, ...rest } = values;
  for (const [name, value] of Object.entries(rest)) {
    if (field(form, name) && value !== null) field(form, name).value = value;
  }
  if (scope) chooseHome(form, scope, source);
  states.get(form).description = field(form, "description")?.value;
}

const isChanged = (form) =>
  FIELDS.some((name) => field(form, name)?.value !== states.get(form).opened[name]);

function store(form) {
  const state = states.get(form);
  const mayStore = !(state.wasRefused || state.holdsSecret) && isChanged(form);
  state.isStored = mayStore && storeDraft(form.dataset.draft, valuesOf(form));
  if (!state.isStored) dropDraft(form.dataset.draft);
}

// Gives the verdict, unless the text has moved on meanwhile.
async function check(form) {
  const [state, values] = [states.get(form), valuesOf(form)];
  const verdict = await checkDraft(form.dataset.draft, values);
  if (!verdict || state.isOver || !areSame(values, valuesOf(form))) return null;
  if (state.holdsSecret !== verdict.is_secret) {
    state.holdsSecret = verdict.is_secret;
    keepDraft(form);
  }
  find("[data-holds-secret]", form).hidden = !state.holdsSecret || state.wasRefused;
  find("[data-invisible]", form).hidden = !verdict.invisible;
  find("[data-invisible] p", form).textContent = verdict.invisible;
  return verdict;
}

function checkSoon(form) {
  const state = states.get(form);
  clearTimeout(state.timer);
  state.timer = setTimeout(check, PAUSE_BEFORE_CHECKING, form);
}

// A check that is still under way must not bring the draft back.
function end(form) {
  if (states.has(form)) states.get(form).isOver = true;
}

function keepDraft(form) {
  const state = states.get(form);
  store(form);
  checkSoon(form);
  const offer = find("[data-copy-description]", form);
  if (offer) {
    const description = field(form, "description").value;
    offer.hidden = [state.opened.description, field(form, "hook").value].includes(description);
  }
}

function begin(form) {
  const opened = valuesOf(form);
  states.set(form, { opened, description: opened.description, holdsSecret: false, wasRefused: false, isStored: false });
  const draft = storedDraft(form.dataset.draft);
  if (draft) {
    fill(form, draft);
    keepDraft(form);
    find("[data-restored]", form).hidden = !isChanged(form);
  }
  const first = field(form, form.dataset.draft === "new" ? "name" : "text");
  first.focus({ preventScroll: true });
  first.setSelectionRange(0, 0);
  if (form.dataset.line && !draft) goToLine(form, Number(form.dataset.line));
}

// A line before the text is in the frontmatter.
function goToLine(form, number) {
  const text = field(form, "text");
  if (number < 0) return field(form, "description")?.focus();
  const start = text.value.split("\n").slice(0, number).reduce((sum, line) => sum + line.length + 1, 0);
  const end = text.value.indexOf("\n", start);
  // Only a caret is scrolled into view, and only as the field gains focus.
  text.blur();
  text.setSelectionRange(start, start);
  text.focus();
  text.setSelectionRange(start, end < 0 ? text.value.length : end);
}

afterEachSwap(() => {
  for (const notice of findAll("[data-draft-of]")) notice.hidden = !storedDraft(notice.dataset.draftOf);
  const form = find(".editor:has([name=text])");
  if (!form) return;
  if (!states.has(form)) begin(form);
  else if (uncheckedDraft(form.dataset.draft)) checkSoon(form); // the connection may be back
  const hasMovedOn = form.parentElement.dataset.revision > Number(field(form, "revision")?.value);
  const isExplained = form.matches(".htmx-request, :has([data-base])"); // by our own save, or a conflict
  find("[data-moved-on]", form).hidden = !hasMovedOn || isExplained;
});

on("htmx:after:settle", ".editor-notice", (notice) => {
  const form = notice.closest("form");
  if (find("[data-secret]", notice)) states.get(form).wasRefused = true;
  find("[data-restored]", form).hidden = true;
  keepDraft(form);
  find("#detail").scrollTop = 0;
});

on("htmx:after:settle", ".editor .homes", ({ form }) => {
  chooseSource(form, states.get(form).awaitedSource);
  states.get(form).awaitedSource = null;
  keepDraft(form);
});

on("input", ".editor", (form, { target }) => {
  const [state, hook] = [states.get(form), field(form, "hook")];
  if (target.name === "description") {
    if (hook?.value === state.description) hook.value = target.value;
    state.description = target.value;
  }
  keepDraft(form);
});

on("click", "[data-copy-description]", ({ form }) => {
  fill(form, { hook: field(form, "description").value });
  keepDraft(form);
});

on("click", "[data-start-over]", ({ form }) => {
  fill(form, states.get(form).opened);
  keepDraft(form);
  find("[data-restored]", form).hidden = true;
});

on("click", "[data-discard]", (link) => {
  end(link.closest("form"));
  dropDraft(link.closest("form").dataset.draft);
});

on("finished", ".editor", (form, { detail }) => detail.drop_draft && end(form));

on("click", "[data-clean]", async ({ form }) => {
  const verdict = await check(form);
  if (!verdict) return;
  fill(form, verdict.cleaned);
  keepDraft(form);
  field(form, "text").focus();
});

on("click", "[data-fill]", (button) => {
  const { form, dataset } = button;
  fill(form, { ...JSON.parse(dataset.fill), revision: button.parentElement.dataset.base });
  keepDraft(form);
  find(".editor-notice", form).replaceChildren();
  if ("thenSave" in dataset) form.requestSubmit();
  else field(form, "text").focus();
});

on("click", "[data-false-alarm]", ({ form, dataset }) => {
  states.get(form).falseAlarm = dataset.falseAlarm;
  form.requestSubmit();
});

on("htmx:config:request", ".editor", (form, { detail, target }) => {
  const state = states.get(form);
  if (target === form && state.falseAlarm) detail.ctx.request.body.set("false_alarm", state.falseAlarm);
  state.falseAlarm = null;
});

export function hasUnkeptDraft() {
  const form = find(".editor:has([name=text])");
  return Boolean(form) && isChanged(form) && !states.get(form).isStored;
}

// One that is not checked yet would end with its tab.
addEventListener("beforeunload", (event) => {
  if (hasUnkeptDraft() || uncheckedDraft(find(".editor")?.dataset.draft)) event.preventDefault();
});
