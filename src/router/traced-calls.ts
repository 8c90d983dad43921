// What the audit trail keeps of a turn's calls. It makes no second copy of anything that can be erased: what a call
// read, posted or stored stands as a ref. The words that remain are erased with any message that they may repeat.
import type { ToolCall } from "../agent/model.ts";
import { headerRefs } from "../agent/quotes.ts";
import type { ToolResult } from "../agent/result.ts";
import type { Run } from "../agent/run.ts";
import { callsWithResults } from "../agent/transcript.ts";
import type { TracedCall } from "../store/audit.ts";
import { entryById, entryByRef } from "../store/entries.ts";
import type { Input } from "../store/mailbox.ts";
import type { Queryable } from "../store/store.ts";
import { shortened } from "../support/inline.ts";

const MAX_CALLS = 40;
const MAX_ARGUMENT_CHARS = 1000;
const MAX_OUTCOME_CHARS = 300;
const MAX_REFS = 20;
const ITEM_TOOLS = ["memory_write", "facts_update", "skill_write"];
const ENTRY_REFS = /\be\w{7}\b/g;
const LEADING_ENTRY_REF = /^e\w{7}\b/;
/** Headers, quotes and the notes under them belong to what was read. */
const OWN_LINE = /^[^[>(#\s]/;

interface TracedCalls {
  /** Undefined if one of their bases was taken back during the turn. */
  readonly calls: TracedCall[] | undefined;
  /** The ids of the entries that their words rest on. */
  readonly bases: number[];
}

/** A name that the model made up is its text, and no deletion would erase it. */
export function knownName(name: string, tools: readonly string[]): string {
  return tools.includes(name) ? name : "an unknown tool";
}

export function traceCalls(
  store: Queryable,
  run: Run,
  tools: readonly string[],
  inputs: readonly Input[],
): TracedCalls {
  const calls = callsWithResults(run.steps)
    .slice(0, MAX_CALLS)
    .map(({ call, result }) => traceOne(call, result, tools));
  const last = calls.findLastIndex(({ words }) => words);
  if (last === -1) return { calls, bases: [] };

  const returned = calls.slice(0, last).flatMap(({ refs = [] }) => refs);
  const read = returned
    .flatMap((ref) => ref.match(LEADING_ENTRY_REF) ?? [])
    .map((ref) => entryByRef(store, ref));
  if (read.includes(undefined) || inputs.some((input) => isTakenBack(store, run, input)))
    return { calls: undefined, bases: [] };
  const named = calls.flatMap(({ words }) => words?.arguments?.match(ENTRY_REFS) ?? []);
  const entries = [
    ...inputs.map(({ entry }) => entry),
    ...read,
    ...named.map((ref) => entryByRef(store, ref)),
  ];
  return { calls, bases: entries.flatMap((entry) => entry?.id ?? []) };
}

function isTakenBack(store: Queryable, { known }: Run, { entry }: Input): boolean {
  const current = entryById(store, entry.id);
  if (!current) return true;
  const [before, after] = known.openNow([entry, current]);
  return before?.text !== after?.text;
}

function traceOne(call: ToolCall, result: ToolResult | undefined, tools: readonly string[]): TracedCall {
  const name = knownName(call.name, tools);
  const isError = result === undefined || result.isError || result.isHeld || undefined;
  if (name === "send" && !isError) return { name };

  const text = result?.text ?? "Not run: the turn ended first.";
  const refs = [...new Set(headerRefs(text))].slice(0, MAX_REFS);
  const outcome = text.split("\n", 1).find((line) => OWN_LINE.test(line));
  const words = {
    arguments: ITEM_TOOLS.includes(name) ? undefined : shortened(call.arguments, MAX_ARGUMENT_CHARS),
    outcome: outcome && shortened(outcome, MAX_OUTCOME_CHARS),
  };
  return { name, isError, refs, words };
}
