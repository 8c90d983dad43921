import type { ToolResult } from "../agent/result.ts";
import type { Run } from "../agent/run.ts";
import { outletOf } from "../agent/run-state.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { flows } from "../ifc/flow.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { RequestError } from "../support/errors.ts";
import { promptsOf, type ReleaseRequest, releasesIn } from "./release-rows.ts";
import type { ReleaseWork } from "./release-work.ts";

// Whoever asked a turn for something can take it back until it is approved. A Worker's releases go with its Task.

const TAKEN_BACK = "Taken back: its prompt says so, and can no longer be approved.";
const NONE_KNOWN =
  "None of theirs is known here. One that they were asked about in private is taken back if its prompt now says so: tell them to check, and else to press Deny.";

/** What these people's turns await an answer to in a thread, or outside one anywhere in its conversation. */
export function askedFrom(store: Queryable, where: Place, people: readonly PersonId[]): ReleaseRequest[] {
  const isMeant = (place: Place | undefined): boolean =>
    place?.conversation === where.conversation && [UNTHREADED, place.thread].includes(where.thread);
  return releasesIn(store, "pending").filter(
    ({ origin: { kind, authority, place, diversion } }) =>
      kind === "turn" &&
      authority.people.some((person) => people.includes(person)) &&
      (isMeant(place) || isMeant(diversion?.dm)),
  );
}

export function takeBack(tx: Transaction, work: ReleaseWork, releases: readonly ReleaseRequest[]): void {
  for (const some of Map.groupBy(releases, ({ code }) => code).values()) work.settle(tx, some, "cancelled");
}

/** For a turn whose requester has changed their mind. Its result never tells of a release that was asked for in private. */
export async function takeBackFor(run: Run, work: ReleaseWork): Promise<ToolResult> {
  const { directory } = run.here;
  if (run.state.kind !== "turn" || !run.authority.isAsked)
    throw new RequestError("Only a person's own message can take back what they asked for.");
  await directory.resolve(run.label);

  return run.commit((tx) => {
    if (run.inheritance.diversion)
      throw new RequestError("It cannot be taken back after a wider read. Tell them to write `stop`.");
    const inThread = askedFrom(tx, run.place, run.authority.people);
    // In a DM, people also answer under the prompt, which is another thread than that of their request.
    const isAboutWholeDm = inThread.length === 0 && directory.conversations.isDm(run.place.conversation);
    const meant = isAboutWholeDm
      ? askedFrom(tx, { ...run.place, thread: UNTHREADED }, run.authority.people)
      : inThread;
    // Whoever sees a release end learns of this turn's choice, so they must be able to read all that it has seen.
    const mayEnd = ({ code, origin }: ReleaseRequest): boolean =>
      [outletOf(origin), ...promptsOf(tx, code).map(({ place }) => place)].every(
        (place) => !place || flows(run.label, [place.conversation], directory),
      );
    const ended = meant.filter(mayEnd);
    takeBack(tx, work, ended);
    return { text: ended.some(({ origin }) => !origin.diversion) ? TAKEN_BACK : NONE_KNOWN };
  });
}
