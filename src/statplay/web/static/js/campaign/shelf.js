// The list of rosters, dungeons or tournaments.

import { api } from "../api.js";
import { $, el, fill } from "../dom.js";
import { handler, showKeyNotice } from "../widgets.js";
import { enterFounded, heldPasses, hosted, pagePath } from "./held.js";
import { plural } from "./parts.js";

const { kind } = $("#shelf").dataset;

// What is said under a name, and beside it.
const DESCRIBE = {
  roster: (each) => [each.system, plural(each.characters, "character")],
  dungeon: ({ attempt, cleared, encounters }) => [`attempt ${attempt}`, cleared === encounters ? "cleared" : `${cleared} of ${encounters} cleared`],
  tournament: (each) => [`${each.system} · ${each.kind} · ${plural(each.entrants, "entrant")}`, each.matches_left ? "under way" : "finished"],
};

const item = (href, name, about, badge) =>
  el("li.row", el("div.grow", el("a.strong", { href }, name), about && el("p.hint", about)), el("span.badge.accent", badge));

async function create(event) {
  const { title, system } = event.target.elements;
  enterFounded(kind, await api("/api/rosters", { body: { name: title.value, house: { system: system.value } } }));
}
$("#new-roster")?.addEventListener("submit", handler(create, $("#refusal")));

const hostedItems = await hosted(kind);
// A roster's GM may start dungeons and tournaments without the host's key.
showKeyNotice(!hostedItems && !heldPasses("roster").some((pass) => pass.role === "gm"));
const items =
  hostedItems?.map((each) => item(pagePath(kind, each.id), each.name, ...DESCRIBE[kind](each))) ??
  heldPasses(kind).map(({ id, key, name, you }) => item(pagePath(kind, id, key), name, null, you));
fill($("#items"), items);
$(items.length ? "#items" : "#none").hidden = false;
