import { type Place, UNTHREADED } from "../chat/types.ts";
import { describeLabel } from "../directory/names.ts";
import { setMuted } from "../router/mute.ts";
import { auditRecords } from "../store/audit.ts";
import { conversationEntries, entryByRef, entryOfMessage } from "../store/entries.ts";
import { isSamePlace, placeOf } from "../store/entry.ts";
import { takesPartIn } from "../store/threads.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import { type Asker, openAudit, requireReader, timeFor } from "./asker.ts";
import { firstWord } from "./first-word.ts";

const WHY_RECORDS = 12;

export async function stop(asker: Asker): Promise<string> {
  const { router, releases, tasks, person, place } = asker;
  await requireReader(asker);
  let hasStopped = false;
  let hasTakenBack = false;
  const reports = await tasks.stopIn(asker, place, (tx) => {
    hasStopped = router.stop(tx, place, person);
    hasTakenBack = releases.stop(tx, place, person);
  });
  const lines = [
    ...(hasStopped ? ["I have stopped answering."] : []),
    ...(hasTakenBack ? ["I have taken back what waited for an approval."] : []),
    ...reports,
  ];
  return lines.join("\n\n") || "Nothing of yours is under way here.";
}

export function setMute(isMuted: boolean): (asker: Asker) => Promise<string> {
  return async (asker) => {
    const { store, directory, place } = asker;
    await requireReader(asker);
    if (directory.conversations.isDm(place.conversation)) {
      throw new RequestError("In a DM every message is for me, so there is nothing to mute.");
    }
    await store.commit((tx) => setMuted(tx, place, isMuted));
    const where = place.thread === UNTHREADED ? "this conversation" : "this thread";
    return isMuted
      ? `Muted: in ${where} I answer only when I am mentioned.`
      : `Unmuted: in ${where} I answer follow-ups without a mention.`;
  };
}

/** The thread of a link or a ref, or else the asker's thread, or that of their latest message here. */
function threadAskedAbout({ store, chat, place, person }: Asker, args: string): Place | undefined {
  if (args === "") {
    if (place.thread !== UNTHREADED) return place;
    return conversationEntries(store, place.conversation, 200).findLast((entry) => entry.author === person);
  }
  const target = chat.messageAt(/https?:[^\s<>|)\]]+/.exec(args)?.[0] ?? "");
  return target
    ? entryOfMessage(store, target.conversation, target.message)
    : entryByRef(store, firstWord(args).word);
}

export async function why(asker: Asker, args: string): Promise<string> {
  const { store, directory, router, viewer } = asker;
  const found = threadAskedAbout(asker, args);
  if (!found || !(await viewer.allows([found.conversation]))) {
    return "I have no such message. If it is in a channel, check that I am in it.";
  }
  const place = placeOf(found);
  const readable = await openAudit(asker, auditRecords(store, { place, limit: 10 * WHY_RECORDS }));
  const records = readable.slice(0, WHY_RECORDS).toReversed();
  const lines = records.map(({ atMs, event, detail, label }) => {
    const line = `- ${timeFor(asker, atMs)} ${inline(detail, 600)}`;
    if (event !== "turn") return line;
    return `${line} I drew on ${inline(viewer.withNames(describeLabel(directory, label)), 400)}.`;
  });

  if (router.busy.some((busy) => isSamePlace(busy, place))) lines.push("- I am working on an answer now.");
  const isGuessed = args === "" && !isSamePlace(place, asker.place);
  const heading = isGuessed
    ? "In the thread of your latest message here (for another, add a message's link):"
    : "In that thread:";
  if (lines.length > 0) return [heading, ...lines].join("\n");
  return takesPartIn(store, place)
    ? "I did nothing there that you may read about. In a muted thread I answer only a mention."
    : "That message does not address me: it has no mention, and I take no part in its thread. I only stored it.";
}

export async function triage(asker: Asker, args: string): Promise<string> {
  const { triage, place } = asker;
  const { word } = firstWord(args);
  if (word === "on" || word === "off") await triage.switch(asker, place.conversation, word);
  else if (word !== "") throw new RequestError("Use `/hilo triage on` or `/hilo triage off`.");

  if (!triage.isOn(place.conversation)) return "Triage is off here.";
  return triage.hasBudget()
    ? "Triage is on here."
    : "Triage is on here, but it has spent today's budget. It goes on at midnight UTC.";
}
