import { posix } from "node:path";
import type { ConversationId } from "../../chat/types.ts";
import { SetupError } from "../../support/errors.ts";
import { type Archive, openArchive, readJson } from "./archive.ts";
import { CONVERSATION_LISTS, type Lists, readLists } from "./lists.ts";
import { type MessageEvent, readRecord } from "./records.ts";

export interface SlackExport extends Lists {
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
    const lists = await readLists(archive, root);
    const { files, problems } = dayFilesOf(archive, root, lists);
    return {
      ...lists,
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
  const lists = archive.files.keys().filter((path) => CONVERSATION_LISTS.has(posix.basename(path)));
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

function dayFilesOf(archive: Archive, root: string, lists: Lists): { files: DayFile[]; problems: string[] } {
  const byFolder = Map.groupBy(lists.conversations, ({ id, name }) => name.normalize("NFC") || id);
  const byId = Map.groupBy(lists.conversations, ({ id }) => id);
  const files: DayFile[] = [];
  const problems = new Set<string>();
  for (const path of archive.files.keys().filter((path) => path.startsWith(root))) {
    const [, folder, name] = DAY_FILE.exec(path.slice(root.length)) ?? [];
    if (!folder || !name) continue;
    const owners = byFolder.get(folder) ?? byId.get(folder) ?? [];
    const [conversation, ...rivals] = new Set(owners.map((owner) => owner.id));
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
  const raws = await readJson(archive, path).catch((error: SetupError) => error);
  if (!Array.isArray(raws)) {
    const problem =
      raws instanceof SetupError ? raws.message : `Left out ${path}: it is no list of messages.`;
    return { events: [], notes: 0, problem };
  }

  const records = raws.map((raw) => readRecord(raw, conversation));
  const unreadable = records.filter((record) => record === "unreadable").length;
  const first = records.indexOf("unreadable") + 1;
  const problem = `Left out ${unreadable} of the items in ${path}, first item ${first}: not a message with a valid "ts" and an author.`;
  return {
    events: records.filter((record) => typeof record === "object"),
    notes: records.filter((record) => record === "note").length,
    problem: unreadable > 0 ? problem : undefined,
  };
}
