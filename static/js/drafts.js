// Drafts in the browser's storage, so that they outlive a reload or a lost connection.
// One stays with its tab until the server has found no secret in it, and only then lasts.
import { at } from "./address.js";
import { find, on } from "./dom.js";

const LIFETIME_MILLISECONDS = 7 * 24 * 3600 * 1000;
const prefix = `${find("#page").dataset.draftPrefix}:`;

// Storage may be switched off or full.
function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

const entryIn = (storage, id) => JSON.parse(storage.getItem(prefix + id));
const idsIn = (storage) => Object.keys(storage).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));

export function storeDraft(id, values) {
  const entry = JSON.stringify({ time: Date.now(), values });
  return attempt(() => sessionStorage.setItem(prefix + id, entry)) !== null;
}

export const uncheckedDraft = (id) => attempt(() => entryIn(sessionStorage, id).values);

export const storedDraft = (id) => uncheckedDraft(id) ?? attempt(() => entryIn(localStorage, id).values);

export const dropDraft = (id) => attempt(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(prefix + id)));

export const areSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// The server's verdict, or null if there is none to be had.
export async function checkDraft(id, values) {
  const verdict = await fetch(at("/memories/draft-check"), { method: "POST", body: new URLSearchParams(values) })
    .then((answer) => (answer.ok ? answer.json() : null))
    .catch(() => null);
  if (!verdict || !areSame(values, uncheckedDraft(id))) return verdict;
  if (verdict.is_secret) dropDraft(id);
  else attempt(() => makeLasting(prefix + id));
  return verdict;
}

function makeLasting(key) {
  localStorage.setItem(key, sessionStorage.getItem(key));
  sessionStorage.removeItem(key);
}

// The server can only clear every workspace's drafts at once.
on("submit", "form[action$='sign-out']", () => attempt(() => [sessionStorage, localStorage].flatMap(idsIn).forEach(dropDraft)));

attempt(() => {
  for (const id of idsIn(sessionStorage)) checkDraft(id, uncheckedDraft(id));
  for (const id of idsIn(localStorage)) {
    if (Date.now() - entryIn(localStorage, id).time > LIFETIME_MILLISECONDS) localStorage.removeItem(prefix + id);
  }
});
