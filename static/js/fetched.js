// A part that is too costly to come with its page. It is fetched when it appears, and after each change.
import { afterEachSwap, find } from "./dom.js";

const fetchedFor = new WeakMap(); // for each part, the state of the page that it was asked for

afterEachSwap(() => {
  const part = find("[data-fetches]");
  const { mark } = find("#page")?.dataset ?? {};
  if (!part || fetchedFor.get(part) === mark) return;
  fetchedFor.set(part, mark);
  const isStillWanted = () => part.isConnected && fetchedFor.get(part) === mark;
  htmx.ajax("GET", part.dataset.fetches, { source: part, target: part, swap: "innerMorph", isStillWanted });
});
