// The links to rosters, dungeons and tournaments that this browser holds.

import { api } from "../api.js";
import { hostKey } from "../keys.js";

const all = () => JSON.parse(localStorage.passes ?? "[]");

/** `{kind, id, key, role, you, name}` for each link that has been used here, the latest first. */
export const heldPasses = (kind) => all().filter((pass) => pass.kind === kind);

export function dropPass(key) {
  localStorage.passes = JSON.stringify(all().filter((pass) => pass.key !== key));
}

export function holdPass(pass) {
  localStorage.passes = JSON.stringify([pass, ...all().filter((each) => each.key !== pass.key)]);
}

/** This tab's key, or else the one that may do most. */
export function keyTo(id) {
  const holding = (role) => all().find((pass) => pass.id === id && pass.role === role)?.key;
  return sessionStorage[id] ?? holding("gm") ?? hostKey() ?? holding("player") ?? holding("spectator");
}

/** Every one of a kind for the host, and null for anybody else. */
export const hosted = async (kind) => (hostKey() ? api(`/api/${kind}s`).catch(() => null) : null);

export const pagePath = (kind, id, key) => `/${kind}s/${id}${key ? `#key=${key}` : ""}`;

/** The server keeps no keys, so a link can be copied again only in the browser that made it. */
export const madeLinks = (id) => JSON.parse(localStorage[`made links ${id}`] ?? "{}");

export function keepLinks(id, made) {
  const fresh = Object.fromEntries(made.map(({ holder, mark, link }) => [holder, { mark, link }]));
  localStorage[`made links ${id}`] = JSON.stringify({ ...madeLinks(id), ...fresh });
}

/** Go to what has just been started, as its GM. */
export function enterFounded(kind, founded) {
  keepLinks(founded.id, [{ ...founded, holder: "gm" }]);
  location.assign(pagePath(kind, founded.id, founded.key));
}
