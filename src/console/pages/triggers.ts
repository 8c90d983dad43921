import { Hono } from "hono";
import { html } from "hono/html";
import type { Asker } from "../../commands/asker.ts";
import { personName } from "../../directory/names.ts";
import type { ListedTrigger } from "../../tasks/triggers/access.ts";
import { NEVER_MS } from "../../tasks/triggers/backlog.ts";
import { objectionTo, type Verb, VERBS } from "../../tasks/triggers/changes.ts";
import { isOnPause } from "../../tasks/triggers/trigger.ts";
import { planInWords, statusOf } from "../../tasks/triggers/words.ts";
import { page } from "../layout.ts";
import { withoutMarks } from "../markdown.ts";
import { action, audience, badge, live, rows, time } from "../parts.ts";
import { finish, type Html, type Visiting } from "../visit.ts";

const NONE = "No schedules or triggers. Ask Hilo for one: “every Monday at 9, sum up #support”.";

export const triggerRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/schedules", async (context) => {
    const { asker } = context.var;
    const lines = (await asker.triggers.list(asker.viewer)).map((trigger) => triggerOf(asker, trigger));
    return page(context, {
      title: "Schedules",
      lead: "Reminders, and Tasks that start at a time, on a message or on a webhook, each for the person who set it up.",
      body: live("schedules", rows(lines, NONE)),
      refreshSeconds: 5,
    });
  })
  .post("/schedules/:id/:verb", async (context) => {
    const { asker } = context.var;
    const verb = VERBS.find((each) => each === context.req.param("verb"));
    if (!verb) return context.notFound();
    return finish(context, "/schedules", await asker.triggers.act(asker, verb, context.req.param("id")));
  });

function triggerOf(asker: Asker, trigger: ListedTrigger): Html {
  const { id, goal, creator, label, pausedFor } = trigger;
  const { directory } = asker;
  const path = `/schedules/${id}`;
  const isPaused = isOnPause(trigger, asker.clock.now());
  const may = (verb: Verb): boolean => objectionTo(directory, asker.person, verb, trigger) === undefined;
  return html`<p class="title" id="${id}"><code>${id}</code> ${withoutMarks(goal)}</p>
    <p class="meta">
      ${standing(asker, trigger)}<span>${planInWords(directory, trigger, asker.timeZone)}</span>
      <span>for ${personName(directory, creator)}</span>${audience(asker, label)}
    </p>
    <div class="actions">
      ${!pausedFor && action({ path: `${path}/pause`, text: "Pause" })}
      ${may("take") && action({ path: `${path}/take`, text: "Take over" })}
      ${isPaused && may("resume") && action({ path: `${path}/resume`, text: "Resume" })}
      ${may("secret") && action({ path: `${path}/secret`, text: "New secret", confirm: `Replace the secret of ${id}? The old one stops working.` })}
      ${may("delete") && action({ path: `${path}/delete`, text: "Delete", style: "danger", confirm: `Delete ${id}?` })}
    </div>`;
}

/** As its `status`, but with each time set apart, so that it is shown in the reader's own zone. */
function standing(asker: Asker, trigger: ListedTrigger): Html {
  const { directory, clock, person } = asker;
  const { event, backlog, dueMs, status, pausedFor, pausedUntilMs } = trigger;
  const next = !pausedFor && dueMs !== NEVER_MS && html`<span>next run: ${time(asker, dueMs)}</span>`;
  if (!isOnPause(trigger, clock.now())) {
    if (!event) return html`${badge("on", "good")}${next}`;
    return html`${badge(next ? `listens, with ${backlog.count} waiting` : status, "good")}${next}`;
  }
  const endless = statusOf(
    directory,
    { ...trigger, pausedFor: pausedFor ?? "asked", pausedUntilMs: undefined },
    0,
    person,
  );
  return html`${badge(endless, "warning")}${pausedUntilMs && html`<span>until ${time(asker, pausedUntilMs)}</span>`}${next}`;
}
