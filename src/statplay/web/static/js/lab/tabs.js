import { $ } from "../dom.js";
import { tabs } from "../widgets.js";

const STUDIES = ["odds", "matchups", "builds"];
const asked = STUDIES.find((name) => location.hash === `#tab=${name}`);
const select = tabs($("#tabs"), (panel) => history.replaceState(null, "", `#tab=${panel.replace("-panel", "")}`));

export function openTab(name) {
  select(`${name}-panel`);
  $(`#${name}-tab`).focus();
}

select(`${asked ?? STUDIES[0]}-panel`);
