// The server says when anything has changed, and the page then refreshes itself in place.
import { at } from "./address.js";
import { find, on } from "./dom.js";
import { refresh } from "./loading.js";

const RETRY_MILLISECONDS = 2000;
const RECHECK_MILLISECONDS = 600;
let events;
let retry;
let wasLost = false;
let latestMark;
let recheck;

function connect() {
  disconnect();
  // A browser has six connections to a server, so hidden tabs give theirs up.
  if (document.hidden) return;
  events = new EventSource(at("/events"));
  events.onmessage = ({ data }) => {
    latestMark = data;
    find("#offline").hidden = true;
    // A view that was asked for while the connection was down has yet to be shown.
    if (wasLost || data !== find("#page").dataset.mark) refresh();
    wasLost = false;
  };
  events.onerror = () => {
    wasLost = true;
    if (events.readyState === EventSource.CLOSED) refreshIfSignedOut(events.url);
    disconnect();
    // Not at once: leaving the page also ends the stream.
    retry = setTimeout(() => {
      find("#offline").hidden = false;
      connect();
    }, RETRY_MILLISECONDS);
  };
}

// The server refused the stream, and an EventSource does not tell why.
async function refreshIfSignedOut(address) {
  const answer = await fetch(address).catch(() => null);
  answer?.body?.cancel();
  if (answer?.status === 401) refresh();
}

function disconnect() {
  clearTimeout(retry);
  latestMark = null;
  events?.close();
}

// A page can catch a state too brief for the stream to see, and no event would then end it.
on("htmx:after:settle", "#page", (page, { target }) => {
  if (target !== page) return;
  clearTimeout(recheck);
  recheck = setTimeout(() => latestMark && latestMark !== page.dataset.mark && refresh(), RECHECK_MILLISECONDS);
});

document.addEventListener("visibilitychange", connect);
addEventListener("pagehide", disconnect);
addEventListener("pageshow", (event) => event.persisted && connect());
connect();
