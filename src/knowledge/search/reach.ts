import type { ConversationId } from "../../chat/types.ts";
import type { Directory } from "../../directory/directory.ts";
import { belongsInView, hasMembersOnly, mayRead, type Reader } from "../../ifc/flow.ts";
import type { Audience, Label } from "../../ifc/label.ts";
import type { Readers } from "../../ifc/readers.ts";
import type { Scope, Scopes } from "./scopes.ts";

export interface Searcher {
  readonly reader: Reader;
  /** Set for a view, which takes no private material but that of its own conversation. */
  readonly viewOf?: ConversationId;
}

export function mayFind({ reader, viewOf }: Searcher, label: Label, readers: Readers): boolean {
  if (viewOf !== undefined && !belongsInView(viewOf, label, readers)) return false;
  return mayRead(reader, label, readers);
}

/** The scopes that one search looks in. */
export interface Reach {
  readonly scopes: readonly Scope[];
  /** A byte for each scope id, which is 1 for those within reach. */
  readonly mask: Buffer;
  /** They are so few and so small a part of the workspace that it pays to ask the index for them by name. */
  readonly isNarrow: boolean;
}

const MAX_NARROW_SCOPES = 48;
const MAX_NARROW_SHARE = 0.1;
const MAX_REMEMBERED = 200;
const MAX_LOOKUPS = 10;

/** Where each reader is likely to be allowed, by the rosters last known. Hits are checked again. */
export class Reaches {
  readonly #scopes: Scopes;
  readonly #directory: Directory;
  readonly #bySearcher = new Map<string, Reach>();
  /** What the remembered answers rest on. */
  #basis: readonly unknown[] = [];

  constructor(scopes: Scopes, directory: Directory) {
    this.#scopes = scopes;
    this.#directory = directory;
  }

  of(searcher: Searcher): Reach {
    const { conversations, lastKnown } = this.#directory;
    const basis = [this.#scopes.all, conversations.version, lastKnown.fullMembers];
    const isStale = basis.some((part, index) => part !== this.#basis[index]);
    if (isStale || this.#bySearcher.size >= MAX_REMEMBERED) this.#bySearcher.clear();
    this.#basis = basis;

    const name = JSON.stringify(searcher);
    const reach = this.#bySearcher.get(name) ?? this.within(this.#likelyScopes(searcher));
    this.#bySearcher.set(name, reach);
    return reach;
  }

  within(scopes: readonly Scope[]): Reach {
    const mask = Buffer.alloc(scopes.reduce((last, scope) => Math.max(last, scope.id), 0) + 1);
    for (const scope of scopes) mask[scope.id] = 1;
    const isSmall = sizeOf(scopes) < MAX_NARROW_SHARE * sizeOf(this.#scopes.all);
    return { scopes, mask, isNarrow: isSmall && scopes.length <= MAX_NARROW_SCOPES };
  }

  /** Looks up a few of the private or unknown rosters that the directory has not got to since the start. */
  async readMissingRosters(): Promise<void> {
    const directory = this.#directory;
    const missing = this.#scopes.all
      .flatMap((scope) => scope.label)
      .filter((audience) => !directory.roster(audience))
      .filter((audience) => !directory.lastKnown.roster(audience)?.surely.allMembers);
    await directory.resolve(missing.slice(0, MAX_LOOKUPS));
  }

  /** A turn can meet thousands of scopes, so its view compares rosters only where that can matter. */
  #likelyScopes(searcher: Searcher): Scope[] {
    const { lastKnown } = this.#directory;
    const { viewOf } = searcher;
    const hasNoGuests = viewOf !== undefined && hasMembersOnly(viewOf, lastKnown);
    const isPublic = (audience: Audience): boolean => lastKnown.roster(audience)?.surely.allMembers === true;
    return this.#scopes.all.filter(({ label }) => {
      if (hasNoGuests && !label.includes(viewOf)) return label.every(isPublic);
      return mayFind(searcher, label, lastKnown);
    });
  }
}

function sizeOf(scopes: readonly Scope[]): number {
  return scopes.reduce((size, scope) => size + scope.size, 0);
}
