// Drafts in the browser's storage, so that they outlive a reload or a lost connection.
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

export function storeDraft(id, values) {
  const entry = JSON.stringify({ time: Date.now(), values });
  return attempt(() => localStorage.setItem(prefix + id, entry)) !== null;
}

export const storedDraft = (id) => attempt(() => JSON.parse(localStorage.getItem(prefix + id)).values);

export const dropDraft = (id) => attempt(() => localStorage.removeItem(prefix + id));

const ownKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

// The server can only clear every workspace's drafts at once.
on("submit", "form[action$='sign-out']", () => attempt(() => ownKeys().forEach((key) => localStorage.removeItem(key))));

attempt(() => {
  for (const key of ownKeys()) {
    const { time } = JSON.parse(localStorage.getItem(key));
    if (Date.now() - time > LIFETIME_MILLISECONDS) localStorage.removeItem(key);
  }
});
