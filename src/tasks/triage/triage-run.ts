import { type Agent, runLoop } from "../../agent/loop.ts";
import { userMessage } from "../../agent/model.ts";
import { formatTime, renderEntry } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { sectionsFor, toolsFor } from "../../agent/workspace.ts";
import { mayRead } from "../../ifc/flow.ts";
import type { Entry } from "../../store/entry.ts";
import type { LogChange } from "../../store/log.ts";
import { TRIAGE_INSTRUCTIONS } from "./instructions.ts";
import { sendInChannel } from "./tools.ts";

const MAX_STEPS = 6;
const MAX_ENTRY_CHARS = 1500;
const EARLIER_PER_THREAD = 8;
const MAX_CHANGES_SHOWN = 20;

/** Shows a Triage Worker its messages in their threads, and lets it act. Any failure is silence. */
export async function runTriage(
  run: Run,
  entries: readonly Entry[],
  isWithinBudget: () => boolean,
): Promise<void> {
  const { log } = run.workspace;
  const threads = new Set(entries.map((entry) => entry.thread));
  const changes: LogChange[] = [];
  // From before the threads are read, so that nothing falls between the two.
  const stopListening = log.onChange((change) => {
    const entry = change.after ?? change.before;
    const isInBatch = entry?.conversation === run.place.conversation && threads.has(entry.thread);
    if (isInBatch && entry.kind === "message") changes.push(change);
  });
  run.watches.push(() => renderChanges(run, changes.splice(0)));

  const agent: Agent = {
    instructions: TRIAGE_INSTRUCTIONS,
    tools: toolsFor(run.workspace, "triage").map((tool) =>
      tool.name === sendInChannel.name ? sendInChannel : tool,
    ),
    get maxSteps() {
      return isWithinBudget() ? MAX_STEPS : 0;
    },
    beforeStep: async () => {},
    remind: () => undefined,
  };
  try {
    run.opening = [userMessage(await renderBatch(run, entries))];
    await runLoop(run, agent);
  } finally {
    stopListening();
  }
}

async function renderBatch(run: Run, entries: readonly Entry[]): Promise<string> {
  const { log, clock } = run.workspace;
  const threads = [];
  for (const [thread, { length }] of Map.groupBy(entries, (entry) => entry.thread)) {
    const latest = log.inThread({ ...run.place, thread }, length + EARLIER_PER_THREAD);
    const readable = await run.readable(run.here, latest);
    const lines = readable.map((entry) => renderEntry(run, entry, MAX_ENTRY_CHARS));
    threads.push(["## A thread", ...lines].join("\n"));
  }
  const request = entries.map((entry) => entry.text.slice(0, MAX_ENTRY_CHARS)).join("\n");
  const refs = entries.map((entry) => entry.ref).join(", ");
  const closing = `It is ${formatTime(clock.now())}. The new messages are: ${refs}.`;
  return [...(await sectionsFor(run, request)), ...threads, closing].join("\n\n");
}

function renderChanges(run: Run, changes: readonly LogChange[]): string | undefined {
  const lines = [];
  for (const { before, after } of changes.slice(-MAX_CHANGES_SHOWN)) {
    const entry = after ?? before;
    if (!entry || !mayRead(run.here, entry.label, run.workspace.directory)) continue;
    run.see(entry.label);
    lines.push(after ? renderEntry(run, after, MAX_ENTRY_CHARS) : `[${entry.ref}] was deleted.`);
  }
  return lines.length > 0 ? lines.join("\n") : undefined;
}
