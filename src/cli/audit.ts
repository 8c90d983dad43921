import { type Command, InvalidArgumentError, Option } from "commander";
import { personName } from "../directory/names.ts";
import type { Viewer } from "../directory/viewer.ts";
import type { AuditRecord } from "../store/audit.ts";
import type { AuditEvent } from "../store/schema/log.ts";
import { DAY_MS } from "../support/clock.ts";
import { SetupError } from "../support/errors.ts";
import type { Context } from "./context.ts";
import { printable } from "./printable.ts";

const PAGE_RECORDS = 1000;

const EVENTS = {
  turn: true,
  admitted: true,
  refused: true,
  release: true,
  undelivered: true,
  ignored: true,
  changed: true,
} satisfies Record<AuditEvent, true>;

interface Options {
  readonly event?: AuditEvent;
  readonly person?: string;
  readonly channel?: string;
  readonly since?: number;
  readonly until?: number;
  readonly limit: number;
  readonly json?: boolean;
  readonly workspace?: string;
}

export function register(program: Command): void {
  program
    .command("audit")
    .description("list what Hilo did and refused, newest first, private conversations included")
    .addOption(new Option("--event <kind>", "only this kind").choices(Object.keys(EVENTS)))
    .option("--person <name>", "only for this person, by handle or id")
    .option("--channel <name>", "only in this conversation, by name or id")
    .option("--since <date>", "from this day on (YYYY-MM-DD, UTC)", parseDayMs)
    .option("--until <date>", "up to and including this day", parseDayMs)
    .option("--limit <n>", "the most records to print; 0 prints all", parseCount, 100)
    .option("--json", "print one line of JSON for each record")
    .option("--workspace <id>", "the workspace, if the data folder has several")
    .action(audit);
}

async function audit(options: Options): Promise<void> {
  const { withWorkspace } = await import("./context.ts");
  await withWorkspace({ write: false, workspace: options.workspace }, async (context) => {
    let count = 0;
    for await (const record of matching(context, options)) {
      console.log(options.json ? JSON.stringify(asJson(record)) : asText(record, context.operator));
      if (++count === options.limit) return console.error("The limit was reached. --limit 0 prints all.");
    }
    if (count === 0) console.error("No record matches.");
  });
}

async function* matching({ store, operator }: Context, options: Options): AsyncGenerator<AuditRecord> {
  const { event, since = -Infinity, until = Infinity } = options;
  const { storedConversations, storedPeople } = await import("../directory/stored-rows.ts");
  const { auditRecords } = await import("../store/audit.ts");
  const handles = storedPeople(store).map(({ id, handle }) => ({ id, name: handle }));
  const people = idsOf(options.person, handles, "person");
  const conversations = idsOf(options.channel, storedConversations(store), "conversation");

  let beforeId: number | undefined;
  do {
    const page = auditRecords(store, { limit: PAGE_RECORDS, event, beforeId });
    for (const record of operator.openNow(page)) {
      if (record.atMs < since || record.atMs >= until + DAY_MS) continue;
      if (people && !people.includes(record.person ?? "")) continue;
      if (conversations && !conversations.includes(record.place?.conversation ?? "")) continue;
      yield { ...record, detail: operator.withNames(record.detail) };
    }
    beforeId = page.at(-1)?.id;
  } while (beforeId !== undefined);
}

function idsOf(
  written: string | undefined,
  known: readonly { id: string; name: string }[],
  kind: string,
): string[] | undefined {
  if (written === undefined) return undefined;
  const wanted = written.replace(/^[@#]/, "").toLowerCase();
  const found = known.filter(({ id, name }) => [id.toLowerCase(), name.toLowerCase()].includes(wanted));
  if (found.length > 0) return found.map(({ id }) => id);
  throw new SetupError(`Hilo knows no ${kind} "${written}". Check the spelling, or give the id.`);
}

function parseDayMs(text: string): number {
  const dayMs = Date.parse(`${text}T00:00:00Z`);
  // The parser takes 30 February for a day in March.
  if (!Number.isNaN(dayMs) && new Date(dayMs).toISOString().startsWith(`${text}T`)) return dayMs;
  throw new InvalidArgumentError("Give a day as YYYY-MM-DD.");
}

function parseCount(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

function asJson({ id, atMs, event, person, place, run, label, detail }: AuditRecord): object {
  const where = { conversation: place?.conversation ?? null, thread: place?.thread ?? null };
  const at = new Date(atMs).toISOString();
  return { id, at, event, person: person ?? null, ...where, run: run ?? null, label, detail };
}

function asText({ atMs, event, person, place, detail }: AuditRecord, viewer: Viewer): string {
  const at = `${new Date(atMs).toISOString().slice(0, 19)}Z`;
  const who = person ? personName(viewer.directory, person) : "-";
  const where = place ? viewer.nameOf(place.conversation) : "-";
  return printable([at, event.padEnd(11), who, where, detail].join("  "));
}
