import type { ToolResult } from "../agent/result.ts";
import type { Run } from "../agent/run.ts";
import { outletOf } from "../agent/run-state.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { flows } from "../ifc/flow.ts";
import type { PersonId } from "../ifc/readers.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { RequestError } from "../support/errors.ts";
import { awaitedIn, awaitingRequester, promptsOf, type ReleaseRequest, releasesIn } from "./release-rows.ts";
import type { ReleaseWork } from "./release-work.ts";

// Whoever asked a turn for something can take it back until it is approved. A Worker's releases go with its Task.

const MAX_NAMED = 10;
const HOW_TO_CANCEL = "If it is no longer wanted, call `request_release` with `cancel`.";
const TAKEN_BACK = "Taken back: its prompt says so, and can no longer be approved.";
const NONE_KNOWN =
  "None is known to be taken back. Do not say that it is: tell them to press Deny if its prompt still has its buttons.";

/** For a turn's opening. People answer in words under a prompt, also one for a request that they made elsewhere. */
export function notesOnAwaited(store: Queryable, { here, place, authority }: Run): string[] {
  const isDm = here.directory.conversations.isDm(place.conversation);
  const prompted = isDm ? awaitingRequester(store, authority.people[0]) : [];
  if (prompted.length === 0)
    return awaitedIn(store, place).length > 0
      ? [`A release that you asked for here awaits its answer. ${HOW_TO_CANCEL}`]
      : [];
  const isFromHere = ({ origin }: ReleaseRequest): boolean =>
    origin.kind === "turn" && outletOf(origin)?.conversation === place.conversation;
  // A title is written by code, and its prompt has told this DM more than that.
  const named = prompted.slice(-MAX_NAMED);
  const titles = named.map(
    (each) => `${here.withNames(each.title)}${isFromHere(each) ? "" : " (only their Deny ends this one)"}`,
  );
  const waiting = `Not done yet, and waiting in this DM for their Approve button, since a typed yes cannot approve: ${titles.join("; ")}.`;
  return [named.some(isFromHere) ? `${waiting} ${HOW_TO_CANCEL}` : waiting];
}

/** What a person's `stop` takes back. In their DM, that includes all whose prompts stand there. */
export function meantByStop(store: Queryable, where: Place, person: PersonId): ReleaseRequest[] {
  const asked = askedFrom(store, where, [person]);
  const isPromptedHere = ({ id, code, origin }: ReleaseRequest): boolean =>
    origin.kind === "turn" &&
    !asked.some((each) => each.id === id) &&
    promptsOf(store, code).some(({ place }) => place.conversation === where.conversation);
  // A thread that has a request of its own is about that one.
  if (where.thread !== UNTHREADED && asked.length > 0) return asked;
  return [...asked, ...awaitingRequester(store, person).filter(isPromptedHere)];
}

/** What these people's turns await an answer to in a thread, or outside one anywhere in its conversation. */
function askedFrom(store: Queryable, where: Place, people: readonly PersonId[]): ReleaseRequest[] {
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
