import { z } from "zod";
import type { Executor, Feature } from "../../agent/feature.ts";
import { quote } from "../../agent/render.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { cite, sourcesSchema } from "../../delivery/sources.ts";
import { RequestError } from "../../support/errors.ts";
import { type ItemSource, oneLine } from "../items/item.ts";
import type { Items } from "../items/items.ts";
import { type Placement, whoSees } from "../items/placement.ts";
import { sourceWithHistory } from "../items/read.ts";
import {
  attemptWrite,
  audienceSchema,
  authorFrom,
  type ItemEffect,
  itemToChange,
  placementFor,
  placementOf,
} from "../items/write.ts";
import type { Search } from "../search/feature.ts";
import { MAX_MEMORY_CHARS, MEMORY_KINDS, type MemoryContent, type MemoryItem, memoryText } from "./memory.ts";

interface MemoryWrite extends ItemEffect {
  readonly kind: "memory_write";
  readonly content: MemoryContent;
  readonly sources: readonly ItemSource[];
  readonly supersedes: string | undefined;
}

const schema = z.object({
  kind: z.enum(MEMORY_KINDS),
  subject: z.string().trim().min(1).max(200),
  text: z.string().trim().min(1).max(MAX_MEMORY_CHARS),
  sources: sourcesSchema,
  supersedes: z.string().optional(),
  for: audienceSchema,
});

/** Memory reaches a prompt through search, which holds the current revision of each and no other. */
export function memoryFeature(
  items: Items<MemoryContent>,
  search: Pick<Search, "putItem" | "removeItem">,
): Feature {
  items.onChange(({ ref, label, content, author, atMs }, { isGone }) => {
    if (isGone) search.removeItem(ref);
    else search.putItem({ ref, label, text: memoryText(content), author: author.person, atMs });
  });

  return {
    tools: { turn: [writeTool(items)] },
    executors: [writeExecutor(items)],
    find(ref, run) {
      // A Worker has no memory, beyond what its Task was given.
      const isWithheld = run.kind === "worker" && !run.state.given?.includes(ref);
      const item = isWithheld ? undefined : items.rows.byRef(ref);
      if (!item) return undefined;
      const noun = `Memory (${item.content.kind})`;
      return sourceWithHistory(run, items, item, { noun, textOf: memoryText });
    },
  };
}

function writeTool(items: Items<MemoryContent>): Tool {
  return defineTool({
    name: "memory_write",
    description:
      "Remember for later; give a decision its reasons. Replaces the memory with this subject, or the ref in supersedes.",
    schema,
    async run({ kind, subject, text, sources: refs, supersedes, for: audience }, run) {
      const sources = (await cite(run, refs)).map(({ ref, label, link }) => ({ ref, label, link }));
      const earlier = supersedes ? await itemToChange(run, items, supersedes) : undefined;
      const asked = await placementFor(run, audience);
      if (earlier && audience === "team" && earlier.home !== asked.home) {
        throw new RequestError(
          "That memory is not the team's. Leave out supersedes to give the team its own.",
        );
      }
      const placement = earlier ?? asked;
      const content = { kind, subject: oneLine(subject), text };
      const effect: MemoryWrite = {
        kind: "memory_write",
        home: placement.home,
        content,
        sources,
        supersedes: earlier?.ref,
      };
      return attemptWrite(run, items, {
        effect,
        placement,
        revises: () => [superseded(items, effect, placement)],
      });
    },
  });
}

function writeExecutor(items: Items<MemoryContent>): Executor<MemoryWrite> {
  const { directory } = items.keeper;
  return {
    kind: "memory_write",
    title: (_, destination) => `keep a memory for ${whoSees(directory, destination)}`,
    content({ content, sources, supersedes }) {
      const lines = [
        `(${content.kind}) ${memoryText(content)}`,
        `Supersedes: ${supersedes ?? "any memory of theirs with this kind and subject"}`,
        ...sources.map(({ ref }) => `Source: ${ref}`),
      ];
      return { text: lines.join("\n") };
    },
    apply(admitted, origin) {
      const { content, sources } = admitted.effect;
      const placement = placementOf(admitted);
      const writing = { content, sources, author: authorFrom(origin) };
      const earlier = superseded(items, admitted.effect, placement);
      const item = earlier ? items.revise(earlier, writing, placement.label) : items.put(placement, writing);

      const kept = `Remembered as [${item.ref}], for ${whoSees(directory, item.label)}.`;
      if (!earlier || earlier.content.text === content.text) return kept;
      const advice = "It supersedes this, which stays in its history. Write again if any of it still holds:";
      return `${kept} ${advice}\n${quote(earlier.content.text)}`;
    },
  };
}

function superseded(
  items: Items<MemoryContent>,
  { supersedes, content }: MemoryWrite,
  placement: Placement,
): MemoryItem | undefined {
  return supersedes ? items.current(supersedes) : items.namesake(placement, content);
}
