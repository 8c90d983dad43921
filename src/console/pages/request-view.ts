// What a request's turns were shown. The trail holds only ids and refs, so each thing passes the reader's viewer now.
import { html } from "hono/html";
import type { Asker } from "../../commands/asker.ts";
import type { Item } from "../../knowledge/items/item.ts";
import { versionsOf } from "../../knowledge/summaries/rows.ts";
import type { AuditRecord } from "../../store/audit.ts";
import { entryById, entryByRef } from "../../store/entries.ts";
import type { Entry } from "../../store/entry.ts";
import { shortened } from "../../support/inline.ts";
import { taskById } from "../../tasks/rows.ts";
import { entryLink, Links } from "../links.ts";
import { markdown, withoutMarks } from "../markdown.ts";
import { badge, rows } from "../parts.ts";
import type { Html } from "../visit.ts";
import { taskLink } from "./tasks.ts";

const MAX_EXCERPT_CHARS = 200;

export async function viewOf(asker: Asker, request: Entry, turns: readonly AuditRecord[]): Promise<Html> {
  const { store, viewer, knowledge } = asker;
  const traces = turns.flatMap(({ trace }) => trace ?? []);
  const ids = new Set(traces.flatMap(({ shown = [] }) => shown));
  ids.delete(request.id);
  const refs = [...new Set(traces.flatMap(({ refs = [] }) => refs))];
  const each = async (find: (ref: string) => Promise<Html | undefined>): Promise<Html[]> =>
    (await Promise.all(refs.map(find))).filter((line) => line !== undefined);
  const itemLine = (kind: string, { ref, atMs }: Item<unknown>, title: string): Html =>
    html`<p><a href="/${kind}/${ref}">${title}</a> ${atMs > request.atMs && badge("changed since")}</p>`;

  const messages = await viewer.open(
    [...ids].sort((a, b) => a - b).flatMap((id) => entryById(store, id) ?? []),
  );
  const hits = await each(async (ref) => {
    const entry = await viewer.openOne(entryByRef(store, ref.replace(/\.\d+$/, "")));
    if (entry) return messageLine(asker, entry);
    const memory = ref.startsWith("k") ? await knowledge.memory.find(viewer, ref) : undefined;
    return memory?.isRemoved === false ? itemLine("memory", memory, memory.content.subject) : undefined;
  });
  const facts = await each(async (ref) => {
    const fact = ref.startsWith("k") ? await knowledge.facts.find(viewer, ref) : undefined;
    return fact && itemLine("facts", fact, fact.isRemoved ? "A fact that has been removed" : fact.content);
  });
  const skills = await each(async (ref) => {
    const [, name] = ref.split("skill:");
    const skill =
      name && (await viewer.openOne(await knowledge.skills.choose(viewer, name, request.conversation)));
    return skill ? itemLine("skills", skill, skill.name) : undefined;
  });
  const tasks = await asker.tasks.open(
    viewer,
    refs.filter((ref) => ref.startsWith("T-")).flatMap((id) => taskById(store, id) ?? []),
  );

  const groups = {
    "Other messages": messages.map((entry) => messageLine(asker, entry)),
    Summaries: await summaryLines(asker, traces.at(0)?.summaries ?? []),
    "Search hits": hits,
    Facts: facts,
    "The team's skills": skills,
    "Open Tasks": tasks.map((task) => taskLink(task)),
  };
  const folds = Object.entries(groups).map(
    ([title, lines], index) =>
      lines.length > 0 &&
      html`<details id="shown-${index}"><summary>${title} (${lines.length})</summary>${rows(lines, "")}</details>`,
  );
  return html`<div class="card stack">
    <p class="fine">Besides its instructions and the request. Each is as it reads now, and what was deleted is left out.</p>
    ${folds.some(Boolean) ? folds : html`<p>Nothing else.</p>`}
  </div>`;
}

function messageLine(asker: Asker, entry: Entry): Html {
  // A result's findings cite by ref. Its Task's page has them as links.
  const [text = ""] = entry.kind === "result" ? entry.text.split(/^Findings:/m) : [entry.text];
  const excerpt = withoutMarks(asker.viewer.withNames(shortened(text, MAX_EXCERPT_CHARS)));
  return html`<p class="meta">${entryLink(asker, entry)}</p><p>${excerpt}</p>`;
}

/** One that is hidden reads as one that is gone. */
function summaryLines(asker: Asker, shown: readonly (readonly [string, number])[]): Promise<Html[]> {
  const { store, viewer } = asker;
  const lineOf = async ([stream, through]: readonly [string, number]): Promise<Html> => {
    const summary = await viewer.openOne(versionsOf(store, stream).find((each) => each.through === through));
    if (!summary) return html`<p class="muted">That version of the summary is no longer kept.</p>`;
    return markdown(viewer.withNames(summary.text), (await Links.in(asker, [summary.text])).text);
  };
  return Promise.all(shown.map(lineOf));
}
