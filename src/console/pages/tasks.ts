import { Hono } from "hono";
import { html } from "hono/html";
import { describeCost } from "../../agent/cost.ts";
import type { Asker } from "../../commands/asker.ts";
import { personName } from "../../directory/names.ts";
import { OPEN } from "../../ifc/label.ts";
import type { TaskState } from "../../store/schema/tasks.ts";
import { shortened } from "../../support/inline.ts";
import { type ListedTask, mayControl, type ShownTask } from "../../tasks/access.ts";
import { isOpen } from "../../tasks/task.ts";
import { page } from "../layout.ts";
import { withoutMarks } from "../markdown.ts";
import { action, audience, badge, live, prose, rows, section, type Tone, textForm, time } from "../parts.ts";
import { download, editorOf, finish, type Html, textOf, type Visiting } from "../visit.ts";
import { taskDetails } from "./task-details.ts";

const MAX_LISTED = 100;
const MAX_GOAL_CHARS = 200;

const TONES: Record<TaskState, Tone> = {
  queued: "plain",
  running: "busy",
  waiting: "warning",
  done: "good",
  failed: "bad",
  cancelled: "plain",
};

export const taskRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/tasks", async (context) => {
    const { asker } = context.var;
    const { open, ended } = await asker.tasks.list(asker.viewer, MAX_LISTED);
    const list = (title: string, tasks: ListedTask[]): Html => {
      const lines = tasks.map((task) => taskRow(asker, task));
      const heading = tasks.length < MAX_LISTED ? title : `${title}: the latest ${MAX_LISTED}`;
      return section(heading, rows(lines, "None."));
    };
    return page(context, {
      title: "Tasks",
      lead: "Longer work, each piece with a Worker of its own.",
      body: live("tasks", [list("Open", open), list("Ended", ended)]),
    });
  })
  .get("/tasks/:id", async (context) => {
    const { asker } = context.var;
    const task = await asker.tasks.show(asker.viewer, context.req.param("id"));
    const top = [live("card", await card(asker, task)), live("controls", controls(asker, task))];
    return page(context, { title: `Task ${task.id}`, body: html`${top}${await taskDetails(asker, task)}` });
  })
  .post("/tasks/:id/change", async (context) => {
    const asker = await editorOf(context);
    const text = await textOf(context);
    const id = context.req.param("id");
    return finish(context, `/tasks/${encodeURIComponent(id)}`, await asker.tasks.steer(asker, id, text));
  })
  .post("/tasks/:id/publish", async (context) => {
    const asker = await editorOf(context);
    const id = context.req.param("id");
    const outcome = await asker.tasks.publish(asker, id, await textOf(context), []);
    return finish(context, `/tasks/${encodeURIComponent(id)}`, outcome);
  })
  .post("/tasks/:id/:verb{cancel|resume}", async (context) => {
    const { asker } = context.var;
    const { id, verb } = context.req.param();
    const outcome = await asker.tasks[verb === "cancel" ? "cancel" : "resume"](asker, id);
    return finish(context, `/tasks/${encodeURIComponent(id)}`, outcome);
  })
  .get("/files/:ref", async (context) => {
    const { files, viewer } = context.var.asker;
    const file = await viewer.openOne(files.byRef(context.req.param("ref")));
    return file ? download(context, file.name, await files.bytes(file)) : context.notFound();
  })
  // Its type is ours and is never sniffed, so whatever the file holds is either a picture or nothing.
  .get("/pictures/:ref", async (context) => {
    const { files, viewer } = context.var.asker;
    const file = await viewer.openOne(files.byRef(context.req.param("ref")));
    if (!file) return context.notFound();
    return context.body(new Uint8Array(await files.bytes(file)), 200, { "content-type": "image/png" });
  });

export function taskRow(asker: Asker, task: ListedTask): Html {
  return html`${taskLink(task)}<p class="meta">${standing(asker, task)}</p>`;
}

export function taskLink({ id, goal }: ListedTask, maxChars = MAX_GOAL_CHARS): Html {
  return html`<a class="title" href="/tasks/${id}"><code>${id}</code> ${shortened(withoutMarks(goal), maxChars)}</a>`;
}

function standing(asker: Asker, task: ListedTask): Html {
  const requester = personName(asker.directory, task.authority.people[0]);
  return html`${badge(task.status, TONES[task.state])}<span>version ${task.version}</span>
    <span>for ${requester}</span>${time(asker, task.createdAtMs)}${audience(asker, task.label)}`;
}

async function card(asker: Asker, task: ShownTask): Promise<Html> {
  const { place } = task;
  // A link tells where the Task was asked for, so it is shown only to those who read there.
  const mayReadThread = await asker.viewer.allows([place.conversation]);
  const thread = mayReadThread && place.thread && asker.chat.link(place, place.thread);
  return html`<div class="card stack">
    <div class="title">${prose(asker, task.goal)}</div>
    <p class="meta">
      ${standing(asker, task)}<span>${describeCost(task.cost)}</span>
      ${thread && html`<a href="${thread}" rel="noreferrer">Its thread</a>`}
    </p>
    ${whereToAnswer(asker, task)}
  </div>`;
}

function whereToAnswer({ directory }: Asker, { waitsFor, authority }: ShownTask): Html | undefined {
  if (waitsFor === "release")
    return html`<p>Whoever can approve has been asked in private, and also finds it under <a href="/releases">Releases</a>.</p>`;
  if (waitsFor !== "login") return undefined;
  const requester = personName(directory, authority.people[0]);
  return html`<p>The link for the login is in the DM between Hilo and ${requester}. It works for nobody else.</p>`;
}

function controls(asker: Asker, task: ShownTask): Html | undefined {
  const path = `/tasks/${task.id}`;
  if (!isOpen(task) && task.state !== "failed") return undefined;
  if (!mayControl(asker.store, [asker.person], task))
    return html`<p class="muted">It uses its requester's own access, so only they can change, retry or cancel it.</p>`;
  if (task.state === "failed") return action({ path: `${path}/resume`, text: "Retry", style: "primary" });
  const confirm = "Cancel this Task? What it has already done is not undone.";
  const form = task.isOpenResearch
    ? { button: "Approve and steer", label: OPEN, path: `${path}/publish` }
    : { button: "Steer", label: task.label, path: `${path}/change` };
  return html`${textForm(asker, { ...form, question: "What should change?", seen: task.version })}
    <div class="actions">
      ${task.waitsFor === "go_ahead" && action({ path: `${path}/resume`, text: "Resume", style: "primary" })}
      ${action({ path: `${path}/cancel`, text: "Cancel the Task", style: "danger", confirm })}
    </div>`;
}
