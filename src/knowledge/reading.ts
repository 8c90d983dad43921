import { z } from "zod";
import type { Feature, Source } from "../agent/feature.ts";
import { pageOf } from "../agent/paging.ts";
import { renderEntry } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import { defineTool, type ToolResult } from "../agent/tool.ts";
import { bareRef, findSource, type Workspace } from "../agent/workspace.ts";
import type { Reader } from "../ifc/flow.ts";
import type { Entry } from "../store/entry.ts";

const THREAD_ENTRIES = 1000;
const CHANNEL_ENTRIES = 300;
/** Of the entries around the one that was asked for. */
const MAX_CONTEXT_CHARS = 4000;

const readTool = defineTool({
  name: "read",
  description:
    'Read a ref in full: a message with its thread, a file, a Task id, a skill, or "#channel" for its latest.',
  schema: z.object({
    ref: z.string(),
    scope: z.enum(["here", "requester"]).optional(),
    page: z.number().min(1).optional(),
  }),
  async run({ ref, scope, page = 1 }, run) {
    const reader = run.reader(scope);
    const source = await findSource(run, bareRef(ref), [reader]);
    run.see(source.label);
    return source.read(reader, Math.floor(page));
  },
});

/** The `read` tool, and entries and channels as things to read. */
export const reading: Feature = {
  tools: { turn: [readTool], worker: [readTool], triage: [readTool] },
  find(ref, run) {
    const channel = /^<?#([^>]+)>?$/.exec(ref)?.[1];
    if (channel) return findChannel(run, channel);
    const entry = run.workspace.log.byRef(ref);
    return entry && entrySource(run, entry);
  },
};

/** An entry that is no message leads to its thread. */
export function linkTo({ chat }: Pick<Workspace, "chat">, entry: Entry): string | undefined {
  const message = entry.message ?? entry.thread;
  return message === "" ? undefined : chat.link(entry, message);
}

function entrySource(run: Run, entry: Entry): Source {
  const { workspace } = run;
  return {
    label: entry.label,
    link: linkTo(workspace, entry),
    place: entry,
    async read(reader, page) {
      const others = workspace.log.inThread(entry, THREAD_ENTRIES).filter(({ id }) => id !== entry.id);
      const itself = renderEntry(run, entry, Number.POSITIVE_INFINITY);
      return paged(
        [itself, ...(await listed(run, reader, "The rest of its thread, oldest first", others))],
        page,
      );
    },
  };
}

async function findChannel(run: Run, name: string): Promise<Source | undefined> {
  const { directory, log } = run.workspace;
  const candidates = (await directory.conversations.named(name)).map((id) => ({ id, label: [id] }));
  // A hidden namesake must not stand in the way of the one that can be read.
  for (const reader of run.reach) {
    const [channel] = await directory.readable(reader, candidates);
    if (!channel) continue;
    return {
      label: channel.label,
      async read(reader, page) {
        const entries = log.inConversation(channel.id, CHANNEL_ENTRIES).toReversed();
        const lines = await listed(run, reader, "Its latest messages, newest first", entries);
        return paged(lines.length > 0 ? lines : ["Hilo has no messages from there."], page);
      },
    };
  }
  return undefined;
}

async function listed(
  run: Run,
  reader: Reader,
  title: string,
  candidates: readonly Entry[],
): Promise<string[]> {
  const entries = await run.readable(reader, candidates);
  if (entries.length === 0) return [];
  return [`# ${title}`, ...entries.map((entry) => renderEntry(run, entry, MAX_CONTEXT_CHARS))];
}

function paged(lines: readonly string[], page: number): ToolResult {
  const { text, footer } = pageOf(lines.join("\n"), page);
  // A later page may start inside someone's line, which must not pass for a header.
  return { text: (page > 1 ? `> …${text}` : text) + footer };
}
