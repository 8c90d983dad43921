import { personName } from "../directory/names.ts";
import { storedConversations, storedPeople } from "../directory/stored-rows.ts";
import type { Viewer } from "../directory/viewer.ts";
import { type AuditRecord, auditBatches } from "../store/audit.ts";
import type { AuditEvent } from "../store/schema/log.ts";
import { DAY_MS } from "../support/clock.ts";
import { SetupError } from "../support/errors.ts";
import { withWorkspace } from "./context.ts";
import { printable } from "./printable.ts";

const PAGE_RECORDS = 1000;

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

export function audit(options: Options): Promise<void> {
  const { event, since = -Infinity, until = Infinity, workspace } = options;
  return withWorkspace({ write: false, workspace }, async ({ store, operator }) => {
    const handles = storedPeople(store).map(({ id, handle }) => ({ id, name: handle }));
    const people = idsOf(options.person, handles, "person");
    const conversations = idsOf(options.channel, storedConversations(store), "conversation");
    const batches = auditBatches(store, { event, limit: PAGE_RECORDS });

    let count = 0;
    for (const record of batches.flatMap((batch) => operator.openNow(batch))) {
      if (record.atMs < since || record.atMs >= until + DAY_MS) continue;
      if (people && !people.includes(record.person ?? "")) continue;
      if (conversations && !conversations.includes(record.place?.conversation ?? "")) continue;
      const named = { ...record, detail: operator.withNames(record.detail) };
      console.log(options.json ? JSON.stringify(asJson(named)) : asText(named, operator));
      if (++count === options.limit) return console.error("The limit was reached. --limit 0 prints all.");
    }
    if (count === 0) console.error("No record matches.");
  });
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
