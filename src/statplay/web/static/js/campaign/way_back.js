// On a table's page: a link to the tournament, dungeon or roster from which it was opened.

import { $, el } from "../dom.js";

const origin = JSON.parse(localStorage[`way back ${$("#table").dataset.fight}`] ?? "null");
if (origin) $("#title").before(el("p.small", el("a", { href: origin.path }, `← ${origin.title}`)));
