import { ChatError } from "../chat/errors.ts";
import type { Poster } from "../chat/port.ts";
import type { MessageId, Parcel } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { admit, type Proposal } from "../ifc/gate.ts";
import type { Background } from "../support/background.ts";
import { DAY_MS, SECOND_MS } from "../support/clock.ts";
import { retry, retryDelayMs } from "../support/retry.ts";
import { readRosters } from "./gate-checks.ts";
import { Undeliverable } from "./post.ts";

/** A post whose response was lost may take a moment to show in the platform's history. */
const SETTLE_MS = 3 * SECOND_MS;
const MAX_FAILURES = 10;
/** What could not be delivered for this long may no longer be wanted. */
const MAX_AGE_MS = DAY_MS;

export interface Errand {
  readonly proposal: Proposal;
  readonly storedAtMs: number;
  /** Makes the platform call. */
  call(): Promise<MessageId | undefined>;
  /** Set where making the call twice would show twice. */
  readonly parcel?: Parcel | undefined;
  /** An earlier attempt may have reached the platform. */
  readonly isDoubtful: boolean;
  isCancelled(): boolean;
}

interface Needs {
  readonly poster: Pick<Poster, "find">;
  readonly directory: Directory;
  readonly background: Background;
}

/** Gets one platform call through exactly once, and asks the gate before every attempt. */
export async function carry(needs: Needs, errand: Errand): Promise<MessageId | undefined> {
  const { directory, background } = needs;
  let { isDoubtful } = errand;

  for (let failures = 0; ; ) {
    const found = isDoubtful && errand.parcel && (await lookFor(needs, errand.parcel, errand.storedAtMs));
    if (found) return found;
    if (failures >= MAX_FAILURES) throw new Undeliverable("rejected", "the platform kept failing");
    isDoubtful = false;
    while (!directory.isConnected) await background.sleep(SECOND_MS / 4);
    if (background.clock.now() - errand.storedAtMs > MAX_AGE_MS)
      throw new Undeliverable("stale", "it waited over a day");

    await readRosters(directory, errand.proposal);
    const { admitted, refusal } = admit(errand.proposal, directory);
    background.signal.throwIfAborted();
    if (errand.isCancelled()) throw new Undeliverable("cancelled", "it was stopped");
    if (refusal?.reason === "unknown_readers") {
      await background.sleep(retryDelayMs(undefined, ++failures));
      continue;
    }
    if (!admitted) throw new Undeliverable("refused", "those who can read or write there have changed");

    try {
      return await errand.call();
    } catch (error) {
      if (!(error instanceof ChatError)) throw error;
      if (error.kind === "rejected") throw new Undeliverable("rejected", error.message);
      isDoubtful = error.kind === "doubtful";
      await background.sleep(isDoubtful ? retryDelayMs(error, ++failures) : error.retryAfterMs || SECOND_MS);
    }
  }
}

/** Resolves to undefined only when the post is surely not there. It waits out an outage. */
async function lookFor(needs: Needs, parcel: Parcel, sinceMs: number): Promise<MessageId | undefined> {
  const { poster, background } = needs;
  const { clock, signal } = background;
  const giveUpAtMs = clock.now() + MAX_AGE_MS;
  const shouldRetry = (error: unknown): boolean =>
    error instanceof ChatError && error.kind !== "rejected" && clock.now() < giveUpAtMs;

  await background.sleep(SETTLE_MS);
  const found = await retry(() => poster.find(parcel, sinceMs), { clock, signal, shouldRetry }).catch(
    (error) => {
      if (error instanceof ChatError) return "unknown" as const;
      throw error;
    },
  );
  if (found !== "unknown") return found === "absent" ? undefined : found.id;
  throw new Undeliverable("unknown", "it may or may not have arrived, and that could not be checked");
}
