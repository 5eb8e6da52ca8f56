// An emote that takes no turn.

import { isGm, on, owns } from "../state.js";
import { buildFighterSelect, buildTextArea, openMoveDialog } from "./fields.js";
import { getElement, getTable } from "./model.js";

const button = getElement("emote-open");

const getControlledFighters = () => getTable().fighters.filter((fighter) => isGm() || owns(fighter));

function openEmoteForm() {
  const [fighter, text] = [buildFighterSelect(getControlledFighters()), buildTextArea("In your own words")];
  openMoveDialog({
    title: "Emote",
    hint: "It takes no turn, and is part of the recap.",
    fields: fighter.control.length > 1 ? [fighter, text] : [text],
    submitLabel: "Post the emote",
    buildMove: () => `${fighter.getValue()} emote -- ${text.getValue()}`,
  });
}

button.addEventListener("click", openEmoteForm);
on("table", () => {
  button.hidden = getTable().closed || getControlledFighters().length === 0;
});
