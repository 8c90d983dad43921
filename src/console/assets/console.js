// Live updates, and forms that keep what was typed when they fail. Every page also works without this.
//
// It asks for its own page again, and is told only whether that has changed. So it learns nothing of
// activity that its reader may not see, not even the moment of it.

import { clearSent, hasDraft, restoreDrafts, saveDrafts } from "./drafts.js";

const FOCUSABLE = "a, button, summary, input, select, textarea";
const NEAR_END_PX = 160;
const OUTCOME_MS = 12_000;
const REST_MS = 500;
const NO_ANSWER = "Hilo did not answer. Check that it is running, and try again.";

const outcome = document.querySelector("#outcome");
const follows = document.querySelector("[data-follow]") !== null;

// Hilo then writes every time in this zone.
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
document.cookie = `hilo_zone=${timeZone}; path=/; max-age=31536000${location.protocol === "https:" ? "; secure" : ""}`;
// These keys are for a browser without scripts. A live update has none, and must not seem to differ by them.
for (const key of document.querySelectorAll("[data-live] [name=once]")) key.remove();

/** Each live region as the server last sent it. */
const served = new Map(
  [...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.innerHTML]),
);
/** The key of each form that was sent and not taken, by its content. */
const unanswered = new Map();
let version = "";
let requests = 0;
let isStale = false;
let outcomeTimer;
let restTimer;
/** Settles once the page shows the thread that was last chosen. */
let moving;

async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function showOutcome(content, isError) {
  outcome.replaceChildren(...content);
  outcome.classList.toggle("error", isError);
  clearTimeout(outcomeTimer);
  if (!isError) outcomeTimer = setTimeout(() => outcome.replaceChildren(), OUTCOME_MS);
}

async function showProblem(response) {
  const said = (await pageOf(response)).querySelector("#outcome")?.childNodes;
  const fromProxy = `The proxy before Hilo answered ${response.status}. Try again, or ask whoever runs it.`;
  showOutcome(said ?? [fromProxy], true);
}

/** Keeps what is unfolded, and the keyboard's place. Focus never moves to a control that does something else. */
function replaceRegion(region, fresh) {
  const identify = (element) =>
    [element.form?.getAttribute("action"), element.href, element.textContent].join();
  const focused = region.contains(document.activeElement) ? identify(document.activeElement) : undefined;
  const unfolded = [...region.querySelectorAll("details[open][id]")].map((details) => details.id);
  served.set(region.id, fresh.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  if (!focused) return;
  const same = [...region.querySelectorAll(FOCUSABLE)].find((element) => identify(element) === focused);
  (same ?? document.querySelector(".composer textarea") ?? document.querySelector("main")).focus({
    preventScroll: true,
  });
}

function scrollToEnd() {
  scrollTo(0, document.documentElement.scrollHeight);
}

/** `purpose` is `refresh`, or `submit` after a form, which also fetches what the action had to say. */
async function update(purpose) {
  if (purpose === "refresh") await moving;
  const mine = ++requests;
  const response = await fetch(location.href, {
    headers: { "x-console": purpose, "x-viewer": document.body.dataset.viewer, "if-none-match": version },
  });
  // Signed out, or the page is no longer theirs to read.
  const isGone = [401, 403, 404].includes(response.status);
  if (isGone && !hasDraft(document)) return location.reload();
  // The page stays as it is, with its drafts, also while another tab has switched person.
  const wasStale = isStale;
  isStale = isGone || response.status === 409;
  if (wasStale && !isStale) outcome.replaceChildren();
  if (isStale && !wasStale) return showProblem(response);
  if (response.status !== 200) return;

  const page = await pageOf(response);
  const said = page.querySelector("#outcome").childNodes;
  if (purpose === "submit") showOutcome(said, false);
  if (mine !== requests) return;

  const wasAtEnd = document.documentElement.scrollHeight - innerHeight - scrollY < NEAR_END_PX;
  version = response.headers.get("etag");
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const region = document.getElementById(fresh.id);
    if (!region || served.get(fresh.id) === fresh.innerHTML) continue;
    if (hasDraft(region)) version = "";
    else replaceRegion(region, fresh);
  }
  if (follows && (wasAtEnd || purpose === "submit")) scrollToEnd();
}

async function keepCurrent(intervalMs) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
    // While Hilo restarts, the page stays as it is.
    if (!document.hidden) await update("refresh").catch(() => {});
  }
}

/** The same for the same content until Hilo has taken it, so that sending it again does nothing twice. */
function keyFor(content) {
  if (!unanswered.has(content)) unanswered.set(content, randomKey());
  return unanswered.get(content);
}

/** `randomUUID` is missing on a page that is served over plain HTTP. */
function randomKey() {
  return crypto.getRandomValues(new Uint32Array(8)).join("-");
}

async function submit(form, submitter) {
  await moving;
  const body = new FormData(form, submitter);
  const path = form.getAttribute("action");
  const content = JSON.stringify([path, ...[...body.values()].map((value) => value.name ?? value)]);
  body.set("once", keyFor(content));
  const response = await fetch(path, { method: "POST", body, headers: { "x-console": "submit" } });
  // Its subject has changed. The person is now told so, and may send it again.
  if (response.headers.has("x-seen")) form.elements.seen.value = response.headers.get("x-seen");
  if (!response.ok) return showProblem(response);

  unanswered.delete(content);
  clearSent(form, body);
  const next = new URL(response.headers.get("location"), location.href);
  const changesViewer = path === "/person" || path.startsWith("/tour/");
  if (changesViewer || next.pathname !== location.pathname) return location.assign(next);
  // The form has been taken, so a failure here must not ask for it again.
  await update("submit").catch(() => {});
}

/** The second of two quick clicks must not land on the button that has taken the place of the first. */
async function restButtonsDuring(work) {
  clearTimeout(restTimer);
  document.body.classList.add("resting");
  await work;
  restTimer = setTimeout(() => document.body.classList.remove("resting"), REST_MS);
}

async function onSubmit(event) {
  const form = event.target;
  if (form.getAttribute("action") === "/sign-out") return sessionStorage.clear();
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  await restButtonsDuring(submit(form, event.submitter).catch(() => showOutcome([NO_ANSWER], true)));
  form.ariaBusy = null;
}

/** Choosing a thread loads no new page, because an attached file would not survive that. */
function onClick(event) {
  const link = event.target.closest("a[data-in-place]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.href);
  moving = update("submit").catch(() => showOutcome([NO_ANSWER], true));
  document.querySelector(".composer textarea").focus();
}

function onKey(event) {
  if (event.key === "Escape") outcome.replaceChildren();
  const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (!sends || !("enterSends" in event.target.dataset)) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

const { refreshSeconds } = document.body.dataset;
if (refreshSeconds) {
  restoreDrafts();
  void restButtonsDuring();
  showOutcome([...outcome.childNodes], false);
  if (follows) history.scrollRestoration = "manual";
  if (follows && location.hash === "") scrollToEnd();
  outcome.addEventListener("click", () => outcome.replaceChildren());
  addEventListener("submit", onSubmit);
  addEventListener("click", onClick);
  addEventListener("input", ({ target }) => saveDrafts(target.form));
  addEventListener("keydown", onKey);
  void keepCurrent(refreshSeconds * 1000);
}
