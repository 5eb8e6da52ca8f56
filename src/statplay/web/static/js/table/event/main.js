// The table's tools for events. Each import registers one of them.

import "./emote.js";
import "./gm_tools.js";
import "./notifications.js";
import "./open_call.js";
import "./recap.js";
import "./timer.js";
