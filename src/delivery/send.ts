import { z } from "zod";
import type { Run } from "../agent/run.ts";
import { defineTool, type Tool, type ToolResult } from "../agent/tool.ts";
import { findSource } from "../agent/workspace.ts";
import { UNTHREADED } from "../chat/types.ts";
import { placeKey } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";
import { attempt } from "./attempt.ts";
import { findDestination } from "./destination.ts";
import type { Post } from "./effects.ts";
import { cite, sourcesSchema } from "./sources.ts";

const MAX_TEXT_CHARS = 40_000;
const MAX_FILES = 10;
/** The third attempt goes out, or a busy thread would never be answered. */
const MAX_HOLDS = 2;

const schema = z.object({
  to: z.string().describe('"here", "#channel", "@handle" for a DM, or a ref for its thread'),
  text: z.string().trim().min(1).max(MAX_TEXT_CHARS).describe("Markdown"),
  sources: sourcesSchema.describe("Refs or URLs that it rests on; they become links"),
  files: z.array(z.string()).max(MAX_FILES).optional().describe("Refs of files to attach"),
  done: z.boolean().optional().describe("false: go on after sending"),
});

export const sendTool: Tool = defineTool({
  name: "send",
  description: "Post a message in the chat.",
  schema,
  async run({ to, text, sources, files = [], done }, run) {
    const citations = await cite(run, sources);
    const links = [...new Set(citations.flatMap((citation) => citation.link ?? []))];
    const attached = await findFiles(run, files);
    // Last, so that a run cannot learn that a destination exists without an attempt that is audited.
    const place = await findDestination(run, to);
    const effect: Post = { kind: "post", role: "reply", place, text, links, files: attached };

    const isHere = placeKey(place) === placeKey(run.place);
    // Whoever asked in a thread can write in it, even under a channel that is read-only.
    const writesIn =
      isHere && run.kind === "turn" && place.thread !== UNTHREADED ? undefined : place.conversation;

    return attempt(
      run,
      { effect, destination: [place.conversation], writesIn },
      {
        hold: () =>
          holdIfChanged(
            run,
            citations.map((citation) => citation.ref),
          ),
        done(text) {
          run.state.answered = isHere ? "here" : (run.state.answered ?? "elsewhere");
          run.state.answeredInputs = run.state.inputs;
          run.state.heldSends = 0;
          run.state.refused = undefined;
          // A Worker ends only with `task_finish`.
          return done === false || run.kind === "worker" ? { text } : { text, end: { kind: "answered" } };
        },
      },
    );
  },
});

async function findFiles(run: Run, refs: readonly string[]): Promise<NonNullable<Post["files"]>> {
  const files = [];
  for (const ref of new Set(refs)) {
    const { file, label } = await findSource(run, ref, run.reach);
    run.see(label);
    if (!file) throw new RequestError(`${JSON.stringify(ref)} is not a file.`);
    files.push(await file());
  }
  return files;
}

function holdIfChanged(run: Run, sources: readonly string[]): ToolResult | undefined {
  const holds = run.state.heldSends ?? 0;
  if (holds >= MAX_HOLDS) return undefined;
  const changes = run.watches.flatMap((watch) => watch(sources) ?? []);
  if (changes.length === 0) return undefined;

  run.state.heldSends = holds + 1;
  const advice = "Send it again, changed if this calls for it.";
  return {
    text: ["Held, not sent: this happened while you wrote.", ...changes, advice].join("\n\n"),
    isHeld: true,
  };
}
