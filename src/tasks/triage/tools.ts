import { z } from "zod";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { REACTIONS } from "../../chat/reactions.ts";
import { attempt } from "../../delivery/attempt.ts";
import { findDestination } from "../../delivery/destination.ts";
import type { Reaction } from "../../delivery/effects.ts";
import { sendTool } from "../../delivery/send.ts";
import { isReader } from "../../ifc/flow.ts";
import { type Entry, placeOf } from "../../store/entry.ts";
import { RequestError } from "../../support/errors.ts";

const staySilent = defineTool({
  name: "stay_silent",
  description: "End without doing anything. This is usually right.",
  schema: z.object({ reason: z.string().optional() }),
  run: async () => ({ text: "Silent.", end: { kind: "silent" } }),
});

const react = defineTool({
  name: "react",
  description: "Put one emoji on a message.",
  schema: z.object({ ref: z.string(), emoji: z.enum(REACTIONS) }),
  async run({ ref, emoji }, run) {
    const entry = await messageHere(run, ref);
    const effect: Reaction = { kind: "reaction", place: placeOf(entry), message: entry.message, emoji };
    return attempt(
      run,
      { effect, destination: [entry.conversation], writesIn: entry.conversation },
      { done: (text) => ({ text, end: { kind: "answered" } }) },
    );
  },
});

const handOver = defineTool({
  name: "hand_over",
  description: "Have the Router take up a message that needs work.",
  schema: z.object({ ref: z.string() }),
  async run({ ref }, run) {
    const { log, mailbox, chat, clock, directory } = run.workspace;
    const message = await messageHere(run, ref);
    // Where it can, the turn acts for the author, so that nobody's words borrow another's access.
    const isAuthorServed =
      directory.people.isServed(message.author) &&
      !directory.people.get(message.author)?.isBot &&
      isReader(message.author, message.label, directory);
    const requester = isAuthorServed ? message.author : run.requesters[0];
    if (!requester) throw new RequestError("There is nobody for whom the Router could act.");

    return run.commit(() => {
      const text = `Triage handed over ${message.ref}, which does not address Hilo. Help if you can, or else stay silent.`;
      const note = {
        ...placeOf(message),
        kind: "note",
        author: chat.self,
        text,
        label: message.label,
      } as const;
      mailbox.append({ entry: log.append({ ...note, atMs: clock.now() }), kind: "note", requester });
      return { text: "Handed over.", end: { kind: "answered" } };
    });
  },
});

export const triageTools: Tool[] = [staySilent, react, handOver];

/** Anyone in the channel can write what triage reads, so it speaks in that channel only. */
export const sendInChannel: Tool = {
  ...defineTool({
    name: sendTool.name,
    description: "Reply in a thread of this channel. This is the only way that anyone sees your words.",
    schema: z.looseObject({ to: z.string() }),
    async run(args, run) {
      const isElsewhere =
        args.to.includes("@") ||
        (await findDestination(run, args.to)).conversation !== run.place.conversation;
      if (isElsewhere)
        throw new RequestError('Triage replies only in its channel. Set "to" to a ref from here.');
      return sendTool.call(JSON.stringify(args), run);
    },
  }),
  jsonSchema: sendTool.jsonSchema,
};

async function messageHere(run: Run, ref: string): Promise<Entry & { message: string }> {
  const found = run.workspace.log.byRef(ref);
  const isHere = found?.kind === "message" && found.conversation === run.place.conversation;
  const [entry] = await run.readable(run.here, isHere ? [found] : []);
  if (entry?.message === undefined)
    throw new RequestError("That is not the ref of a message in this channel.");
  return { ...entry, message: entry.message };
}
