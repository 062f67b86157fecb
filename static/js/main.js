import "./actions.js";
import "./editor.js";
import "./keys.js";
import "./live.js";
import "./navigation.js";
import "./palette.js";
import "./selection.js";

document.documentElement.dataset.ready = "";
