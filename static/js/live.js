// The server says when anything has changed, and the page then refreshes itself in place.
import { find } from "./dom.js";
import { refresh } from "./loading.js";

const RETRY_MILLISECONDS = 2000;
let events;
let retry;
let wasLost = false;

function connect() {
  disconnect();
  // A browser has six connections to a server, so hidden tabs give theirs up.
  if (document.hidden) return;
  events = new EventSource("/events");
  events.onmessage = ({ data }) => {
    find("#offline").hidden = true;
    // A view that was asked for while the connection was down has yet to be shown.
    if (wasLost || data !== find("#page").dataset.mark) refresh();
    wasLost = false;
  };
  events.onerror = () => {
    wasLost = true;
    disconnect();
    // Not at once: leaving the page also ends the stream.
    retry = setTimeout(() => {
      find("#offline").hidden = false;
      connect();
    }, RETRY_MILLISECONDS);
  };
}

function disconnect() {
  clearTimeout(retry);
  events?.close();
}

document.addEventListener("visibilitychange", connect);
addEventListener("pagehide", disconnect);
addEventListener("pageshow", (event) => event.persisted && connect());
connect();
