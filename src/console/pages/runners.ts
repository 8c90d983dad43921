import { Hono } from "hono";
import { html } from "hono/html";
import type { Asker } from "../../commands/asker.ts";
import { page } from "../layout.ts";
import { count, live, tile } from "../parts.ts";
import type { Html, Visiting } from "../visit.ts";

export const runnerRoutes: Hono<Visiting> = new Hono<Visiting>().get("/runners", (context) =>
  page(context, {
    title: "Runners",
    lead: "Other machines that do Hilo's heavy jobs: running commands, reading documents and making files.",
    body: live("runners", queueOf(context.var.asker)),
    refreshSeconds: 5,
  }),
);

function queueOf({ jobs: { queue }, directory, person }: Asker): Html {
  if (!queue)
    return html`<p class="card">
      There are none, so Hilo's own machine does every job. To spread them, whoever runs Hilo sets
      <code>HILO_QUEUE_URL</code> to a Postgres address, and starts <code>hilo runner</code> with it on each machine.
    </p>`;
  if (queue === "unusable")
    return html`<p class="card bad">
      Their queue cannot be reached, so heavy jobs wait. Whoever runs Hilo can check Postgres and
      <code>HILO_QUEUE_URL</code> with <code>hilo doctor</code>.
    </p>`;

  const { runners, running, waiting, oldestWaitSeconds } = queue;
  const none = html`<p class="card bad">
    No runner is connected, so heavy jobs wait. Start <code>hilo runner</code> with Hilo's <code>HILO_QUEUE_URL</code>.
  </p>`;
  // These take in everyone's work, so only owners get them.
  const load = directory.people.isOwner(person) && [
    tile("Jobs running", count(running)),
    tile("Jobs waiting", count(waiting)),
    tile("Longest wait", `${count(oldestWaitSeconds)} s`),
  ];
  return html`${runners === 0 && none}<div class="stack tiles">${tile("Connected", count(runners))}${load}</div>`;
}
