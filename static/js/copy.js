// Copying a token or a link, which is shown only once.
import { find, on } from "./dom.js";

on("click", "[data-copy]", async (button) => {
  const field = find(`#${button.dataset.copy}`);
  field.select();
  // Without TLS, a page has no clipboard object.
  const isCopied = await (navigator.clipboard?.writeText(field.value).then(() => true, () => false) ?? document.execCommand("copy"));
  button.textContent = isCopied ? "Copied" : "Selected: copy it now";
});
