import { Hono } from "hono";
import { html } from "hono/html";
import type { Asker } from "../../commands/command.ts";
import { personName } from "../../directory/names.ts";
import type { Schedules } from "../../tasks/schedules/feature.ts";
import { page } from "../layout.ts";
import { action, audience, badge, live, rows } from "../parts.ts";
import { finish, type Html, type Visiting } from "../visit.ts";

type ListedSchedule = Awaited<ReturnType<Schedules["list"]>>[number];

const VERBS = ["pause", "resume", "delete"] as const;

export const scheduleRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/schedules", async (context) => {
    const { asker } = context.var;
    const lines = (await asker.schedules.list(asker.reader)).map((schedule) => scheduleOf(asker, schedule));
    return page(context, {
      title: "Schedules",
      lead: "Tasks that start by themselves, each for the person who set it up.",
      body: live(
        "schedules",
        rows(lines, "No schedules. Ask Hilo for one: “every Monday at 9, sum up #support”."),
      ),
      refreshSeconds: 5,
    });
  })
  .post("/schedules/:id/:verb", async (context) => {
    const { schedules, person } = context.var.asker;
    const verb = VERBS.find((each) => each === context.req.param("verb"));
    if (!verb) return context.notFound();
    return finish(context, "/schedules", await schedules[verb](person, context.req.param("id")));
  });

function scheduleOf(
  asker: Asker,
  { id, goal, status, cron, creator, label, pausedFor }: ListedSchedule,
): Html {
  const { directory } = asker.workspace;
  const path = `/schedules/${id}`;
  const isOwn = creator === asker.person;
  const mayDelete = isOwn || directory.people.isOwner(asker.person);
  return html`<p class="title"><code>${id}</code> ${goal}</p>
    <p class="meta">
      ${badge(status, pausedFor ? "warning" : "good")}${cron && html`<code>${cron}</code>`}
      <span>for ${personName(directory, creator)}</span>${audience(asker, label)}
    </p>
    <div class="actions">
      ${!pausedFor && action({ path: `${path}/pause`, text: "Pause" })}
      ${pausedFor && isOwn && action({ path: `${path}/resume`, text: "Resume" })}
      ${mayDelete && action({ path: `${path}/delete`, text: "Delete", style: "danger", confirm: `Delete ${id}?` })}
    </div>`;
}
