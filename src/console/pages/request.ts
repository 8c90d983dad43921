import { Hono } from "hono";
import { html } from "hono/html";
import { describeCost } from "../../agent/cost.ts";
import type { Asker } from "../../commands/asker.ts";
import type { AuditRecord } from "../../store/audit.ts";
import { entryByRef } from "../../store/entries.ts";
import { isSamePlace } from "../../store/entry.ts";
import { page } from "../layout.ts";
import { Links } from "../links.ts";
import { badge, live, rows, section } from "../parts.ts";
import { traceOf } from "../trace.ts";
import type { Html, Visiting } from "../visit.ts";
import { recordRows } from "./audit.ts";
import { entryRows } from "./conversation.ts";
import { viewOf } from "./request-view.ts";
import { taskRow } from "./tasks.ts";

const CALLS_ERASED =
  "The calls of a turn are not kept here. They are erased when a message that they may repeat is deleted or edited.";
const NO_RECORDS =
  "There is no record that you may read. A turn is recorded when it ends, and a message that does not address Hilo gets none.";

export const requestRoutes: Hono<Visiting> = new Hono<Visiting>().get("/requests/:ref", async (context) => {
  const { asker } = context.var;
  const request = await asker.viewer.openOne(entryByRef(asker.store, context.req.param("ref")));
  if (request?.kind !== "message") return context.notFound();

  const { records, turns, tasks, posts, cost } = await traceOf(asker, request);
  const isBusy = asker.router.busy.some((place) => isSamePlace(place, request));
  const calls = await Promise.all(records.map((record, index) => callRows(asker, record, index)));
  const outcome = [
    section("What Hilo posted", rows(await entryRows(asker, posts), "No answer that you may read.")),
    tasks.length > 0 &&
      section(
        "Tasks",
        rows(
          tasks.map((task) => taskRow(asker, task)),
          "",
        ),
      ),
    section("Calls", rows(calls.flat(), "The model made none.")),
    section("Turns, refusals and approvals", rows(await recordRows(asker, records), "")),
    section("What Hilo was shown", await viewOf(asker, request, turns)),
    section(
      "Cost",
      html`<p class="card">${describeCost(cost)}, for these turns and Tasks. A turn can serve several requests.</p>`,
    ),
  ];
  return page(context, {
    title: "What happened to this request?",
    lead: "From the message to the answer, as far as you may read each part.",
    body: live("request", [
      rows(await entryRows(asker, [request]), ""),
      isBusy && html`<p class="muted">Hilo is working in its thread now.</p>`,
      records.length > 0 ? outcome : rows([], NO_RECORDS),
    ]),
    refreshSeconds: 5,
  });
});

/** A turn's calls, in their order. A Worker's are on its Task's page. A record's own id would count hidden ones. */
async function callRows(asker: Asker, { event, trace }: AuditRecord, position: number): Promise<Html[]> {
  if (event !== "turn") return [];
  if (!trace?.calls) return [html`<p class="muted">${CALLS_ERASED}</p>`];
  const links = await Links.in(asker, [JSON.stringify(trace.calls)]);
  return trace.calls.map(({ name, isError, refs = [], words }, index) => {
    const outcome = words?.outcome ?? (name === "send" ? "Accepted. Its text is the post." : undefined);
    const returned = refs.flatMap((ref) => links.of(ref) ?? []).map((link) => html`<li>${link}</li>`);
    // An error may give an id only as an example, so it gets no links.
    const said = isError ? html`${badge("not accepted", "warning")} ${outcome}` : links.text(outcome ?? "");
    return html`<p><code>${name}</code> ${said}</p>
      ${words?.arguments && words.arguments !== "{}" && html`<details id="call-${position}-${index}"><summary>Arguments</summary><pre>${links.text(words.arguments)}</pre></details>`}
      ${returned.length > 0 && html`<details id="returned-${position}-${index}"><summary>It returned (${returned.length})</summary><div class="prose"><ul>${returned}</ul></div></details>`}`;
  });
}
