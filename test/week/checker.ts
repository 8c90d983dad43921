import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../src/support/clock.ts";
import { SESSION_LIFE_MS } from "../fakes/discord/gateway.ts";
import { duration, Evidence, isSamePlace, LATE_MS, median, spread, when } from "./evidence.ts";
import type { Record, Request } from "./record.ts";
import { answeredBy } from "./script.ts";

const FIRST_ANSWER_MS = 15 * SECOND_MS;
/** How long `/healthz` may take to notice an outage, and its end. */
const NOTICE_MS = 4 * MINUTE_MS;
const TOO_OLD_MS = 4 * DAY_MS;

const CARD = /^\*+T-\d+\*+ · /;
const CONFIRMATION = /^(Scheduled as|I will remind you)/;
const TOO_OLD = /^I was away for days/;
const MUST_WAIT = /I will answer here|goes on by itself/;

/** Judges a week by its record alone. */
export function check(record: Record, endMs: number): Pick<Evidence, "failures" | "figures"> {
  const seen = new Evidence(record, endMs);
  for (const each of [answers, otherPosts, tasks, dueTimes, starts, backfill, flood, health]) each(seen);
  return seen;
}

function answers(seen: Evidence) {
  const excused = new Set(firstDms(seen));
  const requests = seen.record.requests.filter((each) => each.kind !== "schedule" && !excused.has(each));
  for (const request of requests) {
    const posts = seen.answersTo(request);
    if (posts.length !== 1) seen.fail(request, `has ${posts.length} answers`);
    if (!posts.every((post) => isSamePlace(post, request))) seen.fail(request, "is answered elsewhere");
  }
  for (const [kind, some] of Map.groupBy(requests, ({ kind }) => kind))
    seen.figures.push(`Requests, ${kind}: ${spread(some.map((request) => seen.waitMs(request)))}`);
  seen.figures.push(`Posts: ${seen.messages.length}`);
}

/**
 * Where DMs are not listed, Hilo may open only those of people who have addressed it. So a DM is beyond any client's
 * reach if all that its writer ever asked was by DM in a break that outlasted Discord's session. One that is found after days
 * gets a notice. Gives the unanswered DMs of both kinds.
 */
function firstDms(seen: Evidence): Request[] {
  const { requests, dmsOpenedMs } = seen.record;
  if (!dmsOpenedMs) return [];
  const deaf = seen.record.spans.filter(
    ({ kind, fromMs, untilMs }) =>
      (kind === "down" || kind === "long drop") && untilMs - fromMs > SESSION_LIFE_MS,
  );
  const isUnheard = ({ kind, askedMs }: Request) =>
    kind === "DM" && deaf.some(({ fromMs, untilMs }) => askedMs >= fromMs && askedMs < untilMs);
  const known = new Set(requests.filter((each) => !isUnheard(each)).map(({ person }) => person));
  // One more is the owner's, for alerts.
  if (dmsOpenedMs.length > known.size + 1)
    seen.failures.push(`${dmsOpenedMs.length} DMs were opened, and only ${known.size} people had asked.`);

  const unanswered = requests.filter((each) => isUnheard(each) && seen.answersTo(each).length === 0);
  const beyondReach = unanswered.filter(({ person }) => !known.has(person));
  const notices = seen.messages.filter(({ text }) => TOO_OLD.test(text));
  const toldOf = notices.flatMap((post) => {
    const isMeant = (dm: Request) => isSamePlace(dm, post) && post.atMs - dm.askedMs > TOO_OLD_MS;
    const index = unanswered.findIndex(isMeant);
    if (index === -1) seen.failures.push(`At ${when(post.atMs)}, a request was wrongly called too old.`);
    return index === -1 ? [] : unanswered.splice(index, 1);
  });
  seen.figures.push(
    `DMs sent while Hilo could not hear: ${requests.filter(isUnheard).length}. Beyond any client's reach: ` +
      `${beyondReach.length}. Found after days: ${toldOf.length}. DMs opened: ${dmsOpenedMs.length}`,
  );
  return [...beyondReach, ...toldOf];
}

/** A notice must be for something that is still waiting, and that has had none. Nothing else may be posted. */
function otherPosts(seen: Evidence) {
  const { requests, ownersDm } = seen.record;
  const untold = [...requests.filter(({ kind }) => kind !== "schedule"), ...seen.runs];
  let notices = 0;
  for (const post of seen.messages) {
    const { text, atMs } = post;
    if (answeredBy(text).length > 0 && !text.includes("unknown")) continue;
    if (CARD.test(text) || CONFIRMATION.test(text) || post.conversation === ownersDm) continue;
    if (TOO_OLD.test(text) && seen.record.dmsOpenedMs) continue;
    // A schedule's run tells its creator by DM, and never its channel.
    const isWaiting = (request: Request) =>
      (request.kind === "schedule"
        ? post.conversation !== request.conversation
        : isSamePlace(request, post)) &&
      request.askedMs <= atMs &&
      atMs <= seen.answeredMs(request);
    const index = MUST_WAIT.test(text) ? untold.findIndex(isWaiting) : -1;
    if (index === -1) seen.failures.push(`At ${when(atMs)}, a post that nothing calls for: ${text}`);
    else notices += untold.splice(index, 1).length;
  }
  const hourglasses = seen.record.hourglasses();
  if (hourglasses > 0) seen.failures.push(`${hourglasses} hourglasses are left at the end.`);
  const toOwner = seen.messages.filter(({ conversation }) => conversation === ownersDm);
  seen.figures.push(`Notices that something must wait: ${notices}. DMs to the owner: ${toOwner.length}`);
}

function tasks(seen: Evidence) {
  const { posts, shown } = seen.record;
  for (const { text, atMs } of shown)
    if (CARD.test(text) && / · (failed|cancelled)/.test(text))
      seen.failures.push(`At ${when(atMs)}, a card says: ${text}`);
  const cards = seen.messages.filter(({ text }) => CARD.test(text));
  for (const [name, twins] of Map.groupBy(cards, ({ text }) => CARD.exec(text)?.[0]))
    if (twins.length > 1) seen.failures.push(`${name} has ${twins.length} cards.`);

  for (const request of seen.ofKind("Task", "reminder", "schedule")) {
    const receipt = request.kind === "Task" ? CARD : CONFIRMATION;
    const receipts = posts.filter((post) => isSamePlace(post, request) && receipt.test(post.text));
    if (receipts.length !== 1) seen.fail(request, `was taken on ${receipts.length} times`);
    else if (request.kind === "Task" && !receipts[0]?.text.includes(" · done"))
      seen.fail(request, "has a card that does not say done");
  }
  seen.figures.push(`Tasks: ${cards.length}`);
}

/** While Hilo's clock is ahead, what is due by it comes early. That hour may then have its run again. */
function dueTimes(seen: Evidence) {
  const isClockWrong = (atMs: number) => seen.troublesAt(atMs, MINUTE_MS).includes("wrong clock");
  for (const run of seen.runs) {
    const reports = seen.answersTo(run);
    const onRightClock = reports.filter(({ atMs }) => !isClockWrong(atMs));
    if (reports.length === 0 || onRightClock.length > 1) seen.fail(run, `has ${reports.length} reports`);
  }
  const spans = seen.record.spans.toSorted((a, b) => a.fromMs - b.fromMs);
  const reminders = seen.ofKind("reminder");
  for (const request of [...reminders, ...seen.runs]) {
    const { dueMs = 0 } = request;
    const atMs = seen.answeredMs(request);
    let limitMs = dueMs + LATE_MS;
    for (const { fromMs, untilMs } of spans)
      if (fromMs < limitMs) limitMs = Math.max(limitMs, untilMs + LATE_MS);
    if (atMs > limitMs && atMs < Infinity) seen.fail(request, `came ${duration(atMs - dueMs)} late`);
    if (atMs < dueMs && !isClockWrong(atMs)) seen.fail(request, "came early");
  }
  const reports = [...seen.answers].flatMap(([token, posts]) => (token.includes("-at-") ? posts : []));
  const early = reminders.filter((reminder) => seen.waitMs(reminder) < 0);
  seen.figures.push(`Hours of the schedule: ${seen.runs.length}, with ${reports.length} reports`);
  seen.figures.push(`Reminders that came early, on a wrong clock: ${early.length}`);
}

/** In an outage of posting or of the provider, there can be no answer. */
function starts(seen: Evidence) {
  const { startsMs } = seen.record;
  const clear = startsMs.filter((atMs) => !seen.troublesAt(atMs).some((kind) => kind.endsWith("outage")));
  const waitsMs = clear.map((startMs) => {
    const first = seen.messages.find(({ text, atMs }) => atMs >= startMs && answeredBy(text).length > 0);
    const waitMs = (first?.atMs ?? Infinity) - startMs;
    if (waitMs > FIRST_ANSWER_MS)
      seen.failures.push(`The first answer after the start at ${when(startMs)} took ${duration(waitMs)}.`);
    return waitMs;
  });
  seen.figures.push(`Starts: ${startsMs.length}. First answer, outside outages: ${spread(waitsMs)}`);
}

function backfill(seen: Evidence) {
  const { historyCallsMs, callsOfBackfill, prompts, startsMs } = seen.record;
  const mentions = seen.ofKind("old thread");
  for (const mention of mentions) {
    const missing = mention.earlier?.filter((text) => !prompts.get(mention.token)?.includes(text));
    if (missing?.length) seen.fail(mention, `reached the model without ${missing.length} of its thread`);
  }
  const endMs = historyCallsMs[callsOfBackfill - 1] ?? Infinity;
  const amid = mentions.filter(({ askedMs }) => askedMs < endMs).length;
  if (endMs === Infinity || amid === 0) seen.failures.push("No mention met a backfill.");
  const length = duration(endMs - (startsMs[0] ?? 0));
  seen.figures.push(`Backfill took at least ${length}. Mentions in old threads meanwhile: ${amid}`);
}

function flood(seen: Evidence) {
  const calm = seen.ofKind("mention").filter(({ askedMs }) => seen.troublesAt(askedMs, LATE_MS).length === 0);
  const usualMs = median(calm.map((request) => seen.waitMs(request)));
  const endMs = Math.max(...seen.ofKind("flood").map((request) => seen.answeredMs(request)));
  for (const request of seen.ofKind("beside the flood")) {
    if (seen.waitMs(request) > 2 * usualMs) seen.fail(request, `took ${duration(seen.waitMs(request))}`);
    if (request.askedMs > endMs) seen.fail(request, "came after the flood, and so shows nothing");
  }
  seen.figures.push(`A mention in calm times: median ${duration(usualMs)}`);
}

function health(seen: Evidence) {
  const { health: samples, spans, startsMs } = seen.record;
  const outages = spans.filter(({ kind }) => kind.endsWith("outage") || kind === "long drop");
  const wrong = samples.filter(({ atMs, text }) => {
    if (startsMs.some((startMs) => atMs >= startMs && atMs < startMs + NOTICE_MS)) return false;
    const isInOutage = outages.some(({ fromMs, untilMs }) => atMs >= fromMs + NOTICE_MS && atMs < untilMs);
    return text === "ok" ? isInOutage : seen.troublesAt(atMs, NOTICE_MS).length === 0;
  });
  for (const [text, some] of Map.groupBy(wrong, ({ text }) => text))
    seen.failures.push(`/healthz wrongly said "${text}" ${some.length} times, from ${when(some[0]?.atMs)}.`);
  for (const { kind, fromMs, untilMs } of outages)
    if (!samples.some(({ atMs, text }) => atMs >= fromMs && atMs < untilMs && text !== "ok"))
      seen.failures.push(`/healthz never told of the ${kind} at ${when(fromMs)}.`);
  const said = [...Map.groupBy(samples, ({ text }) => text)].map(
    ([text, some]) => `"${text}" ${some.length}`,
  );
  seen.figures.push(`/healthz, each minute: ${said.join(", ")}`);
}
