import { question } from "../delivery/release-prompt.ts";
import type { ListedTask } from "../tasks/access.ts";
import { cardOf } from "../tasks/cards.ts";
import { type Asker, timeFor } from "./asker.ts";
import { connections } from "./connections.ts";
import { taskLine } from "./tasks.ts";
import { triggerLine } from "./triggers.ts";

const MAX_LISTED = 15;

/** What is the asker's own. Slack's App Home shows this reply. */
export async function home(asker: Asker): Promise<string> {
  const { person, viewer } = asker;
  const approvals = await asker.releases.awaiting(person, viewer);
  const tasks = await asker.tasks.openFor(viewer, person);
  const triggers = (await asker.triggers.list(viewer)).filter(({ creator }) => creator === person);
  // No code is given: an approval is for what its prompt shows.
  const approvalLines = approvals.map(
    (each) => `${question(each)} Answer my message about it by ${timeFor(asker, each.expiresAtMs)}.`,
  );
  return [
    "**Waiting for your approval**",
    list(approvalLines, "Nothing."),
    "**Your open Tasks**",
    list(
      tasks.map((task) => linkedTaskLine(asker, task)),
      "None. Ask me for longer work, and I start one.",
    ),
    "**Your schedules and triggers**",
    list(
      triggers.map((trigger) => triggerLine(asker, trigger)),
      "None.",
    ),
    "**Your connections**",
    await connections(asker, ""),
  ].join("\n\n");
}

function linkedTaskLine({ store, directory, chat }: Asker, task: ListedTask): string {
  const card = cardOf(store, task.id);
  return taskLine(directory, task) + (card ? ` · [Open](<${chat.link(card.place, card.message)}>)` : "");
}

function list(lines: readonly string[], whenEmpty: string): string {
  const more = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : [];
  return [...lines.slice(0, MAX_LISTED), ...more].map((line) => `- ${line}`).join("\n") || whenEmpty;
}
