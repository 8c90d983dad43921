import type { ConversationId } from "../chat/types.ts";
import { belongsInView, hasMembersOnly, mayRead, type Reader } from "../ifc/flow.ts";
import { type Audience, type Label, labelOf, union, WORKSPACE } from "../ifc/label.ts";
import { type Sealed, unseal } from "../ifc/sealed.ts";
import type { Directory } from "./directory.ts";
import { describeAudience, handleOf, plainName } from "./names.ts";

/**
 * Opens sealed content for a run or a person. It reads the rosters, leaves out what its reader may not read, and
 * tells `see` the label of the rest, so that a run's label covers all it is shown.
 */
export class Viewer {
  readonly directory: Directory;
  readonly reader: Reader;
  readonly #see: (label: Label) => void;

  constructor(directory: Directory, reader: Reader, see: (label: Label) => void = () => {}) {
    this.directory = directory;
    this.reader = reader;
    this.#see = see;
  }

  /** Keeps what the reader may read, still sealed. Use it to choose what is worth opening. */
  async readable<T extends { readonly label: Label }>(items: readonly T[]): Promise<T[]> {
    const { directory, reader } = this;
    let likely = items;
    // A view must not wait for the roster of someone else's private conversation, only to leave it out.
    if ("viewOf" in reader) {
      likely = items.filter(({ label }) => belongsInView(reader.viewOf, label, directory.lastKnown));
      await directory.resolve([reader.viewOf]);
    }
    const labels = likely.map(({ label }) => this.#asTaken(label));
    await directory.resolveLabels(labels, destinationOf(reader));
    return likely.filter((item) => this.allowsNow(item.label));
  }

  async allows(label: Label): Promise<boolean> {
    return (await this.readable([{ label }])).length === 1;
  }

  /** Goes by the rosters that are current. One that is not counts against the reader. */
  allowsNow(label: Label): boolean {
    return mayRead(this.reader, this.directory.shorten(this.#asTaken(label)), this.directory);
  }

  /** Opens what the reader may read, and leaves no trace of the rest. */
  async open<T>(items: readonly Sealed<T>[]): Promise<T[]> {
    return (await this.readable(items)).map((item) => this.#unseal(item));
  }

  /** What is hidden gives the same answer as what does not exist. */
  async openOne<T>(item: Sealed<T> | undefined): Promise<T | undefined> {
    return item && (await this.open([item]))[0];
  }

  /** As `open`, for use inside a transaction, where no roster can be waited for. */
  openNow<T>(items: readonly Sealed<T>[]): T[] {
    return items.filter((item) => this.allowsNow(item.label)).map((item) => this.#unseal(item));
  }

  /** A conversation's name is as private as its content. */
  nameOf(audience: Audience): string {
    if (audience === WORKSPACE) return describeAudience(this.directory, audience);
    const label = this.#labelOfName(audience);
    if (!label) return "a conversation";
    const { conversations } = this.directory;
    // In a DM, naming a channel that its one person reads need not raise the label.
    const isForDm = destinationOf(this.reader).some((id) => conversations.isDm(id));
    if (!isForDm) this.#seeAsTaken(label);
    const name = plainName(unseal(conversations.nameOf(audience)));
    return describeAudience(this.directory, audience, name === "" ? "a conversation" : `#${name}`);
  }

  /** Turns `<@ID>` and `<#ID>` into names. A conversation that is hidden, or fails `isWanted`, stays an id. */
  withNames(text: string, isWanted: (id: ConversationId) => boolean = () => true): string {
    if (!text.includes("<")) return text;
    return text.replaceAll(/<([@#])([\w-]+)>/g, (whole, sigil: string, id: string) => {
      if (sigil === "#") return isWanted(id) && this.#labelOfName(id) ? this.nameOf(id) : whole;
      return this.directory.people.get(id) ? handleOf(this.directory, id) : whole;
    });
  }

  /**
   * The label under which the reader may know a conversation's name, as do those who see only its new messages.
   * The list of channels vouches for a public one whose roster has not been read, as after a start.
   */
  #labelOfName(id: ConversationId): Label | undefined {
    const { directory } = this;
    const destination = destinationOf(this.reader);
    const reader = destination.length > 0 ? { flowsTo: destination } : this.reader;
    return [[id], directory.shorten(labelOf(id, WORKSPACE))].find((label) =>
      mayRead(reader, label, directory),
    );
  }

  /**
   * Where there are no guests, a view loses nothing by adding `workspace` to what comes from elsewhere. Then the list
   * of channels vouches for it, and after a start no turn waits for the rosters of a hundred public channels.
   */
  #asTaken(label: Label): Label {
    const { directory, reader } = this;
    const isFromElsewhere = "viewOf" in reader && label.some((audience) => audience !== reader.viewOf);
    return isFromElsewhere && hasMembersOnly(reader.viewOf, directory) ? union(label, [WORKSPACE]) : label;
  }

  #unseal<T>(item: Sealed<T>): T {
    this.#seeAsTaken(item.label);
    return unseal(item);
  }

  #seeAsTaken(label: Label): void {
    this.#see(this.directory.shorten(this.#asTaken(label)));
  }
}

function destinationOf(reader: Reader): Label {
  if ("destination" in reader) return reader.destination;
  if ("flowsTo" in reader) return reader.flowsTo;
  return "viewOf" in reader ? [reader.viewOf] : [];
}
