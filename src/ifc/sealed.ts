import type { Label } from "./label.ts";

let contentOf: <T>(sealed: Seal<T>) => T;

class Seal<T> {
  readonly label: Label;
  readonly #content: T;

  static {
    contentOf = (sealed) => sealed.#content;
  }

  constructor(label: Label, content: T) {
    this.label = label;
    this.#content = content;
  }
}

/**
 * Labelled content as the stores return it. A `Viewer` opens it for those who may read it. The envelope holds
 * what code needs to route it unopened, such as ids and times, and never anyone's words.
 */
export type Sealed<T, Envelope = unknown> = Seal<T> & Envelope;

export function seal<T, Envelope>(label: Label, content: T, envelope?: Envelope): Sealed<T, Envelope> {
  const sealed = Object.assign(new Seal(label, content), envelope);
  Object.freeze(sealed);
  return sealed;
}

/** Checks no reader. The linter allows it only in the files that docs/security.md lists. */
export function unseal<T>(sealed: Sealed<T>): T {
  return contentOf(sealed);
}
