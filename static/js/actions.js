// What follows an action: its dialog, its toast, and the view that comes next.
import { at } from "./address.js";
import { find, findAll, on } from "./dom.js";
import { dropDraft } from "./drafts.js";
import { refresh } from "./loading.js";
import { open, show } from "./navigation.js";

const TOAST_MILLISECONDS = 15000;
const dialog = find("#dialog");
let toastTimer;

function hideToastLater() {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => {
    if (find(".toast:is(:hover, :focus-within)")) hideToastLater();
    else find(".toast:not([data-stays])")?.remove();
  }, TOAST_MILLISECONDS);
}

// The gate refuses in JSON, whatever was asked for.
function causeOf({ response, text }) {
  if (response.status >= 500) return `Recollate failed (${response.status}). Its terminal says why.`;
  try {
    return JSON.parse(text).error.message.trim();
  } catch {
    return `Something other than Recollate answered (${response.status}). Reload the page.`;
  }
}

function showFailure({ request, response, text }) {
  if (request.method === "GET" && !response) return; // the banner says that we are offline
  const toast = document.createElement("div");
  toast.className = "toast error";
  toast.role = "alert";
  const message = toast.appendChild(document.createElement("div"));
  message.textContent = response ? causeOf({ response, text }) : "Recollate did not answer, so this may not be saved. Try again.";
  find("#toasts").replaceChildren(toast);
  toastArrived();
}

// A modal dialog covers the toasts, so it shows an error itself.
function toastArrived() {
  const error = find(".toast.error");
  if (error && dialog.open) {
    find(".dialog-error", dialog).textContent = error.textContent.trim();
    error.remove();
  }
  hideToastLater();
}

document.addEventListener("htmx:after:settle", ({ target }) => {
  if (target.id === "toasts") toastArrived();
  if (target !== dialog) return;
  if (!dialog.open) dialog.showModal();
  // The heading, so that a long dialog is read from its top and Enter does nothing rash.
  const heading = find("h2", dialog);
  heading.tabIndex = -1;
  heading.focus();
});

document.addEventListener("finished", async ({ detail, target }) => {
  dialog.close();
  if (detail.drop_draft) dropDraft(detail.drop_draft);
  if (detail.reset) target.reset?.();
  if (detail.show) return show(detail.show);
  if (detail.open) await open(detail.open, { replace: Boolean(detail.drop_draft) });
  if (detail.close && location.pathname.includes(detail.close)) await open(at("/memories"), { replace: true });
  refresh();
});

document.addEventListener("failed", ({ detail }) => showFailure(detail));
document.addEventListener("htmx:error", ({ detail }) => detail.ctx && showFailure(detail.ctx));

on("click", "[data-dismiss]", (button) => button.closest(".toast").remove());
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-scroll-to]", ({ dataset }) => {
  const part = find(`#${dataset.scrollTo}`);
  part.focus({ preventScroll: true });
  part.scrollIntoView();
});
on("click", "[data-open]", (button) => find(`#${button.dataset.open}`).showModal());
document.addEventListener("click", ({ target }) => {
  const menu = find(".menu[open]");
  if (menu && !find("summary", menu).contains(target)) menu.open = false;
});
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

for (const each of findAll("dialog")) {
  each.addEventListener("mousedown", ({ clientX: x, clientY: y, target }) => {
    const box = each.getBoundingClientRect();
    if (target === each && (x < box.left || x > box.right || y < box.top || y > box.bottom)) each.close();
  });
}

on("input", "[data-must-be]", (input) => {
  find("[data-needs-name]", input.form).disabled = input.value.trim() !== input.dataset.mustBe;
});
