import { Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import type { Step } from "../../agent/runs.ts";
import type { Asker } from "../../commands/command.ts";
import { personName } from "../../directory/names.ts";
import type { TaskState } from "../../store/schema/tasks.ts";
import type { ListedTask, ShownTask } from "../../tasks/desk.ts";
import { isOpen } from "../../tasks/task.ts";
import { eventInWords } from "../../tasks/view.ts";
import { page } from "../layout.ts";
import {
  action,
  audience,
  badge,
  count,
  fileLink,
  live,
  prose,
  rows,
  section,
  type Tone,
  textForm,
  time,
} from "../parts.ts";
import { download, finish, formOf, type Html, type Visiting } from "../visit.ts";

const MAX_LISTED = 100;
const MAX_GOAL_CHARS = 200;
const MAX_STEP_CHARS = 4000;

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
    const { open, ended } = await asker.tasks.list(asker.reader, MAX_LISTED);
    const list = (title: string, tasks: ListedTask[]): Html =>
      section(
        tasks.length < MAX_LISTED ? title : `${title}: the latest ${MAX_LISTED}`,
        rows(
          tasks.map((task) => taskRow(asker, task)),
          "None.",
        ),
      );
    return page(context, {
      title: "Tasks",
      lead: "Longer work, each piece with a Worker of its own.",
      body: live("tasks", [list("Open", open), list("Ended", ended)]),
    });
  })
  .get("/tasks/:id", async (context) => {
    const { asker } = context.var;
    const task = await asker.tasks.show(asker.reader, context.req.param("id"));
    const body = [
      live("card", card(asker, task)),
      live("controls", controls(task)),
      await details(asker, task),
    ];
    return page(context, { title: `Task ${task.id}`, body: html`${body}` });
  })
  .post("/tasks/:id/change", async (context) => {
    const { tasks, person } = context.var.asker;
    const { text } = await formOf(context, { text: z.string() });
    const id = context.req.param("id");
    return finish(context, `/tasks/${encodeURIComponent(id)}`, await tasks.steer(person, id, text));
  })
  .post("/tasks/:id/:verb{cancel|resume}", async (context) => {
    const { tasks, person } = context.var.asker;
    const { id, verb } = context.req.param();
    const outcome = await (verb === "cancel" ? tasks.cancel(person, id) : tasks.resume(person, id));
    return finish(context, `/tasks/${encodeURIComponent(id)}`, outcome);
  })
  .get("/files/:ref", async (context) => {
    const { files, workspace, reader } = context.var.asker;
    const file = files.rows.byRef(context.req.param("ref"));
    if (!file || !(await workspace.directory.allows(reader, file.label))) return context.notFound();
    return download(context, file.name, await files.bytes(file));
  });

export function taskRow(asker: Asker, task: ListedTask): Html {
  const { id, goal } = task;
  const shortGoal = goal.length > MAX_GOAL_CHARS ? `${goal.slice(0, MAX_GOAL_CHARS)}…` : goal;
  return html`<a class="title" href="/tasks/${id}"><code>${id}</code> ${shortGoal}</a>
    <p class="meta">${standing(asker, task)}</p>`;
}

function standing(asker: Asker, task: ListedTask): Html {
  const requester = personName(asker.workspace.directory, task.requester);
  return html`${badge(task.status, TONES[task.state])}<span>version ${task.version}</span>
    <span>for ${requester}</span>${time(task.createdAtMs)}${audience(asker, task.label)}`;
}

function card(asker: Asker, task: ShownTask): Html {
  const { place } = task;
  const thread = place.thread && asker.workspace.chat.link(place, place.thread);
  return html`<div class="card">
    <p class="title">${task.goal}</p>
    <p class="meta">
      ${standing(asker, task)}<span>${count(task.tokens)} tokens</span>
      ${thread && html`<a href="${thread}" rel="noreferrer">Its thread</a>`}
    </p>
  </div>`;
}

function controls(task: ShownTask): Html | undefined {
  if (!isOpen(task)) return undefined;
  const path = `/tasks/${task.id}`;
  const confirm = "Cancel this Task? What it has already done is not undone.";
  return html`${textForm(`${path}/change`, "What should change?", "Steer")}
    <div class="actions">
      ${task.waitsFor === "go_ahead" && action({ path: `${path}/resume`, text: "Resume", style: "primary" })}
      ${action({ path: `${path}/cancel`, text: "Cancel the Task", style: "danger", confirm })}
    </div>`;
}

/** The result, each file, each event and the Worker's steps have labels of their own. */
async function details(asker: Asker, task: ShownTask): Promise<Html> {
  const { directory } = asker.workspace;
  const files = await directory.readable(asker.reader, asker.files.ofTask(task.id));
  const links = files.map(({ ref, name, sizeBytes }) => fileLink(`/files/${ref}`, name, sizeBytes));
  const events = task.history.map(
    (event) => html`<p class="meta"><b>${eventInWords(directory, event)}</b>${time(event.atMs)}</p>
      ${prose(asker, event.text)}`,
  );
  const steps = await asker.tasks.steps(asker.reader, task.id);
  return live("details", [
    task.result && section("Result", html`<div class="card">${prose(asker, task.result.text)}</div>`),
    links.length > 0 && section("Files", html`<div class="actions">${links}</div>`),
    section("Versions and progress", rows(events, "Nothing to show.")),
    section("The Worker's steps", rows(stepsOf(steps), "Nothing to show.")),
  ]);
}

/** What the Worker was told, and each call with its result. A model's text is never published, so not here either. */
function stepsOf(steps: readonly Step[]): Html[] {
  return steps.flatMap((step, index) => {
    if (step.role === "tool") return [];
    if (step.role === "user") {
      const texts = step.content.flatMap((content) => (content.kind === "text" ? content.text : []));
      return fold(`step-${index}`, html`${index === 0 ? "Brief" : "News"}`, [texts.join("\n\n")]);
    }
    // Results follow their message, in the order of its calls.
    return step.calls.map((call, offset) => {
      const next = steps[index + 1 + offset];
      const result = next?.role === "tool" ? next : undefined;
      const summary = html`<code>${call.name}</code> ${result?.isError && badge("not accepted", "warning")}`;
      return fold(`step-${index}-${offset}`, summary, [call.arguments, result?.text ?? "Under way."]);
    });
  });
}

function fold(id: string, summary: Html, texts: readonly string[]): Html {
  const blocks = texts.map(
    (text) => html`<pre>${text.slice(0, MAX_STEP_CHARS)}${text.length > MAX_STEP_CHARS && "…"}</pre>`,
  );
  return html`<details id="${id}"><summary>${summary}</summary>${blocks}</details>`;
}
