// Shows the controls. All modules run in one task with this one, so they work by the next paint.
document.documentElement.dataset.ready = "";

export const find = (selector, root = document) => root.querySelector(selector);
export const findAll = (selector, root = document) => [...root.querySelectorAll(selector)];

// Elements come and go with every swap, so listeners sit on the document.
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// Runs now, and again whenever a part of the page was swapped.
export function afterEachSwap(work) {
  document.addEventListener("htmx:after:swap", () => work());
  work();
}
