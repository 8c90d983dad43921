// Live updates, and forms that keep what was typed when they fail. Every page also works without this.
//
// It asks for its own page again, and is told only whether that has changed. So it learns nothing of
// activity that its reader may not see, not even the moment of it.

const FOCUSABLE = "a, button, summary, input, select, textarea";
const NEAR_END_PX = 160;
const OUTCOME_MS = 12_000;

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const outcome = document.querySelector("#outcome");
const follows = document.querySelector("[data-follow]") !== null;

/** Each live region as the server last sent it. */
const served = new Map(
  [...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.innerHTML]),
);
let version = "";
let requests = 0;
let isStale = false;
let outcomeTimer;

function localiseTimes(root) {
  for (const time of root.querySelectorAll("time"))
    time.textContent = timeFormat.format(new Date(time.dateTime));
}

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
  showOutcome((await pageOf(response)).querySelector("#outcome").childNodes, true);
}

function isBeingEdited(region) {
  return [...region.querySelectorAll("textarea")].some((field) => field.value !== field.defaultValue);
}

/** Keeps what is unfolded, and the keyboard's place. Focus never moves to a control that does something else. */
function replaceRegion(region, fresh) {
  const identify = (element) =>
    [element.form?.getAttribute("action"), element.href, element.textContent].join();
  const focused = region.contains(document.activeElement) ? identify(document.activeElement) : undefined;
  const unfolded = [...region.querySelectorAll("details[open][id]")].map((details) => details.id);
  served.set(region.id, fresh.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  localiseTimes(region);
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  [...region.querySelectorAll(FOCUSABLE)]
    .find((element) => identify(element) === focused)
    ?.focus({ preventScroll: true });
}

function scrollToEnd() {
  scrollTo(0, document.documentElement.scrollHeight);
}

/** `purpose` is `refresh`, or `submit` after a form, which also fetches what the action had to say. */
async function update(purpose) {
  const mine = ++requests;
  const response = await fetch(location.href, {
    headers: { "x-console": purpose, "x-viewer": document.body.dataset.viewer, "if-none-match": version },
  });
  // Signed out, or the page is no longer theirs to read.
  if ([401, 403, 404].includes(response.status)) return location.reload();
  // Another tab has switched person. This page stays as it is, with its drafts, until that is undone.
  if (isStale && response.status !== 409) outcome.replaceChildren();
  const wasStale = isStale;
  isStale = response.status === 409;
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
    if (isBeingEdited(region)) version = "";
    else replaceRegion(region, fresh);
  }
  if (follows && wasAtEnd) scrollToEnd();
}

async function keepCurrent(intervalMs) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
    // While Hilo restarts, the page stays as it is.
    if (!document.hidden) await update("refresh").catch(() => {});
  }
}

async function submit(form, submitter) {
  const body = new FormData(form, submitter);
  const path = form.getAttribute("action");
  const response = await fetch(path, { method: "POST", body, headers: { "x-console": "submit" } });
  if (!response.ok) return showProblem(response);

  const next = new URL(response.headers.get("location"), location.href);
  const changesViewer = path === "/person" || path.startsWith("/tour/");
  if (changesViewer || next.pathname !== location.pathname) return location.assign(next);
  form.reset();
  await update("submit");
}

async function onSubmit(event) {
  const form = event.target;
  if (form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  await submit(form, event.submitter).catch(() => showOutcome(["Hilo did not answer. Is it running?"], true));
  form.ariaBusy = null;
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
  localiseTimes(document);
  showOutcome([...outcome.childNodes], false);
  if (follows && location.hash === "") scrollToEnd();
  outcome.addEventListener("click", () => outcome.replaceChildren());
  addEventListener("submit", onSubmit);
  addEventListener("keydown", onKey);
  void keepCurrent(refreshSeconds * 1000);
}
