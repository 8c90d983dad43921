import { Hono } from "hono";
import { html } from "hono/html";
import { type Asker, openAudit } from "../../commands/asker.ts";
import { describeLabel, personName } from "../../directory/names.ts";
import { type AuditRecord, auditBatches } from "../../store/audit.ts";
import type { AuditEvent } from "../../store/schema/log.ts";
import { page } from "../layout.ts";
import { readablePage } from "../paging.ts";
import { badge, live, maybeLink, rows, type Tone, tabs, time } from "../parts.ts";
import type { Html, Visiting } from "../visit.ts";

const EVENTS: Record<AuditEvent, { readonly name: string; readonly tone: Tone }> = {
  refused: { name: "Refused", tone: "bad" },
  release: { name: "Release", tone: "warning" },
  admitted: { name: "Admitted", tone: "good" },
  turn: { name: "Turn", tone: "plain" },
  changed: { name: "Changed", tone: "busy" },
  ignored: { name: "Ignored", tone: "plain" },
  undelivered: { name: "Undelivered", tone: "bad" },
};

export const auditRoutes: Hono<Visiting> = new Hono<Visiting>().get("/audit", async (context) => {
  const { asker } = context.var;
  const events = Object.keys(EVENTS) as AuditEvent[];
  const wanted = events.find((event) => event === context.req.query("event"));
  const { items, pager } = await readablePage(context, (limit) =>
    auditBatches(asker.store, { event: wanted, limit }),
  );

  const kinds = tabs("Kinds of record", [undefined, ...events], wanted, (event) =>
    event ? [`/audit?event=${event}`, EVENTS[event].name] : ["/audit", "All"],
  );
  const lines = (await openAudit(asker, items)).map((record) => recordOf(asker, record));
  const list = rows(lines, "No records that you may read.");
  return page(context, {
    title: "Audit trail",
    lead: "What Hilo did, what the gate refused, and why. Newest first.",
    body: html`${kinds}${live("records", [list, pager])}`,
    refreshSeconds: 5,
  });
});

function recordOf({ directory, chat, viewer }: Asker, record: AuditRecord): Html {
  const { event, detail, label, person, place, atMs } = record;
  const { name, tone } = EVENTS[event];
  // A record's label covers what its sentence names, which need not include where it happened.
  const known = place && viewer.allowsNow([place.conversation]) ? place : undefined;
  const url = known?.thread && chat.link(known, known.thread);
  const where = known && maybeLink(viewer.nameOf(known.conversation), url);
  return html`<p>${detail}</p>
    <p class="meta">
      ${badge(name, tone)}${time(atMs)}${person && html`<span>${personName(directory, person)}</span>`}${where}
      ${event === "turn" && html`<span>drew on ${viewer.withNames(describeLabel(directory, label))}</span>`}
    </p>`;
}
