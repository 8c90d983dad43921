import { obstacles } from "./flow.ts";
import { type Audience, type Label, union } from "./label.ts";
import { includes, type Rosters } from "./readers.ts";
import { hasLapsed, mayApprove, type Releasable, type Release } from "./release.ts";
import { TRUSTED } from "./trust.ts";

/**
 * For the outside, where the owner's configuration decides. A trusted destination takes any label, and one
 * marked `confirm` takes none without a release.
 */
export type Rule = typeof TRUSTED | "confirm";

/** Anything that can be observed from outside a run. It is plain JSON, so that it can wait in a row. */
export interface Effect {
  readonly kind: string;
}

export interface Proposal<E extends Effect = Effect> extends Releasable {
  readonly effect: E;
  /** Who will observe it. The open label is the outside world. */
  readonly destination: Label;
  /** A conversation in which every requester must be allowed to write. */
  readonly writesIn?: Audience | undefined;
  /** Without a rule, the label must flow to the destination. */
  readonly rule?: Rule | undefined;
  readonly release?: Release | undefined;
}

export type Refusal =
  /** A roster could not be read. Asking again later may succeed. */
  | { readonly reason: "unknown_readers" }
  | { readonly reason: "not_a_writer" }
  | { readonly reason: "wider_audience"; readonly obstacles: readonly Audience[] }
  | { readonly reason: "needs_confirmation" }
  | { readonly reason: "release_lapsed" };

/** Only `admit` can make one, and the outbox and every executor take nothing else. */
class Admitted<E extends Effect = Effect> {
  readonly #proposal: Proposal<E>;

  constructor(proposal: Proposal<E>) {
    this.#proposal = proposal;
  }

  get proposal(): Proposal<E> {
    return this.#proposal;
  }

  get effect(): E {
    return this.#proposal.effect;
  }
}

export type { Admitted };

export type Verdict<E extends Effect> =
  | { readonly admitted: Admitted<E>; readonly refusal?: undefined }
  | { readonly refusal: Refusal; readonly admitted?: undefined };

/** The gate. Its requesters must be allowed to write there, and the destination's readers to read it. */
export function admit<E extends Effect>(proposal: Proposal<E>, rosters: Rosters): Verdict<E> {
  const refusal = refuseWriter(proposal, rosters) ?? refuseReaders(proposal, rosters);
  return refusal ? { refusal } : { admitted: new Admitted(proposal) };
}

function refuseWriter({ writesIn, requesters }: Proposal, rosters: Rosters): Refusal | undefined {
  if (writesIn === undefined || requesters.length === 0) return undefined;
  const writers = rosters.roster(writesIn)?.writers;
  if (!writers) return { reason: "unknown_readers" };
  const mayWrite = requesters.every((person) => includes(writers, person, rosters.fullMembers));
  return mayWrite ? undefined : { reason: "not_a_writer" };
}

function refuseReaders(proposal: Proposal, rosters: Rosters): Refusal | undefined {
  const { label, destination, release, rule } = proposal;
  const unlessUnknown = (refusal: Refusal): Refusal => {
    const isKnown = [...label, ...destination].every((audience) => rosters.roster(audience));
    return isKnown ? refusal : { reason: "unknown_readers" };
  };

  if (release) {
    const holds = mayApprove(release, proposal, rosters) && !hasLapsed(release, destination, rosters);
    return holds ? undefined : unlessUnknown({ reason: "release_lapsed" });
  }
  if (rule === "confirm" || proposal.approvers) return { reason: "needs_confirmation" };
  if (rule === TRUSTED) return undefined;
  const found = obstacles(label, destination, rosters);
  return found.length === 0 ? undefined : unlessUnknown({ reason: "wider_audience", obstacles: found });
}

/** What an effect's content is labelled once it is there. A strict policy follows it until it is released. */
export function labelAtDestination(
  proposal: Pick<Proposal, "label" | "destination" | "release">,
  rosters: Rosters,
): Label {
  if (proposal.release) return proposal.destination;
  const strict = proposal.label.filter((audience) => rosters.policy(audience) !== "requester");
  return union(proposal.destination, strict);
}
