// One press, one action.
// News can redraw or move a control while it is held down, and a browser then sends it no click.
// It can also redraw the page between two taps, and the second would then act on the new state.

const CONTROLS = "button, a[href], summary, [type=checkbox]";
const STILL_PIXELS = 4;
// A second press within this interval and distance is part of a double click or a double tap.
const REPEAT_INTERVAL_MS = 600;
const REPEAT_DISTANCE_PIXELS = 20;

/** `control` is held down, and `guard.control` began the latest action. Whoever replaces one puts its successor here. */
export const press = { control: null, guard: null };

let begun;
let madeUp = false;
let lastClick;

/** Run the `action` of a press on `control`. Repeats are ignored until it ends and REPEAT_INTERVAL_MS has passed, or until it throws. */
export async function runGuardedAction(control, action) {
  const guard = (press.guard = { control, click: lastClick, isBusy: true, isRecent: true });
  const interval = new Promise((resolve) => setTimeout(resolve, REPEAT_INTERVAL_MS)).then(() => (guard.isRecent = false));
  function releaseGuard() {
    guard.isBusy = false;
    if (!(press.guard?.isBusy && press.guard.control === guard.control)) guard.control?.removeAttribute("aria-busy");
  }
  control.setAttribute("aria-busy", true);
  try {
    await action();
    interval.then(releaseGuard);
  } catch (error) {
    if (press.guard === guard) clearGuard();
    releaseGuard();
    throw error;
  }
}

const clearGuard = () => void (press.guard = null);

/** Whether `click` is on the guarded control, or on whatever has replaced it under the pointer. */
function isRepeatedPress(click, control) {
  const { guard } = press;
  if (!guard) return false;
  const distance = Math.hypot(click.clientX - guard.click?.clientX, click.clientY - guard.click?.clientY);
  // `detail` is 0 for a key press, and above 1 within the system's own double-click interval.
  const isNear = click.detail > 0 && distance <= REPEAT_DISTANCE_PIXELS;
  return (guard.isBusy && control === guard.control) || (isNear && (guard.isRecent || click.detail > 1));
}

function filterClick(click) {
  const control = click.target.closest(CONTROLS);
  // After a made-up click, the browser may yet send one of its own, to whatever is there now.
  if ((madeUp && click.isTrusted) || (control && isRepeatedPress(click, control))) {
    click.preventDefault();
    click.stopPropagation();
  } else if (control) {
    lastClick = click;
    clearGuard();
  }
}

function begin(event) {
  [begun, press.control, madeUp] = [event, event.target.closest(CONTROLS), false];
}

function end(event) {
  const { control } = press;
  press.control = null;
  if (!control?.isConnected || control.disabled || (begun.target.isConnected && control.contains(event.target))) return;
  control.dispatchEvent(new MouseEvent("click", event));
  madeUp = true;
  setTimeout(() => (madeUp = false));
}

const listen = (name, listener) => document.addEventListener(name, listener, true);
const isStill = ({ clientX, clientY }) => Math.hypot(clientX - begun?.clientX, clientY - begun?.clientY) <= STILL_PIXELS;

listen("pointerdown", (event) => event.button || begin(event));
listen("mouseup", (event) => (isStill(event) ? end(event) : (press.control = null)));
listen("keydown", (event) => (event.key === " " && event.target.matches("button") ? begin(event) : (madeUp = false)));
listen("keyup", (event) => event.key === " " && begun?.key === " " && !begun.target.isConnected && end(event));
listen("click", filterClick);
// A press that follows other input is deliberate. The auto-repeat of a held Enter key is not.
listen("input", clearGuard);
listen("keydown", (event) => event.key === "Escape" && clearGuard());
listen("keydown", (event) => event.key === "Enter" && event.repeat && press.guard && event.preventDefault());
