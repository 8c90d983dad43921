import type { Content, Message } from "../agent/model.ts";
import { quote, renderEntry } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import { sectionsFor } from "../agent/workspace.ts";
import { UNTHREADED } from "../chat/types.ts";
import { belongsInView } from "../ifc/flow.ts";
import type { Label } from "../ifc/label.ts";
import type { Summaries } from "../knowledge/summaries/summaries.ts";
import {
  MAX_ENTRY_CHARS,
  ROLLOVER_CHARS,
  sizeOf,
  splitAtSize,
  windowOf,
} from "../knowledge/summaries/window.ts";
import { type Entry, MAIN } from "../store/entry.ts";
import type { Input } from "../store/mailbox.ts";
import { renderInputs, renderSituation } from "./situation.ts";

/** In characters. The streams' are twice what starts a summary, so they bind only when summaries fail. */
const BUDGETS = { stream: 2 * ROLLOVER_CHARS, nearby: 4000, thread: 30_000 };
const NEARBY_ENTRIES = 12;
const THREAD_ENTRIES = 200;

export interface ViewOptions {
  readonly summaries: Summaries;
  readonly inputs: readonly Input[];
  /** Fixed sentences about this turn. */
  readonly notes: readonly string[];
  /** Below 1 for a model with a small window. */
  readonly scale: number;
}

/**
 * What a turn is shown at its start, with the parts that repeat first. Everything here is read for
 * `run.here`: it is what all the destination's readers may read, and it labels the run.
 */
export async function buildView(run: Run, options: ViewOptions): Promise<Message> {
  const { log } = run.workspace;
  const { conversation, thread } = run.place;
  const { inputs, scale } = options;
  const shown = run.shownEntries;
  shown.clear();
  for (const { entry } of inputs) shown.add(entry.id);
  const isNew = (entry: Entry): boolean => !shown.has(entry.id);
  const latest = (entries: Entry[], chars: number): Entry[] =>
    splitAtSize(entries.filter(isNew).toReversed(), chars * scale).toReversed();

  // A thread stands whole, even where the main conversation has some of it.
  const inThread =
    thread === UNTHREADED ? [] : latest(log.inThread(run.place, THREAD_ENTRIES), BUDGETS.thread);
  const root = log.byMessage(conversation, thread);
  if (root && isNew(root) && !inThread.some((entry) => entry.id === root.id)) inThread.unshift(root);

  const main = await streamParts(run, MAIN, "The main conversation", options);
  const own = await streamParts(run, conversation, "Earlier in this conversation", options);
  for (const entry of inThread) shown.add(entry.id);
  const nearby = latest(log.inConversation(conversation, NEARBY_ENTRIES), BUDGETS.nearby);
  for (const entry of nearby) shown.add(entry.id);

  const request = inputs.map((input) => input.entry.text).join("\n");
  const rest = [
    await section(run, "Lately in this conversation", nearby),
    await section(run, "This thread", inThread),
    ...(await sectionsFor(run, request)),
    renderSituation(run, options.notes),
    renderInputs(run, "# Answer now", inputs),
  ];
  const changing: Content = { kind: "text", text: rest.filter((part) => part !== "").join("\n\n") };
  return { role: "user", content: [...main, ...own, changing] };
}

/** A part for each entry, because providers match a cached prefix only where a part ends. */
async function streamParts(
  run: Run,
  stream: string,
  title: string,
  { summaries, scale }: ViewOptions,
): Promise<Content[]> {
  const shown = run.shownEntries;
  const stored = summaries.latest(stream);
  const window = windowOf(run.workspace.log, stream, stored?.through ?? 0, BUDGETS.stream * scale);
  if (sizeOf(window) >= ROLLOVER_CHARS * scale) summaries.rollOver(stream);

  const unseen = window.filter((entry) => !shown.has(entry.id));
  const [summary] = await readableInStream(run, stream, stored?.text ? [stored] : []);
  const entries = await readableInStream(run, stream, unseen);
  if (!summary && entries.length === 0) return [];
  for (const entry of entries) shown.add(entry.id);

  const head = summary ? `# ${title}\nIn summary, all of it past:\n${quote(summary.text)}\n` : `# ${title}`;
  const texts = [head, ...entries.map((entry) => renderEntry(run, entry, MAX_ENTRY_CHARS))];
  return texts.map((text, index) => ({ kind: "text", text, cache: index === texts.length - 1 }));
}

/** What came from a channel that has since turned private is no longer part of the main conversation. */
async function readableInStream<T extends { readonly label: Label }>(
  run: Run,
  stream: string,
  items: readonly T[],
): Promise<T[]> {
  const { directory } = run.workspace;
  const belongs = ({ label }: T): boolean =>
    stream !== MAIN || belongsInView(run.place.conversation, label, directory);
  const kept = (await directory.readable(run.here, items)).filter(belongs);
  for (const { label } of kept) run.see(label);
  return kept;
}

async function section(run: Run, title: string, candidates: readonly Entry[]): Promise<string> {
  const entries = await run.readable(run.here, candidates);
  if (entries.length === 0) return "";
  return [`# ${title}`, ...entries.map((entry) => renderEntry(run, entry, MAX_ENTRY_CHARS))].join("\n");
}
