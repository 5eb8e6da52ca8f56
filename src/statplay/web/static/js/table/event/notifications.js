// Opt-in browser notifications, for a player whose turn, defense or roll is due.

import { handler, toast } from "../../widgets.js";
import { fightId, on, owns } from "../state.js";
import { getElement, getFighters, getSeat, getTable } from "./model.js";

const STORAGE_KEY = "notifications";
// Browsers allow notifications only over HTTPS and on localhost.
const IS_SUPPORTED = isSecureContext && "Notification" in window;
const button = getElement("notify");

/** @type {Map<string, string>} */
let previousMessages = new Map();
/** @type {Notification | undefined} */
let notification;

const isEnabled = () => IS_SUPPORTED && Notification.permission === "granted" && STORAGE_KEY in localStorage;

/** Return a message for each decision that this seat owes, by a key that identifies the decision. */
function getDueMessages() {
  const { waiting, defenders, call, lull, round } = getTable();
  /** @type {Map<string, string>} */
  const messages = new Map();
  for (const { number, name } of getFighters(lull ? [] : waiting).filter(owns)) {
    const message = defenders.includes(number) ? `${name} must defend` : `Your move, ${name}`;
    messages.set(`${round} ${message}`, message);
  }
  for (const { name } of getFighters(call?.waiting ?? []).filter(owns)) {
    const message = `Roll for ${name}: ${call?.description}`;
    messages.set(message, message);
  }
  return messages;
}

/** @param {string} body */
function showNotification(body) {
  notification?.close();
  notification = new Notification(getTable().title, { body, tag: fightId });
  notification.addEventListener("click", () => window.focus());
}

function renderButton() {
  button.hidden = !IS_SUPPORTED || getSeat().fighters.length === 0 || getTable().closed;
  button.setAttribute("aria-pressed", String(isEnabled()));
}

function notifyIfDue() {
  const messages = getDueMessages();
  const hasNewMessage = [...messages.keys()].some((key) => !previousMessages.has(key));
  previousMessages = messages;
  if (messages.size === 0) notification?.close();
  else if (hasNewMessage && isEnabled() && !document.hasFocus()) showNotification([...messages.values()].join("\n"));
}

async function enableNotifications() {
  if ((await Notification.requestPermission()) !== "granted") {
    return toast("This browser blocks notifications from this site. Allow them in its site settings.");
  }
  try {
    showNotification("You will be notified when your turn, defense or roll is due.");
    localStorage.setItem(STORAGE_KEY, "on");
  } catch (error) {
    // The constructor throws TypeError in most mobile browsers.
    if (!(error instanceof TypeError)) throw error;
    toast("This browser cannot show notifications from a page.");
  }
}

async function toggleNotifications() {
  if (isEnabled()) localStorage.removeItem(STORAGE_KEY);
  else await enableNotifications();
  renderButton();
}

button.addEventListener("click", handler(toggleNotifications));
on("table", renderButton);
on("table", notifyIfDue);
