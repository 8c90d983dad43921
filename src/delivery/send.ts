import { z } from "zod";
import type { ToolResult } from "../agent/result.ts";
import type { Run } from "../agent/run.ts";
import type { Attached } from "../agent/source.ts";
import { defineTool, type Tool } from "../agent/tool.ts";
import { countModelCalls, wasShown } from "../agent/transcript.ts";
import type { Place } from "../chat/types.ts";
import { isSamePlace } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";
import { findDestination, isElsewhere, onBehalfOf, writesIn } from "./destination.ts";
import type { Effects } from "./effects.ts";
import { planPings } from "./pings.ts";
import type { Post } from "./post.ts";
import { type LinkNeeds, linksFor } from "./source-links.ts";
import { type Citation, cite, sourcesSchema } from "./sources.ts";

export const MAX_TEXT_CHARS = 40_000;
const MAX_FILES = 10;
const MAX_ANSWERED = 200;
/** The third attempt goes out, or a busy thread would never be answered. */
const MAX_HOLDS = 2;
const TELL_WHY = "If the requester wanted a ping, tell them why there is none.";

const schema = z.object({
  to: z.string().describe('"here", "#channel", "@handle" for a DM, or a ref for its thread'),
  text: z.string().trim().min(1).max(MAX_TEXT_CHARS).describe("Markdown"),
  sources: sourcesSchema.describe("Refs or URLs that it rests on; they become links"),
  files: z.array(z.string()).max(MAX_FILES).optional().describe("Refs of files to attach"),
  answers: z.array(z.string()).max(MAX_ANSWERED).optional().describe("Input refs, if several people wait"),
  done: z.boolean().optional().describe("false: go on after sending"),
});

export function sendTool(needs: LinkNeeds, effects: Effects): Tool {
  const { directory } = needs;
  return defineTool({
    name: "send",
    description: "Post a message.",
    schema,
    async run({ to, text, sources, files = [], answers, done }, run) {
      const citations = await cite(run, sources);
      const attached = await findFiles(run, files);
      // Last, so that a run cannot learn that a destination exists without an attempt that is audited.
      const place = await findDestination(directory, run, to);
      const links = await linksFor(needs, run, citations, place);
      const { pings, unpinged } = await planPings(needs, run, text, place);
      const uses = [...citations.map(({ ref }) => ref), ...files];
      const answering = run.answering({ place, uses, refs: answers, isLast: done !== false });
      const signed = isElsewhere(directory, run, place)
        ? onBehalfOf(directory, run.authority.people, text)
        : text;
      const content = { text: signed, links, pings, files: attached };
      const effect: Post = { kind: "post", role: "reply", place, ...content, cause: answering?.cause };
      const intent = { effect, destination: [place.conversation], writesIn: writesIn(directory, run, place) };
      const { state } = run;
      const untold = unpinged.filter((reason) => !wasShown(run.steps, reason));
      // A hold is not audited, so it must not be how the run learns of a private channel.
      const mayHold =
        directory.conversations.isDm(place.conversation) || run.known.allowsNow([place.conversation]);

      return effects.attempt(run, effects.post, intent, {
        hold: () =>
          holdIfPremature(run, place) ??
          holdIfChanged(run, citations) ??
          (mayHold ? holdIfUnpinged(untold) : undefined),
        done(tx, text) {
          state.heldSends = 0;
          answering?.onSent(tx);
          if (untold.length > 0) return { text: [text, ...untold, TELL_WHY].join("\n") };
          // A Worker ends only with `task_finish`.
          return done === false || state.kind === "worker" ? { text } : { text, end: { kind: "answered" } };
        },
      });
    },
  });
}

async function findFiles(run: Run, refs: readonly string[]): Promise<Attached[]> {
  const files = [];
  for (const ref of new Set(refs)) {
    const { file } = await run.find(ref);
    if (!file) throw new RequestError(`${JSON.stringify(ref)} is not a file.`);
    files.push(await file());
  }
  return files;
}

/** "Saved" must not go out beside a write that has just been refused. */
function holdIfPremature(run: Run, place: Place): ToolResult | undefined {
  const followsRefusal = run.state.refused?.some(({ step }) => step === countModelCalls(run.steps));
  if (!followsRefusal || !isSamePlace(place, run.place) || !run.fresh.allowsNow(run.label)) return undefined;
  return {
    text: "Not sent, because a call before it was refused. Send it again if it still holds.",
    isError: true,
  };
}

export function wouldBeHeld({ state, watches }: Run): boolean {
  return (state.heldSends ?? 0) < MAX_HOLDS && watches.some((watch) => watch([], true) !== undefined);
}

function holdIfChanged(run: Run, citations: readonly Citation[]): ToolResult | undefined {
  const holds = run.state.heldSends ?? 0;
  if (holds >= MAX_HOLDS) return undefined;
  const sources = citations.map(({ ref }) => ref);
  const changes = run.watches.flatMap((watch) => watch(sources) ?? []);
  if (changes.length === 0) return undefined;

  run.state.heldSends = holds + 1;
  const advice = "Send it again, changed if this calls for it.";
  const text = ["Held, not sent: this happened while you wrote.", ...changes, advice].join("\n\n");
  return { text, isHeld: true };
}

/** This lets the one answer say that there is no ping. The same send then goes out. */
function holdIfUnpinged(reasons: readonly string[]): ToolResult | undefined {
  if (reasons.length === 0) return undefined;
  const lines = ["Held, not sent.", ...reasons, `Send it again, as it is or changed. ${TELL_WHY}`];
  return { text: lines.join("\n"), isHeld: true };
}
