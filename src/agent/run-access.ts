import type { Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { Viewer } from "../directory/viewer.ts";
import { type Authority, join } from "../ifc/authority.ts";
import { collapse, hasMembersOnly, type Reader } from "../ifc/flow.ts";
import { type Label, union } from "../ifc/label.ts";
import type { Sealed } from "../ifc/sealed.ts";
import { RequestError } from "../support/errors.ts";
import { type Inheritance, keptLabel } from "./run-state.ts";
import { bareRef, type Source } from "./source.ts";

/**
 * For whom a run acts, what it may open, and what it has been shown. Its viewers raise its label with whatever they
 * open. The label is private to this class, where it only rises.
 */
export abstract class RunAccess {
  readonly place: Place;
  /** Opens what everyone who reads its thread may read. */
  readonly here: Viewer;
  /** For its opening prompt: as `here`, less what comes from other private conversations. */
  readonly view: Viewer;
  /** As `here`, for what has just been written. See `Reader`. */
  readonly fresh: Viewer;
  readonly #directory: Directory;
  #inheritance: Inheritance;

  constructor(directory: Directory, place: Place, inheritance: Inheritance) {
    const { conversation } = place;
    this.#directory = directory;
    this.#inheritance = inheritance;
    this.place = place;
    this.here = this.#viewerFor({ destination: [conversation] });
    this.view = this.#viewerFor({ viewOf: conversation });
    this.fresh = this.#viewerFor({ flowsTo: [conversation] });
    if (!this.isOpen) this.dependOn([conversation]);
  }

  /** What a ref may stand for, by each feature that knows it. */
  protected abstract locate(ref: string): AsyncIterable<Sealed<Source>>;

  get inheritance(): Inheritance {
    return this.#inheritance;
  }

  /** The union of the labels of all that it was shown. Nothing lowers it. */
  get label(): Label {
    return this.#inheritance.label;
  }

  /** As `label`, but an open Worker's has that of the turn which started it. */
  get keptLabel(): Label {
    return keptLabel(this.#inheritance);
  }

  /** Whether it does open research, and has still been shown nothing of the team's. */
  get isOpen(): boolean {
    return this.#inheritance.turnLabel !== undefined && this.label.length === 0;
  }

  /** Makes an open Worker an ordinary one, for good. */
  leaveOpen(): void {
    this.#raise(this.keptLabel);
  }

  /** Raises its label. Viewers call this; a tool needs it only for what comes from outside the stores. */
  see(label: Label): void {
    if (label.every((audience) => this.label.includes(audience))) return;
    const directory = this.#directory;
    this.#raise(hasMembersOnly(this.place.conversation, directory) ? collapse(label, directory) : label);
  }

  /**
   * As `see`, for its own conversation and for what it cites. Here a public channel stays in the label beside
   * `workspace`, so that if the channel turns private, all that the run has stored follows it.
   */
  dependOn(label: Label): void {
    this.see(label);
    this.#raise(label);
  }

  get authority(): Authority {
    return this.#inheritance.authority;
  }

  join(authority: Authority): void {
    this.#inheritance = { ...this.#inheritance, authority: join(this.authority, authority) };
  }

  /** A Worker's authority is its Task's, which gains whoever changes the Task and loses them at a login. */
  actFor(authority: Authority): void {
    this.#inheritance = { ...this.#inheritance, authority };
  }

  /** Call this before a deed that outlasts the run, or that passes for a person's own word. */
  refuseIfSetOff(deed: string): void {
    if (this.authority.setOffBy)
      throw new RequestError(
        `Nobody asked for this: a trigger set it off. So it cannot ${deed}. A person can ask for that.`,
      );
  }

  /** Opens only what its label covers already. */
  get known(): Viewer {
    return new Viewer(this.#directory, { flowsTo: this.label });
  }

  /** Every viewer that its authority allows, the narrowest first. */
  get viewers(): Viewer[] {
    const { scope, people } = this.authority;
    return scope === "here" ? [this.here] : [this.here, this.#viewerFor({ people })];
  }

  /** The viewer for a tool's `scope` argument. */
  viewer(scope: Authority["scope"] | undefined): Viewer {
    if (scope !== "requester") return this.here;
    const [, own] = this.viewers;
    if (!own) throw new RequestError('Scope "requester" is closed to this run. Use "here".');
    this.#inheritance = { ...this.#inheritance, usesOwnAccess: true };
    return own;
  }

  /** Keeps the items that all its people may read. This checks a permission: it opens nothing. */
  permitted<T extends { readonly label: Label }>(items: readonly T[]): Promise<T[]> {
    return new Viewer(this.#directory, { people: this.authority.people }).readable(items);
  }

  /** Opens a ref with the first of `viewers` that may. What is hidden fails as what does not exist. */
  async find(written: string, viewers: readonly Viewer[] = this.viewers): Promise<Source> {
    const ref = bareRef(written);
    for await (const sealed of this.locate(ref)) {
      for (const viewer of viewers) {
        const source = await viewer.openOne(sealed);
        if (source) return source;
      }
    }
    throw new RequestError(`There is nothing with the ref ${JSON.stringify(ref)} that you may read here.`);
  }

  /** Opens an item without widening what the run reads: its label must cover the item already. */
  async openCovered<T>(item: Sealed<T> | undefined): Promise<T | undefined> {
    if (!item || !(await this.known.allows(item.label))) return undefined;
    return (await this.here.openOne(item)) ?? this.viewers[1]?.openOne(item);
  }

  protected divertTo(dm: Place | undefined): void {
    this.#inheritance = { ...this.#inheritance, diversion: { dm } };
  }

  #raise(label: Label): void {
    if (label.length === 0) return;
    this.#inheritance = { ...this.#inheritance, label: union(this.keptLabel, label) };
  }

  #viewerFor(reader: Reader): Viewer {
    return new Viewer(this.#directory, reader, (label) => this.see(label));
  }
}
