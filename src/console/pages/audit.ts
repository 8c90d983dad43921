import { Hono } from "hono";
import { html } from "hono/html";
import type { Asker } from "../../commands/command.ts";
import { audienceName, labelName, personName } from "../../directory/names.ts";
import { mayRead } from "../../ifc/flow.ts";
import type { Audit, AuditEvent, AuditRecord } from "../../store/audit.ts";
import { page } from "../layout.ts";
import { readablePage } from "../paging.ts";
import { badge, live, rows, type Tone, tabs, time } from "../parts.ts";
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
  const { items, pager } = await readablePage(context, (size) =>
    newestFirst(asker.workspace.audit, wanted, size),
  );

  const links = [undefined, ...events].map((event) => ({
    path: event ? `/audit?event=${event}` : "/audit",
    text: event ? EVENTS[event].name : "All",
    isCurrent: event === wanted,
  }));
  const list = rows(
    items.map((record) => recordOf(asker, record)),
    "No records that you may read.",
  );
  return page(context, {
    title: "Audit trail",
    lead: "What Hilo did, what the gate refused, and why. Newest first.",
    body: html`${tabs("Kinds of record", links)}${live("records", [list, pager])}`,
    refreshSeconds: 5,
  });
});

function* newestFirst(audit: Audit, event: AuditEvent | undefined, limit: number): Generator<AuditRecord[]> {
  let batch = audit.list({ event, limit });
  while (batch.length > 0) {
    yield batch;
    batch = audit.list({ event, limit, beforeId: batch.at(-1)?.id });
  }
}

function recordOf(
  { workspace, reader }: Asker,
  { event, detail, label, person, place, atMs }: AuditRecord,
): Html {
  const { directory, chat } = workspace;
  const { name, tone } = EVENTS[event];
  // A record's label covers what its sentence names, which need not include where it happened.
  const known = place && mayRead(reader, [place.conversation], directory) ? place : undefined;
  const placeName = known && audienceName(directory, known.conversation);
  const where = known?.thread
    ? html`<a href="${chat.link(known, known.thread)}" rel="noreferrer">${placeName}</a>`
    : placeName && html`<span>${placeName}</span>`;
  return html`<p>${detail}</p>
    <p class="meta">
      ${badge(name, tone)}${time(atMs)}${person && html`<span>${personName(directory, person)}</span>`}${where}
      ${event === "turn" && html`<span>drew on ${labelName(directory, label)}</span>`}
    </p>`;
}
