/** Runs in the person's browser. It shows its code, then the window's frames, and passes on clicks and keys, in order. */
export const SCRIPT = `
const FRAME_PAUSE_MS = 150;
const WAITING_PAUSE_MS = 500;
const KEYS = /^(Enter|Tab|Backspace|Delete|Home|End|Arrow.*)$/;
const GONE = "This page no longer works. Reload it, and if that does not help, ask Hilo for a new link.";

const element = (id) => document.getElementById(id);
const token = location.hash.slice(1);
// This page's key and code are kept for the tab, so that a reload does not lose the window.
let opener = JSON.parse(sessionStorage.getItem(token));
let isOver = false;
let sending = Promise.resolve();

function show(section) {
  for (const id of ["welcome", "window", "over"]) element(id).hidden = id !== section;
}

function finish(reason) {
  isOver = true;
  sessionStorage.removeItem(token);
  element("reason").textContent = reason;
  show("over");
}

async function call(method, path, body) {
  const headers = { "x-handoff": opener?.key ?? token, "content-type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => undefined);
  if (response?.status === 410 && !isOver) finish(GONE);
  return response?.ok ? response.json() : undefined;
}

function send(path, body) {
  sending = sending.then(() => call("POST", path, body));
  return sending;
}

async function watch() {
  opener ??= await call("POST", "code");
  if (!opener) return finish(isOver ? GONE : "Hilo did not answer. Reload this page to try again.");
  sessionStorage.setItem(token, JSON.stringify(opener));
  element("command").textContent = "/hilo login " + opener.code;
  show("welcome");

  // No frame comes until the requester has sent the command.
  while (!isOver) {
    const frame = await call("GET", "frame");
    if (frame && !isOver) {
      const { protocol, host, pathname } = new URL(frame.address);
      element("host").textContent = protocol + "//" + host;
      element("path").textContent = pathname;
      element("frame").src = "data:image/jpeg;base64," + frame.jpeg;
      show("window");
    }
    await new Promise((resolve) => setTimeout(resolve, frame ? FRAME_PAUSE_MS : WAITING_PAUSE_MS));
  }
}

async function end(outcome, reason) {
  if (await send("end", { outcome })) finish(reason);
}

function sendText(event) {
  if (event.isComposing || event.target.value === "") return;
  send("input", { kind: "text", text: event.target.value });
  event.target.value = "";
}

element("return").addEventListener("click", () => end("returned", "Hilo has the window again. You can close this tab."));
element("decline").addEventListener("click", () => end("declined", "Cancelled. The window has closed."));

element("frame").addEventListener("click", ({ offsetX, offsetY, target }) => {
  send("input", { kind: "click", x: offsetX / target.clientWidth, y: offsetY / target.clientHeight });
  element("keys").focus({ preventScroll: true });
});
element("frame").addEventListener("wheel", (event) => {
  event.preventDefault();
  send("input", { kind: "scroll", pixels: event.deltaY });
});
element("keys").addEventListener("input", sendText);
element("keys").addEventListener("compositionend", sendText);
element("keys").addEventListener("keydown", (event) => {
  if (event.key === "Escape") return element("return").focus();
  if (event.isComposing || !KEYS.test(event.key)) return;
  event.preventDefault();
  send("input", { kind: "key", key: event.key === "Tab" && event.shiftKey ? "Shift+Tab" : event.key });
});

watch();
`;
