import { z } from "zod";
import type { Executor, Feature } from "../../agent/feature.ts";
import { quote } from "../../agent/render.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Effects } from "../../delivery/effects.ts";
import { sourcesSchema } from "../../delivery/sources.ts";
import { whoSees } from "../../directory/names.ts";
import type { LogChanges } from "../../store/log.ts";
import type { Transaction } from "../../store/store.ts";
import type { Background } from "../../support/background.ts";
import { RequestError } from "../../support/errors.ts";
import { oneLine } from "../items/item.ts";
import { removeOrphans } from "../items/orphans.ts";
import type { Placement } from "../items/placement.ts";
import { itemSource } from "../items/read.ts";
import * as write from "../items/write.ts";
import type { Indexer } from "../search/indexer.ts";
import { MAX_MEMORY_CHARS, MEMORY_KINDS, type Memory, type MemoryContent, memoryText } from "./memory.ts";

export interface MemoryNeeds {
  readonly effects: Effects;
  readonly background: Background;
  readonly indexer: Indexer;
  readonly logChanges: LogChanges;
}

interface MemoryWrite extends write.ItemEffect {
  readonly kind: "memory_write";
  readonly content: MemoryContent;
  readonly supersedes: string | undefined;
  /** What its approver knows the superseded memory by. */
  readonly earlierSubject?: string | undefined;
}

const schema = z.object({
  kind: z.enum(MEMORY_KINDS),
  subject: z.string().trim().min(1).max(200),
  text: z.string().trim().min(1).max(MAX_MEMORY_CHARS),
  sources: sourcesSchema,
  supersedes: z.string().optional(),
  for: write.audienceSchema,
});

/** Memory reaches a prompt through search, which holds only the current revision of each. */
export function memoryFeature(memory: Memory, needs: MemoryNeeds): Feature {
  const { indexer } = needs;
  const executor = writeExecutor(memory);
  removeOrphans(needs.logChanges, indexer);
  memory.changes.listen((tx, { ref, label, author, atMs }, item) => {
    if (item)
      indexer.putItem(tx, { ref, label, text: memoryText(item.content), author: author.person, atMs });
    else indexer.removeItem(tx, ref);
  });

  return {
    tools: { turn: [writeTool(memory, executor, needs)] },
    executors: [executor],
    find(ref, { state }) {
      // A Worker has no memory, beyond what its Task was given.
      if (state.kind === "worker" && !state.given.includes(ref)) return undefined;
      return itemSource(memory, ref, ({ kind }) => `Memory (${kind})`, memoryText);
    },
  };
}

function writeTool(memory: Memory, executor: Executor<MemoryWrite>, needs: MemoryNeeds): Tool {
  return defineTool({
    name: "memory_write",
    description:
      "Remember for later; give a decision its reasons. Replaces the memory with this subject, or the ref in supersedes.",
    schema,
    async run({ kind, subject, text, sources: refs, supersedes, for: audience }, run) {
      const sources = await write.citeForItem(run, refs);
      const earlier = supersedes ? await write.itemToChange(run, memory, supersedes) : undefined;
      const asked = await write.placementFor(run, audience);
      if (earlier && audience === "team" && earlier.home !== asked.home) {
        throw new RequestError(
          "That memory is not the team's. Leave out supersedes to give the team its own.",
        );
      }
      const placement = earlier ?? asked;
      const { home, label: destination } = placement;
      const content = { kind, subject: oneLine(subject), text };
      const replaced = { supersedes: earlier?.ref, earlierSubject: earlier?.content.subject };
      const effect: MemoryWrite = { kind: "memory_write", home, content, sources, ...replaced };
      const hold = (tx: Transaction): undefined =>
        write.seeRevised(run, superseded(tx, memory, effect, placement));
      await memory.prepare(placement, [memory.nameOf(content, needs.background.clock.now())]);
      return needs.effects.attempt(run, executor, { effect, destination }, { hold });
    },
  });
}

function writeExecutor(memory: Memory): Executor<MemoryWrite> {
  const { directory } = memory;
  return {
    kind: "memory_write",
    title: (_, destination) => `keep a memory for ${whoSees(directory, destination)}`,
    subject: ({ content }) => content.subject,
    content({ content, sources = [], supersedes, earlierSubject = supersedes }) {
      const about = { name: `About (${content.kind})`, value: content.subject };
      const fields = earlierSubject
        ? [
            { name: "To remember", value: content.text },
            { name: "In place of the memory about", value: earlierSubject },
          ]
        : [{ name: "To remember, in place of any earlier memory about that", value: content.text }];
      return write.withSources([about, ...fields], sources);
    },
    apply(tx, admitted, origin) {
      const { content } = admitted.effect;
      const sources = write.standingSources(tx, admitted.effect);
      const placement = write.placementOf(admitted);
      const writing = { content, sources, author: write.authorFrom(origin) };
      const earlier = write.openRevised(memory, admitted, superseded(tx, memory, admitted.effect, placement));
      const item = earlier
        ? memory.revise(tx, earlier, writing, placement.label)
        : memory.put(tx, placement, writing);

      const kept = `Remembered as [${item.ref}], for ${whoSees(directory, item.label)}.`;
      if (!earlier || earlier.content.text === content.text) return kept;
      const advice = "It supersedes this, which stays in its history. Write again if any of it still holds:";
      return `${kept} ${advice}\n${quote(earlier.content.text)}`;
    },
  };
}

function superseded(tx: Transaction, memory: Memory, { supersedes, content }: MemoryWrite, where: Placement) {
  return supersedes ? memory.current(supersedes) : memory.namesake(tx, where, content);
}
