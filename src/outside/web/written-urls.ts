import type { Run } from "../../agent/run.ts";
import type { Entry } from "../../store/entry.ts";

const THREAD_ENTRIES = 100;
const ENTRY_REF = /\be[a-z\d]{7}\b/g;
const MAX_REFS = 500;
/** Stops at the `](` of a Markdown link whose label is an address too. */
const ADDRESS = /https?:\/\/(?:(?!\]\()[^\s<>"`]){1,4000}/gi;
const CLOSING = /[.,;:!?')\]*_~|]$/;
const MAX_CLOSING_CHARS = 4;

/** The addresses in a text. Prose leaves open whether a closing mark belongs to one, so both readings count. */
export function urlsIn(text: string): Set<string> {
  const urls = new Set<string>();
  for (let [written] of text.matchAll(ADDRESS)) {
    for (let cut = 0; cut <= MAX_CLOSING_CHARS; cut++) {
      const url = URL.parse(written);
      if (url) urls.add(url.href);
      if (!CLOSING.test(written)) break;
      written = written.slice(0, -1);
    }
  }
  return urls;
}

/** What people wrote in the run's thread, oldest first. */
export function peopleInThread(run: Run): Entry[] {
  return run.workspace.log.inThread(run.place, THREAD_ENTRIES).filter((entry) => isByPerson(run, entry));
}

/**
 * Whether a person wrote this URL, in the run's thread or in an entry that the run was pointed to. Only the log
 * is believed: the same words in a brief or a page may be a model's.
 */
export async function wasWrittenByPerson(run: Run, url: URL): Promise<boolean> {
  const entries = [...peopleInThread(run), ...entriesNamedTo(run)];
  const holder = entries.filter((entry) => urlsIn(entry.text).has(url.href));
  const { directory } = run.workspace;
  for (const entry of holder) {
    // Beyond what its destination reads, only an entry whose audiences the run has already seen will do.
    const wasSeen = entry.label.every((audience) => run.label.includes(audience));
    if (wasSeen && (await directory.allows({ people: run.requesters }, entry.label))) return true;
    if ((await run.readable(run.here, [entry])).length > 0) return true;
  }
  return false;
}

function entriesNamedTo(run: Run): Entry[] {
  const texts = run.messages.flatMap((message) => {
    if (message.role === "assistant") return [];
    if (message.role === "tool") return [message.text];
    return message.content.flatMap((content) => (content.kind === "text" ? [content.text] : []));
  });
  const refs = [...new Set(texts.flatMap((text) => text.match(ENTRY_REF) ?? []))].slice(0, MAX_REFS);
  return refs.flatMap((ref) => run.workspace.log.byRef(ref) ?? []).filter((entry) => isByPerson(run, entry));
}

function isByPerson({ workspace }: Run, entry: Entry): boolean {
  return entry.kind === "message" && workspace.directory.people.get(entry.author)?.isBot === false;
}
