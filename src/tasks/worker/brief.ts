import { type Content, type Message, userMessage } from "../../agent/model.ts";
import { quote } from "../../agent/render.ts";
import type { ToolResult } from "../../agent/result.ts";
import type { Run } from "../../agent/run.ts";
import type { Part } from "../../agent/source.ts";
import { ChatError } from "../../chat/errors.ts";
import type { Citation } from "../../delivery/sources.ts";
import type { Directory } from "../../directory/directory.ts";
import { handleOf, personName } from "../../directory/names.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { RequestError } from "../../support/errors.ts";
import type { HistoryLine } from "../task.ts";

/** A brief is never condensed, so it must leave room to work. Later sources are given by ref. */
const MAX_SOURCE_CHARS = 60_000;
const MAX_IMAGES = 8;

export interface Assignment {
  readonly goal: string;
  readonly context: string;
  readonly deliverable: string;
}

/** The sources of a Task, verbatim. The starting run has seen each by citing it, so its label covers the brief. */
export async function readSources(run: Run, citations: readonly Citation[]): Promise<Content[]> {
  const contents: Content[] = [];
  const part = { page: 1, threadsInBrief: new Set<string>() };
  let chars = 0;
  let shownImages = 0;
  for (const citation of citations) {
    const { text, images = [] }: ToolResult =
      chars < MAX_SOURCE_CHARS ? await readPart(run, citation, part) : { text: "(Read it by its ref.)" };
    chars += text.length;
    const shown = shownImages + images.length <= MAX_IMAGES ? images : [];
    shownImages += shown.length;
    const leftOut =
      shown.length < images.length ? "\n(Its pictures are left out here. Read it by its ref.)" : "";
    contents.push({ kind: "text", text: `## Source ${citation.ref}\n${text}${leftOut}` }, ...shown);
  }
  return contents;
}

async function readPart(run: Run, source: Citation, part: Part): Promise<ToolResult> {
  const isForAllHere = await run.here.allows(source.label);
  try {
    return await source.read(run.viewer(isForAllHere ? "here" : "requester"), part);
  } catch (error) {
    if (!(error instanceof RequestError || error instanceof ChatError)) throw error;
    return { text: `(It could not be read.)\n${quote(error.message)}` };
  }
}

/** A Worker's first stored step. */
export function briefOf(
  directory: Directory,
  requesters: readonly PersonId[],
  assignment: Assignment,
  sources: readonly Content[],
): Message {
  const people = requesters.map((id) => `${personName(directory, id)} (${handleOf(directory, id)})`);
  return userMessage(briefText(`# Your brief, for ${people.join(" and ")}`, assignment), sources);
}

/** It holds the words that were released, and no others: no source, and not even whom it is for. */
export function openBriefOf(assignment: Assignment): Message {
  return userMessage(briefText("# Your brief", assignment));
}

function briefText(heading: string, { goal, context, deliverable }: Assignment): string {
  const parts = [heading, `## Goal\n${quote(goal)}`];
  if (context !== "") parts.push(`## Context\n${quote(context)}`);
  if (deliverable !== "") parts.push(`## Deliverable\n${quote(deliverable)}`);
  return parts.join("\n\n");
}

/** The words of a change with the open label were released, and the name of its author was not. */
export function renderChange(directory: Directory, { version, person, text, label }: HistoryLine): string {
  const author = person === undefined || label.length === 0 ? "" : `, from ${personName(directory, person)}`;
  return `# Change to your brief: version ${version}${author}\n${quote(text)}`;
}
