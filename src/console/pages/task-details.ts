import { html } from "hono/html";
import type { Step } from "../../agent/run-state.ts";
import { type Asker, lookUpChannelsIn } from "../../commands/asker.ts";
import type { RunFile } from "../../files/rows.ts";
import { shortened } from "../../support/inline.ts";
import type { ShownTask } from "../../tasks/access.ts";
import { historyInWords } from "../../tasks/view.ts";
import { Links } from "../links.ts";
import { badge, fileLink, live, picture, prose, rows, section, time } from "../parts.ts";
import type { Html } from "../visit.ts";

const MAX_STEP_CHARS = 4000;

/** The result, each file, each event and the Worker's steps have labels of their own. */
export async function taskDetails(asker: Asker, task: ShownTask): Promise<Html> {
  const { directory, viewer } = asker;
  const result = task.result?.text ?? "";
  await lookUpChannelsIn(directory, result);
  const links = await Links.in(asker, [result]);
  const files = await viewer.open(asker.files.ofTask(task.id));
  const delivered = files.filter(({ ref }) => result.includes(ref));
  const working = files.filter((file) => !delivered.includes(file));
  const plan = task.history.find(({ kind }) => kind === "plan");
  const events = task.history
    .filter((event) => event !== plan)
    .map(
      (event) => html`<p class="meta"><b>${historyInWords(directory, event)}</b>${time(asker, event.atMs)}</p>
        ${prose(asker, event.text)}`,
    );
  const steps = await asker.tasks.steps(viewer, task.id);
  return live("details", [
    result && section("Result", html`<div class="card">${links.result(result)}</div>`),
    delivered.length > 0 && section("Files", [delivered.map(pictureOf), fileLinks(delivered)]),
    plan && section("Plan", html`<div class="card plan">${prose(asker, plan.text)}</div>`),
    working.length > 0 &&
      html`<details id="working"><summary>Working files (${working.length})</summary>${fileLinks(working)}</details>`,
    section("Versions and progress", rows(events, "Nothing to show.")),
    section("The Worker's steps", rows(stepsOf(steps), "Nothing to show.")),
  ]);
}

function fileLinks(files: readonly RunFile[]): Html {
  const links = files.map(({ ref, name, sizeBytes }) => fileLink(`/files/${ref}`, name, sizeBytes));
  return html`<div class="actions">${links}</div>`;
}

function pictureOf({ ref, name }: RunFile): Html | false {
  return picture(`/pictures/${ref}`, name);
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
  const blocks = texts.map((text) => html`<pre>${shortened(text, MAX_STEP_CHARS)}</pre>`);
  return html`<details id="${id}"><summary>${summary}</summary>${blocks}</details>`;
}
