// The console may lie under a proxy's prefix and a workspace's name.
export const at = (path) => document.body.dataset.root + path;
