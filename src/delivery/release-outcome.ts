import { outletOf } from "../agent/run-state.ts";
import type { Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { personName } from "../directory/names.ts";
import { flows } from "../ifc/flow.ts";
import { labelAtDestination } from "../ifc/gate.ts";
import { type Label, OPEN, union } from "../ifc/label.ts";
import { unseal } from "../ifc/sealed.ts";
import type { ReleaseState } from "../store/schema/delivery.ts";
import type { Transaction } from "../store/store.ts";
import { inline, listed } from "../support/inline.ts";
import type { Outbox } from "./outbox.ts";
import { cardMessage } from "./outbox-rows.ts";
import { answerButtons, howToAnswer, promptCard } from "./release-prompt.ts";
import type { ReleaseRequest, StoredPrompt } from "./release-rows.ts";
import * as rows from "./release-rows.ts";

// A prompt makes one message where it stands, and one in its thread if that is elsewhere. All are edited to say how
// it went.

export interface OutcomeNeeds {
  readonly directory: Directory;
  readonly outbox: Outbox;
}

/** Why nothing was done. It is fixed text, so it can be told to the approver, the thread and a Worker alike. */
const REASONS: Partial<Record<ReleaseState, string>> = {
  denied: "it was denied",
  expired: "it expired without an answer",
  lapsed: "it lapsed: things have changed since I asked",
  undelivered: "I could not reach the approver by DM",
  cancelled: "it was withdrawn when its request or Task changed or ended",
  skipped: "a call before it failed",
};

/** How far the calls have got that a named approver has approved. */
const PROGRESS: Partial<Record<ReleaseState, (calls: string) => string>> = {
  due: (calls) => `I will make ${calls} next.`,
  performing: (calls) => `I am making ${calls}.`,
  approved: (calls) => `I made ${calls}, with success.`,
  failed: (calls) => `I tried ${calls}, and got an error or no answer.`,
};

type Outcome = Pick<ReleaseRequest, "state" | "isNamed" | "approver">;

/** What has become of the releases of one code. Those that still await an answer are left out. */
export function outcomeOf(directory: Directory, releases: readonly Outcome[]): string {
  const [first] = releases;
  if (first?.isNamed && first.approver)
    return outcomeByName(inline(personName(directory, first.approver)), releases);
  const answered = numbered(releases).filter(({ state }) => state !== "pending" && state !== "unreachable");
  const sentences = Array.from(
    Map.groupBy(answered, ({ state }) => REASONS[state]),
    ([reason, some]) => {
      if (some.length === releases.length)
        return reason ? `Nothing was done, because ${reason}.` : "It was approved, and I went ahead.";
      const which = numbersOf(some);
      return reason ? `I did not do ${which}, because ${reason}.` : `I went ahead with ${which}.`;
    },
  );
  return sentences.join(" ");
}

/** As `outcomeOf`, with the ids of what was made. They are not fixed text, and so are not told to the thread. */
export function outcomeWithIds(directory: Directory, releases: readonly ReleaseRequest[]): string {
  const ids = releases.flatMap(({ made }, index) => {
    if (made === undefined) return [];
    return releases.length === 1 ? `Its id is ${made}.` : `Number ${index + 1} has the id ${made}.`;
  });
  return [outcomeOf(directory, releases), ...ids].join(" ");
}

/** People other than its approver follow such a prompt, so it says who answered and how each call went. */
function outcomeByName(name: string, releases: readonly Outcome[]): string {
  if (releases.every(({ state }) => state === "denied")) return `${name} denied it, so nothing was done.`;
  const sentences = Array.from(
    Map.groupBy(numbered(releases), ({ state }) => state),
    ([state, some]) => {
      const calls = releases.length === 1 ? "the call" : numbersOf(some);
      return PROGRESS[state]?.(calls) ?? `I did not make ${calls}, because ${REASONS[state]}.`;
    },
  );
  return [`${name} approved it.`, ...sentences].join(" ");
}

function numbered(releases: readonly Outcome[]): { state: ReleaseState; number: number }[] {
  return releases.map(({ state }, index) => ({ state, number: index + 1 }));
}

function numbersOf(some: readonly { number: number }[]): string {
  return `number ${listed(some.map(({ number }) => String(number)))}`;
}

/** For later turns in `place`. It says what was asked for if all who read there may know that, as a post would. */
export function noteOn(
  directory: Directory,
  releases: readonly ReleaseRequest[],
  place: Place,
): { text: string; label: Label } {
  const label = releases.map((release) => release.label).reduce(union);
  const destination = [place.conversation];
  if (!flows(label, destination, directory))
    return { text: `I asked for an approval. ${outcomeOf(directory, releases)}`, label: OPEN };
  const titles = releases.map(({ title }, index) =>
    releases.length > 1 ? `(${index + 1}) ${title}` : title,
  );
  return {
    text: `I asked for an approval to ${titles.join(", ")}. ${outcomeWithIds(directory, releases)}`,
    label: labelAtDestination({ label, destination }, directory),
  };
}

/** Call this after any of a code's releases has changed its state. */
export function showOutcome(needs: OutcomeNeeds, tx: Transaction, code: string): void {
  const releases = rows.releasesByCode(tx, code);
  const [next] = releases.filter(({ state }) => rows.OPEN_STATES.includes(state));
  // What is due has its own outcome in a moment, which saves an edit.
  if (next?.state === "due") return;
  const prompts = rows.promptsOf(tx, code).map(unseal);
  const outcome = outcomeWithIds(needs.directory, releases);
  if (outcome !== prompts[0]?.outcome) {
    for (const prompt of prompts) {
      editPrompt(needs, tx, code, { ...prompt, outcome });
      rows.savePrompt(tx, code, { ...prompt, outcome });
    }
    tellThread(needs, tx, releases);
  }
  if (!next) rows.removePrompts(tx, code);
}

/** Withdraws what a Worker has asked for, unless it is under way: its Task has changed or ended. */
export function withdrawReleases(needs: OutcomeNeeds, tx: Transaction, run: string): void {
  const withdrawn = rows.openReleasesOf(tx, run).filter(({ state }) => state !== "performing");
  for (const release of withdrawn) {
    rows.auditRelease(tx, release, "cancelled");
    if (release.state === "gathering") rows.removeRelease(tx, release);
    else rows.setReleaseState(tx, release, "cancelled");
  }
  const shown = withdrawn.filter(({ state }) => state !== "gathering");
  for (const code of new Set(shown.map(({ code }) => code))) showOutcome(needs, tx, code);
}

/** Says whom the thread waits for, and later how it went. Where the prompt itself stands, it says enough. */
export function tellThread(
  { directory, outbox }: OutcomeNeeds,
  tx: Transaction,
  releases: readonly ReleaseRequest[],
): void {
  const [first] = releases;
  const place = first && outletOf(first.origin);
  if (!first || !place) return;
  const promptsOf = ({ code }: ReleaseRequest): rows.Addressee[] => rows.promptsOf(tx, code);
  const standsHere = (release: ReleaseRequest): boolean =>
    promptsOf(release).some((prompt) => prompt.place.conversation === place.conversation);
  if (standsHere(first)) return;

  const { card } = first;
  const whom = (release: ReleaseRequest): string => {
    const people = release.approver ? [release.approver] : promptsOf(release).flatMap((each) => each.people);
    return people.map((person) => inline(personName(directory, person))).join(" or ");
  };
  const awaited = rows.releasesIn(tx, "pending").filter((each) => each.card === card && !standsHere(each));
  const what = releases.length === 1 ? "this" : `${releases.length} things`;
  const text =
    awaited.length > 0
      ? `I am waiting for ${listed(awaited.map(whom))} to approve this. I have asked by DM.`
      : `I asked ${whom(first)} to approve ${what}. ${outcomeOf(directory, releases)}`;
  outbox.post(tx, { kind: "post", role: "aside", place, card, text }, OPEN);
}

function editPrompt(
  { outbox }: OutcomeNeeds,
  tx: Transaction,
  code: string,
  { place, text, label, outcome }: StoredPrompt,
): void {
  const releases = rows.releasesByCode(tx, code);
  const card = promptCard(code, place.conversation);
  const post = { kind: "post", role: "aside", place, card } as const;
  const isPosted = cardMessage(tx, card) !== undefined;
  if (!isPosted && releases.every(({ state }) => state === "undelivered" || state === "cancelled")) {
    outbox.post(tx, { ...post, text: `I no longer need your approval. ${outcome}` }, OPEN);
    return;
  }
  const pending = releases.find(({ state }) => state === "pending");
  const rest = pending ? ` The rest still waits. ${howToAnswer(code, pending.expiresAtMs - tx.nowMs)}` : "";
  const asking = pending && { buttons: answerButtons(code), releaseCode: code };
  // Once it is posted, its text is that place's. Until then, this post may be the first to show it.
  outbox.post(
    tx,
    { ...post, ...asking, text: `${text}\n\n**${outcome}**${rest}` },
    isPosted ? [place.conversation] : label,
  );
}
