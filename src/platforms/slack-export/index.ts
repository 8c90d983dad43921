import { posix } from "node:path";
import type { Conversation, ConversationId, Person } from "../../chat/types.ts";
import { SetupError } from "../../support/errors.ts";
import { type Archive, openArchive } from "./archive.ts";
import { CONVERSATION_LISTS, type Listed, readConversations, readPeople } from "./lists.ts";
import { type MessageEvent, readRecord } from "./records.ts";

export interface SlackExport {
  /** Undefined if its people name no team. */
  readonly teamId: string | undefined;
  readonly people: readonly Person[];
  readonly conversations: readonly Conversation[];
  readonly dayCount: number;
  /** The folders whose readers the export does not tell, one line each. They are not read. */
  readonly problems: readonly string[];
  /** One conversation's day at a time, oldest first. */
  days(): AsyncIterable<Day>;
  close(): Promise<void>;
}

interface Day {
  readonly events: readonly MessageEvent[];
  /** How many of Slack's own notes were left out. */
  readonly notes: number;
  /** What could not be read, in one line. */
  readonly problem?: string | undefined;
}

interface DayFile {
  readonly path: string;
  readonly name: string;
  readonly conversation: ConversationId;
}

/** A folder and a JSON file in it. macOS adds hidden copies of each file. */
const DAY_FILE = /^([^/]+)\/([^./][^/]*\.json)$/;

/** Reads the lists now, and the messages as they are asked for. Fails with a `SetupError`. */
export async function openSlackExport(path: string): Promise<SlackExport> {
  const archive = await openArchive(path);
  try {
    const root = rootOf(archive, path);
    const { teamId, people } = await readPeople(archive, root);
    const listed = await readConversations(archive, root, people);
    const { files, problems } = dayFilesOf(archive, root, listed);
    return {
      teamId,
      people,
      conversations: listed.map(({ conversation }) => conversation),
      dayCount: files.length,
      problems,
      async *days() {
        for (const file of files) yield await readDay(archive, file);
      },
      close: () => archive.close(),
    };
  } catch (error) {
    await archive.close();
    throw error;
  }
}

/** An export that was unpacked and packed again has gained a folder around it. */
function rootOf(archive: Archive, source: string): string {
  const lists = archive.paths.filter((path) => CONVERSATION_LISTS.has(posix.basename(path)));
  const [root, ...others] = new Set(lists.map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
  if (root === undefined) {
    throw new SetupError(`${source} has no channels.json. Give a Slack export, as a zip or a folder.`);
  }
  if (others.length > 0) {
    throw new SetupError(
      `${source} holds several exports. Unpack it, and import the folder of one workspace.`,
    );
  }
  return root;
}

function dayFilesOf(
  archive: Archive,
  root: string,
  listed: readonly Listed[],
): { files: DayFile[]; problems: string[] } {
  const byFolder = Map.groupBy(listed, ({ folder }) => folder);
  const byId = Map.groupBy(listed, ({ conversation }) => conversation.id);
  const files: DayFile[] = [];
  const problems = new Set<string>();
  for (const path of archive.paths.filter((path) => path.startsWith(root))) {
    const [, folder, name] = DAY_FILE.exec(path.slice(root.length)) ?? [];
    if (!folder || !name) continue;
    const owners = byFolder.get(folder) ?? byId.get(folder) ?? [];
    const [conversation, ...rivals] = new Set(owners.map((owner) => owner.conversation.id));
    if (conversation && rivals.length === 0) {
      files.push({ path, name, conversation });
      continue;
    }
    const fault = conversation ? "several conversations have that name" : "no list of conversations has it";
    problems.add(`Left out the folder ${JSON.stringify(folder)}: ${fault}, so its readers are unknown.`);
  }
  // The index takes documents quickest in the order of their days.
  return { files: files.sort((a, b) => a.name.localeCompare(b.name)), problems: [...problems] };
}

async function readDay(archive: Archive, { path, conversation }: DayFile): Promise<Day> {
  let raws: unknown;
  try {
    raws = await archive.readJson(path);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { events: [], notes: 0, problem: error.message };
  }
  if (!Array.isArray(raws))
    return { events: [], notes: 0, problem: `Left out ${path}: it is no list of messages.` };

  const records = raws.map((raw) => readRecord(raw, conversation));
  const unreadable = records.filter((record) => record === "unreadable").length;
  const first = records.indexOf("unreadable") + 1;
  return {
    events: records.filter((record) => typeof record === "object"),
    notes: records.filter((record) => record === "note").length,
    problem:
      unreadable > 0
        ? `Left out ${unreadable} of the items in ${path}, first item ${first}: not a message with a valid "ts" and an author.`
        : undefined,
  };
}
