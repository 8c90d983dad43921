import type { AgentLoop } from "../../agent/loop.ts";
import { userMessage } from "../../agent/model.ts";
import { formatTime, renderEntry } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import type { TriageState } from "../../agent/run-state.ts";
import { ThreadChanges } from "../../agent/thread-changes.ts";
import { threadEntries } from "../../store/entries.ts";
import type { Entry } from "../../store/entry.ts";
import type { LogChanges } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import type { Clock } from "../../support/clock.ts";
import { TRIAGE_INSTRUCTIONS } from "./instructions.ts";

const MAX_STEPS = 6;
const MAX_ENTRY_CHARS = 1500;
const EARLIER_PER_THREAD = 8;

export interface TriageWorkerNeeds {
  readonly store: Store;
  readonly loop: AgentLoop;
  readonly logChanges: LogChanges;
  readonly clock: Clock;
}

/** Shows a Triage Worker its messages in their threads, and lets it act. Any failure is silence. */
export async function runTriage(
  needs: TriageWorkerNeeds,
  run: Run<TriageState>,
  entries: readonly Entry[],
  isWithinBudget: () => boolean,
): Promise<void> {
  const { loop, logChanges } = needs;
  const news = new ThreadChanges(logChanges, entries, (entry) => entry.kind === "message");
  run.watches.push(() => news.take(run).join("\n") || undefined);
  try {
    run.opening = [userMessage(await renderBatch(needs, run, entries))];
    await loop.drive(run, {
      instructions: TRIAGE_INSTRUCTIONS,
      tools: loop.toolkit.tools("triage"),
      get maxSteps() {
        return isWithinBudget() ? MAX_STEPS : 0;
      },
      remind: () => undefined,
    });
  } finally {
    news.stop();
  }
}

async function renderBatch(
  { store, loop, clock }: TriageWorkerNeeds,
  run: Run,
  entries: readonly Entry[],
): Promise<string> {
  const threads = [];
  for (const [thread, { length }] of Map.groupBy(entries, (entry) => entry.thread)) {
    const sealed = threadEntries(store, { ...run.place, thread }, length + EARLIER_PER_THREAD);
    const lines = (await run.here.open(sealed)).map((entry) => renderEntry(run.here, entry, MAX_ENTRY_CHARS));
    threads.push(["## A thread", ...lines].join("\n"));
  }
  const request = entries.map((entry) => entry.text.slice(0, MAX_ENTRY_CHARS)).join("\n");
  const refs = entries.map((entry) => entry.ref).join(", ");
  const closing = `It is ${formatTime(clock.now())}. The new messages are: ${refs}.`;
  return [...(await loop.toolkit.sections(run, request)), ...threads, closing].join("\n\n");
}
