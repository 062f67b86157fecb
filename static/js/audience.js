// The detail's line on the next session. It is fetched when it appears, and after each change.
import { afterEachSwap, find } from "./dom.js";

const fetchedFor = new WeakMap(); // for each line, the state of the page that it was asked for

afterEachSwap(() => {
  const line = find("[data-fetches]");
  const { mark } = find("#page")?.dataset ?? {};
  if (!line || fetchedFor.get(line) === mark) return;
  fetchedFor.set(line, mark);
  const isStillWanted = () => line.isConnected && fetchedFor.get(line) === mark;
  htmx.ajax("GET", line.dataset.fetches, { source: line, target: line, swap: "innerMorph", isStillWanted });
});
