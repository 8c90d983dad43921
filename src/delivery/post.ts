import type { Cause } from "../agent/run-state.ts";
import type { Attached } from "../agent/source.ts";
import type { Button, MessageId, Parcel, Place } from "../chat/types.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { SourceLink } from "../store/entry.ts";
import { literal } from "../support/inline.ts";

export interface Post {
  readonly kind: "post";
  readonly place: Place;
  /** Markdown. */
  readonly text: string;
  /** Links to its sources. */
  readonly links?: readonly SourceLink[];
  /** The groups that it may ping: their ids, by their handles as the text has them. */
  readonly pings?: readonly (readonly [handle: string, group: string])[];
  /** On a release prompt: the approvers whom its last line mentions. */
  readonly mentioned?: readonly PersonId[] | undefined;
  readonly files?: readonly Attached[];
  readonly buttons?: readonly Button[] | undefined;
  /**
   * - `reply`: a model's words. It becomes an entry and an exchange, and may mention those who read it.
   * - `notice`: fixed text. It becomes an entry of its thread.
   * - `aside`: a release prompt, a command's reply or a card. It is never an entry.
   */
  readonly role: "reply" | "notice" | "aside";
  /** Posts with the same name are one message, edited in place. Keep it within one part. */
  readonly card?: string;
  /** On a release prompt: the code that it asks about. */
  readonly releaseCode?: string;
  /** What it answers. Its key derives from this, and is random without it. */
  readonly cause?: Cause | undefined;
  /** For the rest of a post that was begun elsewhere: the parts that are rendered already, to follow `text`. */
  readonly rest?: readonly string[];
}

export interface Reaction {
  readonly kind: "reaction";
  readonly place: Place;
  readonly message: MessageId;
  readonly emoji: string;
}

interface OfOwnPost {
  readonly place: Place;
  /** The id of the post's entry. */
  readonly entry: number;
  /** To the post, for an approver. */
  readonly link: string;
}

/** New words for one of Hilo's posts. Its files stay. */
export interface Edit extends OfOwnPost, Pick<Post, "text" | "links"> {
  readonly kind: "edit";
}

export interface Deletion extends OfOwnPost {
  readonly kind: "deletion";
}

/** What is done to a message that is there already. Doing it twice is the same as doing it once. */
export type Act = Reaction | Edit | Deletion;

/** What the outbox delivers. */
export type ChatEffect = Post | Act;

/** Why the outbox gives an effect up. */
export class Undeliverable extends Error {
  override readonly name = "Undeliverable";
  readonly reason: "refused" | "rejected" | "unknown" | "stale" | "broken" | "cancelled";
  /** The part that was given up, if an attempt at it may yet land. */
  mayLand: Parcel | undefined;

  constructor(reason: Undeliverable["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

export function markdownLink({ url, title }: Exclude<SourceLink, string>): string {
  return `[${literal(title)}](<${url.replaceAll(/[<>\s]/g, encodeURIComponent)}>)`;
}

export function markdownOf({ text, links = [] }: Pick<Post, "text" | "links">): string {
  if (links.length === 0) return text;
  const titled = links.map((link, index) =>
    typeof link === "string" ? { url: link, title: String(index + 1) } : link,
  );
  // A title is written once. Further links with the same one follow it as numbers.
  const written = Array.from(Map.groupBy(titled, ({ title }) => title).values(), (alike) => {
    const [first, ...more] = alike.map(({ url, title }, index) =>
      markdownLink({ url, title: index === 0 ? title : String(index + 1) }),
    );
    return more.length > 0 ? `${first} (${more.join(", ")})` : first;
  });
  // An approver may have seen the numbers of an earlier version, and its commas.
  return `${text}\n\nSources: ${written.join(typeof links[0] === "string" ? ", " : " · ")}`;
}
