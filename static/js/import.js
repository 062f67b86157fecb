// The import page sends the chosen file for a preview, and again with the preview's mark.
import { find, on } from "./dom.js";

const chosen = new WeakMap(); // by form: a name, and a promise of the bytes
let latest = 0;

on("click", "#import [data-choose]", (button) => find(`#${button.dataset.choose}`).click());
on("click", "#import [data-import]", (button) => send(button.form, button.dataset.import));
on("change", "#import select, #import [type=checkbox]", ({ form }) => chosen.has(form) && send(form));

on("change", "#import input[type=file]", (input) => {
  const files = [...input.files];
  if (!files.length) return;
  const folder = files[0].webkitRelativePath.split("/")[0];
  const body = folder ? packed(files, input.form.dataset.endings.split(" ")) : files[0];
  chosen.set(input.form, { name: folder || files[0].name, body });
  input.value = ""; // so that the same file can be chosen again
  find("#import-result").replaceChildren(); // and what was ticked for the last one counts no more
  send(input.form);
});

// Only what an import can use leaves the machine.
async function packed(files, endings) {
  const { downloadZip } = await import("../vendor/client-zip/index.js");
  const isUseful = ({ webkitRelativePath: path }) =>
    endings.some((ending) => path.toLowerCase().endsWith(ending)) && !/\/(\.|node_modules\/)/.test(path);
  const entries = files.filter(isUseful).map((file) => ({ name: file.webkitRelativePath, input: file }));
  return downloadZip(entries).blob();
}

async function send(form, preview = "") {
  const [status, refusal, result] = ["status", "refusal", "result"].map((part) => find(`#import-${part}`));
  const { name, body } = chosen.get(form);
  const query = new URLSearchParams({ ...Object.fromEntries(new FormData(form)), name, preview });
  const turn = ++latest;
  status.textContent = `${preview ? "Importing" : "Reading"} ${spelledOut(name)}…`;
  refusal.hidden = true;
  setBusy(form, true);
  const { ok, text } = await answer(`${form.dataset.address}?${query}`, body);
  if (turn !== latest) return;
  setBusy(form, false);
  status.textContent = spelledOut(name);
  result.innerHTML = ok ? text : "";
  refusal.textContent = ok ? "" : text;
  refusal.hidden = ok;
  htmx.process(result);
  find("h3", result)?.focus();
}

// The one text on any page that does not come through the server's templates.
const spelledOut = (name) =>
  name.replace(/[\p{Cc}\p{Cf}]/gu, (each) => `⟨U+${each.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`);

function setBusy(form, isBusy) {
  form.setAttribute("aria-busy", isBusy);
  for (const control of form.elements) control.disabled = isBusy;
}

async function answer(address, body) {
  try {
    const response = await fetch(address, { method: "POST", body: await body, headers: { "HX-Request": "true" } });
    const text = await response.text();
    return { ok: response.ok, text: response.ok ? text : messageIn(response, text) };
  } catch {
    return { ok: false, text: "It could not be sent: the connection was lost, it is too large, or the file has changed. Choose it again." };
  }
}

// A refusal comes as a toast, as JSON from the gate, or as a proxy's own page.
function messageIn(response, text) {
  if (response.headers.get("content-type")?.includes("json")) return JSON.parse(text).error.message;
  const page = new DOMParser().parseFromString(text, "text/html");
  return (find(".toast p", page) ?? page.body).textContent.trim();
}
