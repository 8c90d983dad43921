import type { Directory } from "../../directory/directory.ts";
import { hasMembersOnly, mayRead, type Reader } from "../../ifc/flow.ts";
import type { Audience } from "../../ifc/label.ts";
import type { Scope } from "./rows.ts";
import type { Scopes } from "./scopes.ts";

/** The scopes that one search looks in. */
export interface ScopeSet {
  readonly scopes: readonly Scope[];
  /** A byte for each scope id, which is 1 for those in the set. */
  readonly mask: Buffer;
  /** They are so few and so small a part of the workspace that it pays to ask the index for them by name. */
  readonly isNarrow: boolean;
}

const MAX_NARROW_SCOPES = 48;
const MAX_NARROW_SHARE = 0.1;
const MAX_REMEMBERED = 200;
const MAX_LOOKUPS = 10;

/** The scopes that each reader may read by the rosters last known. A `Viewer` checks each hit again. */
export class ScopeSets {
  readonly #scopes: Scopes;
  readonly #directory: Directory;
  readonly #byReader = new Map<string, ScopeSet>();
  /** What the remembered answers rest on. */
  #basis: readonly unknown[] = [];

  constructor(scopes: Scopes, directory: Directory) {
    this.#scopes = scopes;
    this.#directory = directory;
  }

  of(reader: Reader): ScopeSet {
    const { conversations, lastKnown } = this.#directory;
    const basis = [this.#scopes.all, conversations.version, lastKnown.fullMembers];
    const isStale = basis.some((part, index) => part !== this.#basis[index]);
    if (isStale || this.#byReader.size >= MAX_REMEMBERED) this.#byReader.clear();
    this.#basis = basis;

    const name = JSON.stringify(reader);
    const set = this.#byReader.get(name) ?? this.within(this.#likelyScopes(reader));
    this.#byReader.set(name, set);
    return set;
  }

  within(scopes: readonly Scope[]): ScopeSet {
    const mask = Buffer.alloc(scopes.reduce((last, scope) => Math.max(last, scope.id), 0) + 1);
    for (const scope of scopes) mask[scope.id] = 1;
    const isSmall = sizeOf(scopes) < MAX_NARROW_SHARE * sizeOf(this.#scopes.all);
    return { scopes, mask, isNarrow: isSmall && scopes.length <= MAX_NARROW_SCOPES };
  }

  /** After a start, the directory reads rosters gradually. This hurries a few private or unknown ones. */
  async readMissingRosters(): Promise<void> {
    const directory = this.#directory;
    const missing = this.#scopes.all
      .flatMap((scope) => scope.label)
      .filter((audience) => !directory.roster(audience))
      .filter((audience) => !directory.lastKnown.roster(audience)?.surely.allMembers);
    await directory.resolve(missing.slice(0, MAX_LOOKUPS));
  }

  /** A turn can meet thousands of scopes, so its view compares rosters only where that can matter. */
  #likelyScopes(reader: Reader): Scope[] {
    const { lastKnown } = this.#directory;
    const viewOf = "viewOf" in reader ? reader.viewOf : undefined;
    const hasNoGuests = viewOf !== undefined && hasMembersOnly(viewOf, lastKnown);
    const isPublic = (audience: Audience): boolean => lastKnown.roster(audience)?.surely.allMembers === true;
    return this.#scopes.all.filter(({ label }) => {
      if (hasNoGuests && !label.includes(viewOf)) return label.every(isPublic);
      return mayRead(reader, label, lastKnown);
    });
  }
}

function sizeOf(scopes: readonly Scope[]): number {
  return scopes.reduce((size, scope) => size + scope.size, 0);
}
