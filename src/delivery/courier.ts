import type { Workspace } from "../agent/workspace.ts";
import { ChatError } from "../chat/errors.ts";
import type { Parcel, MessageId } from "../chat/types.ts";
import type { Admitted, Proposal } from "../ifc/gate.ts";
import type { Background } from "../support/background.ts";
import { backoffMs, DAY_MS, SECOND_MS } from "../support/clock.ts";
import { askGate } from "./ask-gate.ts";

/** A post whose response was lost may take a moment to show in the platform's history. */
const SETTLE_MS = 3 * SECOND_MS;
const MAX_FAILURES = 10;
/** What could not be delivered for this long may no longer be wanted. */
const MAX_AGE_MS = DAY_MS;

/** Why an effect is given up. */
export class Undeliverable extends Error {
  override readonly name = "Undeliverable";
  readonly reason: "refused" | "rejected" | "unknown" | "stale" | "broken" | "cancelled";

  constructor(reason: Undeliverable["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

export interface Errand {
  readonly proposal: Proposal;
  readonly storedAtMs: number;
  /** Makes the platform call. */
  call(admitted: Admitted): Promise<MessageId | undefined>;
  /** Set where making the call twice would show twice. */
  readonly parcel?: Parcel | undefined;
  /** An earlier attempt may have reached the platform. */
  readonly isDoubtful: boolean;
  isCancelled(): boolean;
}

/** Gets one platform call through exactly once, and asks the gate before every attempt. */
export async function carry(
  workspace: Workspace,
  background: Background,
  errand: Errand,
): Promise<MessageId | undefined> {
  const { directory, clock } = workspace;
  let { isDoubtful } = errand;

  for (let failures = 0; failures < MAX_FAILURES; ) {
    if (isDoubtful && errand.parcel) {
      const found = await lookFor(workspace, background, errand.parcel, errand.storedAtMs);
      if (found) return found;
    }
    isDoubtful = false;
    while (!directory.isConnected) await background.sleep(SECOND_MS / 4);
    if (clock.now() - errand.storedAtMs > MAX_AGE_MS)
      throw new Undeliverable("stale", "it waited over a day");

    const { admitted, refusal } = await askGate(directory, errand.proposal);
    background.signal.throwIfAborted();
    if (errand.isCancelled()) throw new Undeliverable("cancelled", "it was stopped");
    if (refusal?.reason === "unknown_readers") {
      await background.sleep(backoffMs(++failures));
      continue;
    }
    if (!admitted) throw new Undeliverable("refused", "those who can read or write there have changed");

    try {
      return await errand.call(admitted);
    } catch (error) {
      if (!(error instanceof ChatError)) throw error;
      if (error.kind === "rejected") throw new Undeliverable("rejected", error.message);
      isDoubtful = error.kind === "doubtful";
      await background.sleep(isDoubtful ? backoffMs(++failures) : error.retryAfterMs || SECOND_MS);
    }
  }
  const found =
    isDoubtful && errand.parcel && (await lookFor(workspace, background, errand.parcel, errand.storedAtMs));
  if (found) return found;
  throw new Undeliverable("rejected", "the platform kept failing");
}

/** Resolves to undefined only when the post is surely not there. It waits out an outage. */
async function lookFor(
  { chat, clock }: Workspace,
  background: Background,
  parcel: Parcel,
  sinceMs: number,
): Promise<MessageId | undefined> {
  const unknown = new Undeliverable(
    "unknown",
    "it may or may not have arrived, and that could not be checked",
  );
  const giveUpAtMs = clock.now() + MAX_AGE_MS;
  await background.sleep(SETTLE_MS);

  for (let failures = 1; clock.now() < giveUpAtMs; failures++) {
    try {
      const found = await chat.poster.find(parcel, sinceMs);
      if (found === "unknown") break;
      return found === "absent" ? undefined : found.id;
    } catch (error) {
      if (!(error instanceof ChatError)) throw error;
      if (error.kind === "rejected") break;
      await background.sleep(error.retryAfterMs || backoffMs(failures));
    }
  }
  throw unknown;
}
