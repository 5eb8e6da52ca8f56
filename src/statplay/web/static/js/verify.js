import { api } from "./api.js";
import { $, el, fill } from "./dom.js";
import { tablePath } from "./keys.js";
import { verdictLines } from "./verdict.js";
import { handler } from "./widgets.js";

async function verify() {
  const [body] = $("#record").files;
  fill($("#verdict"));
  if (!body) return;
  const verdict = await api("/api/verify", { body });
  const open = async () => {
    const fight = await api("/api/records", { body });
    location.assign(tablePath(fight.id, fight.key));
  };
  const opening = el("div.row", el("button", { onclick: handler(open, $("#error")) }, "Open a copy as a table"));
  fill($("#verdict"), verdictLines(verdict), verdict.intact && opening);
}

$("#record").addEventListener("change", handler(verify, $("#error")));
