import type { Run } from "../agent/run.ts";
import type { MessageLinks } from "../chat/port.ts";
import type { Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { personName, plainName } from "../directory/names.ts";
import type { Viewer } from "../directory/viewer.ts";
import { flows, mayRead } from "../ifc/flow.ts";
import { entryByRef, entryOfMessage } from "../store/entries.ts";
import type { SealedEntry, SourceLink } from "../store/entry.ts";
import type { Queryable } from "../store/store.ts";
import { listed, shortened } from "../support/inline.ts";
import { localDay } from "../support/local-time.ts";
import type { Citation } from "./sources.ts";

const MAX_PATH_CHARS = 40;

export interface LinkNeeds {
  readonly store: Queryable;
  readonly directory: Directory;
  readonly chat: MessageLinks;
}

/**
 * The links of a post. A release covers its words, and gives away no link to a place that its readers cannot read.
 * A link's title is content too: both the run and those readers must be allowed to know it.
 */
export async function linksFor(
  needs: LinkNeeds,
  run: Run,
  citations: readonly Citation[],
  { conversation }: Place,
): Promise<SourceLink[]> {
  const { store, directory } = needs;
  const destination = [conversation];
  const linked = citations.flatMap(({ ref, label, link }) => {
    if (link === undefined) return [];
    const cited = entryByRef(store, ref);
    return { url: link, label, entry: cited?.message ? cited : entryAt(needs, link) };
  });
  await directory.resolve([
    conversation,
    ...linked.flatMap(({ label, entry }) => [...label, ...(entry?.label ?? [])]),
  ]);

  const timeZone = directory.people.get(run.authority.people[0])?.timeZone;
  const refs = citations.map(({ ref }) => ref);
  const links = new Map<string, SourceLink>();
  for (const { url, label, entry } of linked) {
    if (!flows(label, destination, directory)) continue;
    const shown = entry && mayRead({ destination }, entry.label, directory) ? entry : undefined;
    const files = shown ? citedFiles(run.known, shown, refs) : [];
    links.set(url, titled(needs, { viewer: run.known, timeZone }, url, shown, files));
  }
  return [...links.values()];
}

/** The names of those files of a message that are among `refs`. */
function citedFiles(viewer: Viewer, entry: SealedEntry, refs: readonly string[]): string[] {
  const attachments = viewer.openNow([entry])[0]?.attachments ?? [];
  return attachments
    .filter((_, index) => refs.includes(`${entry.ref}.${index + 1}`))
    .map(({ name }) => `"${plainName(name)}"`);
}

/** Leaves out what some run has merely fetched, since that would tell what that run chose to read. */
export function entryAt({ store, chat }: LinkNeeds, url: string): SealedEntry | undefined {
  const at = chat.messageAt(url);
  const entry = at && entryOfMessage(store, at.conversation, at.message);
  return entry?.isFetched ? undefined : entry;
}

/** A message goes by its place or its `files`, its author and its day, in `timeZone`. A page goes by its address. */
export function titled(
  { directory, chat }: LinkNeeds,
  { viewer, timeZone }: { viewer: Viewer; timeZone: string | undefined },
  url: string,
  entry: SealedEntry | undefined,
  files: readonly string[] = [],
): Exclude<SourceLink, string> {
  if (!entry || !viewer.allowsNow(entry.label))
    return { url, title: chat.messageAt(url) ? "a message" : siteOf(url) };
  const other = directory.people.get(entry.author) ? personName(directory, entry.author) : "an app";
  const author = entry.kind === "reply" ? "Hilo" : other;
  const day = localDay(entry.atMs, timeZone);
  const what = files.length > 0 ? listed(files) : viewer.nameOf(entry.conversation);
  // A DM is named after its person already.
  const isNamed =
    files.length === 0 && entry.kind === "message" && directory.conversations.isDm(entry.conversation);
  return { url, title: isNamed ? `${what}, ${day}` : `${what}, ${author}, ${day}` };
}

/** A page could give itself any title, such as another site's name. Its host cannot lie, and so is never cut. */
function siteOf(url: string): string {
  const address = URL.parse(url);
  if (!address) return "a page";
  return address.host.replace(/^www\./, "") + shortened(address.pathname.replace(/\/$/, ""), MAX_PATH_CHARS);
}
