import { formatTime } from "../agent/render.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { labelName } from "../directory/names.ts";
import { muteKey } from "../router/intake.ts";
import { placeOf } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import { type Asker, type Command, firstWord, NO_ARGUMENTS } from "./command.ts";

const WHY_RECORDS = 12;

/** A slash command can come from a conversation whose content the asker cannot read. */
export async function requireReader({ workspace, reader, place }: Asker): Promise<void> {
  if (await workspace.directory.allows(reader, [place.conversation])) return;
  throw new RequestError("I cannot see this conversation. Invite me to it first.");
}

async function stop(asker: Asker): Promise<string> {
  const { workspace, router, tasks, person, place } = asker;
  await requireReader(asker);
  // Outside a thread it could hit anyone's request, so it takes only the asker's own.
  const isMeant = (busy: Place): boolean =>
    busy.conversation === place.conversation &&
    (busy.thread === place.thread ||
      (place.thread === UNTHREADED && workspace.mailbox.inputs(busy, 1)[0]?.requester === person));

  const stopped = await workspace.store.commit(() => {
    const places = router.busy.filter(isMeant);
    for (const busy of places) {
      router.abandon(busy, person);
      const detail = "The turn was stopped by a command.";
      workspace.audit.record({ event: "ignored", detail, label: [busy.conversation], person, place: busy });
    }
    return places.length;
  });
  const lines = [
    ...(stopped > 0 ? ["I have stopped answering."] : []),
    ...(await tasks.stopIn(person, place)),
  ];
  return lines.join("\n\n") || "Nothing of yours is under way here.";
}

function setMute(value: "on" | "off"): Command["run"] {
  return async (asker) => {
    const { workspace, place } = asker;
    await requireReader(asker);
    if (workspace.directory.conversations.current(place.conversation)?.kind === "dm") {
      throw new RequestError("In a DM every message is for me, so there is nothing to mute.");
    }
    await workspace.store.commit(() => workspace.settings.set(muteKey(place), value));
    const where = place.thread === UNTHREADED ? "this conversation" : "this thread";
    return value === "on"
      ? `Muted: in ${where} I answer only when I am mentioned.`
      : `Unmuted: in ${where} I answer follow-ups without a mention.`;
  };
}

/** The thread of a link or a ref, or else the asker's thread, or that of their latest message here. */
function threadAskedAbout({ workspace, place, person }: Asker, args: string): Place | undefined {
  const { log } = workspace;
  if (args === "") {
    if (place.thread !== UNTHREADED) return place;
    return log.inConversation(place.conversation, 200).findLast((entry) => entry.author === person);
  }
  const target = workspace.chat.messageAt(/https?:[^\s<>|)\]]+/.exec(args)?.[0] ?? "");
  return target ? log.byMessage(target.conversation, target.message) : log.byRef(firstWord(args).word);
}

async function why(asker: Asker, args: string): Promise<string> {
  const { workspace, router, reader } = asker;
  const { directory, audit, threads } = workspace;
  const found = threadAskedAbout(asker, args);
  if (!found || !(await directory.allows(reader, [found.conversation]))) {
    return "I have no such message. If it is in a channel, check that I am in it.";
  }
  const place = placeOf(found);
  const records = await directory.readable(reader, audit.list({ place, limit: 10 * WHY_RECORDS }));
  const lines = records
    .slice(0, WHY_RECORDS)
    .toReversed()
    .map((record) => {
      const seen =
        record.event === "turn" ? ` It drew on ${inline(labelName(directory, record.label), 400)}.` : "";
      return `- ${formatTime(record.atMs)} ${inline(record.detail, 600)}${seen}`;
    });

  if (router.busy.some((busy) => busy.conversation === place.conversation && busy.thread === place.thread)) {
    lines.push("- A turn is under way now.");
  }
  if (lines.length > 0) return ["In that thread:", ...lines].join("\n");
  return threads.has(place)
    ? "I took no turn there that you may read about. In a muted thread I answer only a mention."
    : "That message does not address me: it has no mention, and I take no part in its thread. I only stored it.";
}

export const threadCommands: Command[] = [
  {
    verb: "stop",
    usage: "",
    summary: "Stop the answer and the Tasks of this thread",
    bare: NO_ARGUMENTS,
    run: stop,
  },
  {
    verb: "mute",
    usage: "",
    summary: "Answer only mentions in this thread or channel",
    bare: NO_ARGUMENTS,
    run: setMute("on"),
  },
  {
    verb: "unmute",
    usage: "",
    summary: "Answer follow-ups here again",
    bare: NO_ARGUMENTS,
    run: setMute("off"),
  },
  { verb: "why", usage: "[LINK]", summary: "Explain what I saw and decided for a message", run: why },
];
