import { formatTime } from "../agent/render.ts";
import { DAY_MS } from "../support/clock.ts";
import { inline } from "../support/inline.ts";
import { type Asker, type Command, NO_ARGUMENTS } from "./command.ts";

const MAX_FAILURES_SHOWN = 5;

/** Every count is of what the asker may read. */
async function status(asker: Asker): Promise<string> {
  const { workspace, router, tasks, delivery, reader, person } = asker;
  const { directory, spend } = workspace;
  const busy = await directory.readable(
    reader,
    router.busy.map((place) => ({ label: [place.conversation] })),
  );
  const counts = Object.entries(await tasks.counts(reader)).filter(([, count]) => count > 0);
  // No codes: one must come with the content that it releases.
  const releases = delivery.releases.pending().filter(({ approver }) => approver === person);
  const number = new Intl.NumberFormat("en");

  const lines = [
    `Model: ${inline(spend.model.name)}`,
    `Tokens today: ${number.format(spend.tokensToday)} of ${number.format(spend.dailyTokens)}`,
    `Threads being answered: ${busy.length}`,
    `Tasks: ${counts.map(([state, count]) => `${count} ${state}`).join(", ") || "none"}`,
    `Releases that await you: ${releases.length === 0 ? "none" : `${releases.length}, in our DM and in the console`}`,
    ...(await recentFailures(asker)),
    ...(directory.people.isOwner(person) ? asker.problems().map((problem) => inline(problem, 400)) : []),
  ];
  return lines.map((line) => `- ${line}`).join("\n");
}

async function recentFailures({ workspace, reader }: Asker): Promise<string[]> {
  const { audit, directory, clock } = workspace;
  const recent = audit
    .list({ event: "undelivered", limit: 100 })
    .filter(({ atMs }) => clock.now() - atMs < DAY_MS);
  const readable = await directory.readable(reader, recent);
  return readable
    .slice(0, MAX_FAILURES_SHOWN)
    .map(({ atMs, detail }) => `${formatTime(atMs)} ${inline(detail, 400)}`);
}

export const statusCommands: Command[] = [
  {
    verb: "status",
    usage: "",
    summary: "Show what I am doing, today's spend and any failures",
    bare: NO_ARGUMENTS,
    run: status,
  },
];
