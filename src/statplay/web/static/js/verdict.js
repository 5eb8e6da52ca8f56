// What the server makes of a record.

import { el } from "./dom.js";

export const verdictLines = ({ intact, sentences, hash }) => [
  el("p.notice", { class: intact ? "good" : "bad" }, intact ? "This record is intact." : "This record does not check out."),
  sentences.map((sentence) => el("p.small", sentence)),
  intact && el("p.small", "It is your fight's if the last post that you saw is marked ", el("code", hash.slice(0, 6)), "."),
];
