import type { AgentLoop } from "../agent/loop.ts";
import { type Content, type Message, userMessage } from "../agent/model.ts";
import { headerRefs } from "../agent/quotes.ts";
import { MAX_ENTRY_CHARS, quote, renderEntry, shortHeaderOf } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import { UNTHREADED } from "../chat/types.ts";
import type { Summaries } from "../knowledge/summaries/summaries.ts";
import {
  type Limit,
  limitInStream,
  limitInWindow,
  shapeOf,
  sizeOf,
  splitAtSize,
  windowOf,
} from "../knowledge/summaries/window.ts";
import { conversationEntries, entryOfMessage, threadEntries } from "../store/entries.ts";
import { type Entry, type Envelope, MAIN, type SealedEntry } from "../store/entry.ts";
import type { Input } from "../store/mailbox.ts";
import type { Store } from "../store/store.ts";
import { type Clock, MINUTE_MS } from "../support/clock.ts";
import { renderInputs, renderSituation } from "./situation.ts";

/** In characters. A stream's is well over what starts a summary, so it binds only when summaries fail. */
const BUDGETS = { stream: 40_000, nearby: 4000, thread: 30_000 };
const NEARBY_ENTRIES = 12;
const THREAD_ENTRIES = 200;
/** For this long, a request outside an answer's thread may well be about that answer. */
const FOLLOW_UP_MS = 15 * MINUTE_MS;

export interface ViewNeeds {
  readonly store: Store;
  readonly clock: Clock;
  readonly loop: AgentLoop;
  readonly summaries: Summaries;
}

interface Options {
  readonly inputs: readonly Input[];
  /** Fixed sentences about this turn. */
  readonly notes: string[];
  /** Below 1 for a model with a small window. At 0 the turn is shown its inputs and no background. */
  readonly scale: number;
}

/** What a turn is shown at its start, with the parts that repeat first. All its thread's readers may read it. */
export async function buildView(needs: ViewNeeds, run: Run, options: Options): Promise<Message> {
  const { inputs, notes, scale } = options;
  const { store, clock, loop } = needs;
  const { conversation, thread } = run.place;
  const shown = run.shownEntries;
  shown.clear();
  run.alsoShown = { starts: [], refs: [], summaries: [] };
  for (const { entry } of inputs) shown.add(entry.id);
  const situation = await renderSituation(store, run, clock.now(), notes);
  const now = (): string[] => [situation, renderInputs(run, "# Answer now", inputs)];
  if (scale === 0) return userMessage(now().join("\n\n"));

  const isNew = (entry: SealedEntry): boolean => !shown.has(entry.id);
  const latest = (entries: SealedEntry[], chars: number): SealedEntry[] =>
    splitAtSize(entries.filter(isNew).toReversed(), chars * scale).toReversed();

  // A thread stands whole, even where the main conversation has some of it.
  const inThread =
    thread === UNTHREADED ? [] : latest(threadEntries(store, run.place, THREAD_ENTRIES), BUDGETS.thread);
  const root = entryOfMessage(store, conversation, thread);
  if (root && isNew(root) && !inThread.some((entry) => entry.id === root.id)) inThread.unshift(root);

  const main = await streamParts(needs, run, MAIN, scale);
  for (const entry of inThread) shown.add(entry.id);
  const own = await streamParts(needs, run, conversation, scale);
  const mayBeMeant = (entry: Envelope): boolean =>
    thread === UNTHREADED || clock.now() - entry.atMs < FOLLOW_UP_MS;
  const lately = conversationEntries(store, conversation, NEARBY_ENTRIES);
  const nearby = latest(
    lately.filter(
      (entry) => !own.shortened.has(entry.id) && (mayBeMeant(entry) || !main.shortened.has(entry.id)),
    ),
    BUDGETS.nearby,
  );
  for (const entry of nearby) shown.add(entry.id);

  const requests = await run.fresh.open(inputs.map(({ entry }) => entry));
  const sections = await loop.toolkit.sections(run, requests.map(({ text }) => text).join("\n"));
  run.alsoShown.refs = sections.flatMap(headerRefs);
  const rest = [
    await section(needs, run, "Lately in this conversation", nearby, (entry) =>
      mayBeMeant(entry) ? MAX_ENTRY_CHARS : limitInStream(entry),
    ),
    await section(needs, run, "This thread", inThread, () => MAX_ENTRY_CHARS),
    ...sections,
    ...now(),
  ];
  const changing: Content = { kind: "text", text: rest.filter((part) => part !== "").join("\n\n") };
  return { role: "user", content: [...main.parts, ...own.parts, changing] };
}

interface ShownStream {
  /** One for each entry, because providers match a cached prefix only where a part ends. */
  readonly parts: Content[];
  /** These entries do not count as shown. They come again where they are near the request, or match it. */
  readonly shortened: Set<number>;
}

async function streamParts(needs: ViewNeeds, run: Run, stream: string, scale: number): Promise<ShownStream> {
  const { store, clock, summaries } = needs;
  const shown = run.shownEntries;
  const stored = summaries.latest(stream);
  const window = windowOf(store, stream, stored?.through ?? 0, BUDGETS.stream * scale);
  if (sizeOf(window, limitInStream) >= shapeOf(stream).rolloverChars * scale) summaries.rollOver(stream);

  // What came from a channel that has since turned private is no longer part of the main conversation.
  const [viewer, title] =
    stream === MAIN ? [run.view, "The main conversation"] : [run.here, "Earlier in this conversation"];
  const summary = (await viewer.openOne(stored))?.text;
  const entries = await viewer.open(window.filter((entry) => !shown.has(entry.id)));
  const shortened = new Set<number>();
  if (!summary && entries.length === 0) return { parts: [], shortened };
  const limit = limitInWindow(window, clock.now());
  for (const entry of entries) (isShortened(entry, limit) ? shortened : shown).add(entry.id);
  run.alsoShown.starts.push(...shortened);
  if (summary && stored) run.alsoShown.summaries.push([stream, stored.through]);

  const head = summary ? `# ${title}\nIn summary, all of it past:\n${quote(summary)}\n` : `# ${title}`;
  const render = (entry: Entry): string =>
    stream === MAIN ? renderEntry(viewer, entry, limit(entry)) : renderHere(needs, run, entry, limit);
  const texts = [head, ...entries.map(render)];
  const parts = texts.map(
    (text, index): Content => ({ kind: "text", text, cache: index === texts.length - 1 }),
  );
  return { parts, shortened };
}

function isShortened(entry: Envelope, limit: Limit): boolean {
  return limit(entry) < Math.min(entry.chars, MAX_ENTRY_CHARS);
}

function renderHere({ clock }: ViewNeeds, { here }: Run, entry: Entry, limit: Limit): string {
  return renderEntry(here, entry, limit(entry), shortHeaderOf(here, entry, clock.now()));
}

async function section(
  needs: ViewNeeds,
  run: Run,
  title: string,
  candidates: readonly SealedEntry[],
  limit: Limit,
): Promise<string> {
  const entries = await run.here.open(candidates);
  if (entries.length === 0) return "";
  return [`# ${title}`, ...entries.map((entry) => renderHere(needs, run, entry, limit))].join("\n");
}
