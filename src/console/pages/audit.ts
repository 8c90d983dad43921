import { Hono } from "hono";
import { html } from "hono/html";
import { type Asker, openAudit } from "../../commands/asker.ts";
import { describeLabel, personName } from "../../directory/names.ts";
import { type AuditRecord, auditBatches, type SealedAuditRecord } from "../../store/audit.ts";
import { entryById } from "../../store/entries.ts";
import type { AuditEvent } from "../../store/schema/log.ts";
import { matcherFor } from "../../support/words.ts";
import { page } from "../layout.ts";
import { Links, whatHappened } from "../links.ts";
import { readablePage } from "../paging.ts";
import { badge, live, maybeLink, rows, searchForm, type Tone, tabs, time } from "../parts.ts";
import { type Html, type Visiting, wordsIn } from "../visit.ts";

const EVENTS: Record<AuditEvent, { readonly name: string; readonly tone: Tone }> = {
  refused: { name: "Refused", tone: "bad" },
  release: { name: "Release", tone: "warning" },
  admitted: { name: "Admitted", tone: "good" },
  turn: { name: "Turn", tone: "plain" },
  changed: { name: "Changed", tone: "busy" },
  task: { name: "Task", tone: "busy" },
  ignored: { name: "Ignored", tone: "plain" },
  undelivered: { name: "Undelivered", tone: "bad" },
};

export const auditRoutes: Hono<Visiting> = new Hono<Visiting>().get("/audit", async (context) => {
  const { asker } = context.var;
  const events = Object.keys(EVENTS) as AuditEvent[];
  const wanted = events.find((event) => event === context.req.query("event"));
  const words = wordsIn(context);
  const { items, pager } = await readablePage(
    context,
    (limit) => auditBatches(asker.store, { event: wanted, limit }),
    (records) => (words ? holding(asker, records, words) : records),
  );

  const kinds = tabs("Kinds of record", [undefined, ...events], wanted, (event) =>
    event ? [`/audit?event=${event}`, EVENTS[event].name] : ["/audit", "All"],
  );
  const lines = await recordRows(asker, await openAudit(asker, items));
  const list = rows(lines, words ? "No record has all of those words. Try fewer, or others." : "None yet.");
  const search = searchForm(words, wanted && html`<input type="hidden" name="event" value="${wanted}" />`);
  return page(context, {
    title: "Audit trail",
    lead: "What Hilo did, what the gate refused, and why. Newest first.",
    body: html`${kinds}${search}${live("records", [list, pager])}`,
    refreshSeconds: 5,
  });
});

/** Looks at what a record's row shows: its sentence, its person and its place. */
async function holding(
  asker: Asker,
  sealed: SealedAuditRecord[],
  words: string,
): Promise<SealedAuditRecord[]> {
  const { directory, viewer } = asker;
  const holdsWords = matcherFor(words);
  const found = (await openAudit(asker, sealed)).filter(({ detail, person, place }) =>
    holdsWords(
      [detail, person && personName(directory, person), place && viewer.nameOf(place.conversation)].join(" "),
    ),
  );
  const ids = new Set(found.map(({ id }) => id));
  return sealed.filter(({ id }) => ids.has(id));
}

export async function recordRows(asker: Asker, records: readonly AuditRecord[]): Promise<Html[]> {
  const links = await Links.in(
    asker,
    records.map(({ detail }) => detail),
  );
  return records.map((record) => recordOf(asker, record, links));
}

function recordOf(asker: Asker, record: AuditRecord, links: Links): Html {
  const { store, directory, chat, viewer } = asker;
  const request = entryById(store, record.trace?.inputs?.at(-1));
  const fault = directory.people.isOwner(asker.person) && record.trace?.fault;
  const { event, detail, label, person, place, atMs } = record;
  const { name, tone } = EVENTS[event];
  // A record's label covers what its sentence names, which need not include where it happened.
  const known = place && viewer.allowsNow([place.conversation]) ? place : undefined;
  const url = known?.thread && chat.link(known, known.thread);
  const where = known && maybeLink(viewer.nameOf(known.conversation), url);
  return html`<p>${links.text(detail)}</p>
    ${fault && html`<p class="bad">${fault}</p>`}
    <p class="meta">
      ${badge(name, tone)}${time(asker, atMs)}${person && html`<span>${personName(directory, person)}</span>`}${where}
      ${event === "turn" && html`<span>drew on ${viewer.withNames(describeLabel(directory, label))}</span>`}
      ${request && viewer.allowsNow(request.label) && whatHappened(request)}
    </p>`;
}
