import type { Run } from "../agent/run.ts";
import { ChatError, hasCode } from "../chat/errors.ts";
import { handlesIn } from "../chat/markdown/index.ts";
import { readingsOf } from "../chat/markdown/unspaced.ts";
import type { Group, Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { isReader } from "../ifc/flow.ts";
import { WORKSPACE } from "../ifc/label.ts";
import { settingsUnder } from "../store/settings.ts";
import type { Queryable } from "../store/store.ts";
import type { Post } from "./post.ts";

/** The setting of a group that an owner has allowed. Its id follows, since anyone who names a group can take a handle. */
export const PING_ALLOWED = "ping:";

export const EVERYONE: RegExp = /^(everyone|here|channel)$/i;
export const UNPINGABLE =
  'Discord keeps Hilo from pinging that role until "Allow anyone to @mention this role" is on in its settings.';

interface Needs {
  readonly store: Queryable;
  readonly directory: Directory;
}

export interface Pings {
  readonly pings: NonNullable<Post["pings"]>;
  /** A sentence for each handle that may be a group's, and that pings nobody. */
  readonly unpinged: readonly string[];
}

/** A group to ping, the reason why not, or nothing for a handle that is no group's. */
type Verdict = Group | string | undefined;

export function allowedGroups(store: Queryable): Set<string> {
  return new Set(settingsUnder(store, PING_ALLOWED).keys());
}

/** In a private Discord thread, a role's mention would let its members in. */
export function takesPings({ conversations }: Directory, { conversation }: Place): boolean {
  return conversations.lastKnown.get(conversation)?.kind === "channel";
}

/** Decides which of the groups that a model's text names are pinged. */
export async function planPings(
  { store, directory }: Needs,
  run: Run,
  text: string,
  place: Place,
): Promise<Pings> {
  const handles = handlesIn(text);
  if (handles.length === 0) return { pings: [], unpinged: [] };
  const allowed = allowedGroups(store);
  // Where guests read, not even the reason may tell which groups and people exist.
  const mayKnow = run.known.allowsNow([WORKSPACE]);
  const isPerson = (handle: string): boolean =>
    directory.people.named(handle).some(({ id }) => mayKnow || readsHere(directory, run, id));

  async function decide(handle: string): Promise<Verdict> {
    if (EVERYONE.test(handle)) return "Hilo never pings everyone.";
    if (allowed.size === 0 && isPerson(handle)) return undefined;
    const groups = await directory.groups.named(handle).catch(whyNotListed);
    const group = typeof groups === "string" ? undefined : groups.find(({ id }) => allowed.has(id));
    if (group) return obstacleTo(group) ?? group;
    if (isPerson(handle)) return undefined;
    if (typeof groups === "string") return groups;
    const howToAllow = `An owner can allow a group with \`/hilo pings allow @${handle}\`.`;
    if (!mayKnow) return `It is nobody who reads here, and no allowed group. ${howToAllow}`;
    return groups.length > 0 ? `No owner has allowed that group. ${howToAllow}` : undefined;
  }

  function obstacleTo(group: Group): string | undefined {
    if (!run.authority.people.every((person) => directory.fullMembers.has(person)))
      return "Only a full member can have a group pinged.";
    if (!takesPings(directory, place))
      return "Groups are pinged only in channels, not in DMs or private threads.";
    return group.isUnpingable ? UNPINGABLE : undefined;
  }

  /** Goes by the longest reading that is a person or a group to ping, or else by the shortest. */
  async function decideReading(written: string): Promise<{ handle: string; verdict: Verdict }> {
    let decided: { handle: string; verdict: Verdict } = { handle: written, verdict: undefined };
    for (const handle of readingsOf(written)) {
      decided = { handle, verdict: await decide(handle) };
      if (typeof decided.verdict === "object" || isPerson(handle)) break;
    }
    return decided;
  }

  const decided = await Promise.all(handles.map(decideReading));
  return {
    pings: decided.flatMap(({ handle, verdict }) =>
      typeof verdict === "object" ? [[handle, verdict.id] as const] : [],
    ),
    unpinged: decided.flatMap(({ handle, verdict }) =>
      typeof verdict === "string" ? `@${handle} pings nobody. ${verdict}` : [],
    ),
  };
}

function readsHere(directory: Directory, { place }: Run, person: string): boolean {
  return isReader(person, [place.conversation], directory);
}

function whyNotListed(error: unknown): string {
  if (!(error instanceof ChatError)) throw error;
  return hasCode(error, "missing_scope") ? error.message : "The groups could not be listed just now.";
}
