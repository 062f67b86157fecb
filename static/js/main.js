import "./actions.js";
import "./copy.js";
import "./correct.js";
import "./editor.js";
import "./fetched.js";
import "./import.js";
import "./keys.js";
import "./live.js";
import "./navigation.js";
import "./palette.js";
import "./review.js";
import "./selection.js";
import "./suggestions.js";
import "./tabs.js";

htmx.process(document.body); // left alone, htmx does this only after the first paint
