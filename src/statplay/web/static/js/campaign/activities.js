// What a character can do between fights, as the system lists it.

import { el, fill } from "../dom.js";
import { capital } from "../forms/fields.js";
import { handler } from "../widgets.js";
import { button, refusalNotice } from "./parts.js";

/** `perform(text)` gives the server's news. */
export function activitiesForm(activities, perform) {
  const [notice, said] = [refusalNotice(), el("p.notice.good", { role: "status" })];
  async function run(text) {
    fill(said);
    fill(said, (await perform(text)).lines.join("\n"));
  }

  function row({ name, arguments: words, summary }) {
    const verb = capital(name);
    const about = el("p.small", el("b", verb), " ", el("span.dim", summary));
    if (/^\w+(\|\w+)+$/.test(words)) {
      const choice = (word) => button(word.toUpperCase(), () => run(`${name} ${word}`), { name: `${verb} ${word.toUpperCase()}`, notice });
      return el("li.stack.tight", about, el("div.row", words.split("|").map(choice)));
    }
    const input = el("input.grow", { maxlength: 300, autocomplete: "off", placeholder: words.toLowerCase(), "aria-label": `${verb}: ${words.toLowerCase()}` });
    const onsubmit = handler(async () => (await run(`${name} ${input.value}`), (input.value = "")), notice);
    return el("li.stack.tight", about, el("form.row", { onsubmit }, input, el("button", verb)));
  }

  const dice = activities.some((each) => each.arguments.includes("[")) && el("p.hint", "Dice in square brackets are optional: leave them out, and they are rolled for you.");
  return el("div.stack", el("ul.list", activities.map(row)), dice, notice, said);
}
