import "./actions.js";
import "./audience.js";
import "./copy.js";
import "./correct.js";
import "./editor.js";
import "./import.js";
import "./keys.js";
import "./live.js";
import "./navigation.js";
import "./palette.js";
import "./review.js";
import "./selection.js";
import "./suggestions.js";

htmx.process(document.body); // left alone, htmx does this only after the first paint
