import assert from "node:assert";
import { z } from "zod";
import type { ToolResult } from "../agent/result.ts";
import type { Run } from "../agent/run.ts";
import { type Origin, outletOf, type Refused } from "../agent/run-state.ts";
import { defineTool, type Tool } from "../agent/tool.ts";
import { UNTHREADED } from "../chat/types.ts";
import type { Proposal } from "../ifc/gate.ts";
import type { PersonId } from "../ifc/readers.ts";
import { witness } from "../ifc/release.ts";
import { unseal } from "../ifc/sealed.ts";
import { entryOfMessage } from "../store/entries.ts";
import { placeKey } from "../store/entry.ts";
import type { Queryable, Store } from "../store/store.ts";
import { RequestError } from "../support/errors.ts";
import { shortened } from "../support/inline.ts";
import { randomCode } from "../support/random.ts";
import { chooseApprover } from "./approver.ts";
import { auditLabel } from "./gate-checks.ts";
import { addresseesOf } from "./named-approvers.ts";
import { canBeReleased } from "./refusal.ts";
import { fitOnePrompt, isWanted } from "./refused.ts";
import { learnNames } from "./release-readers.ts";
import * as rows from "./release-rows.ts";
import { type SendingNeeds, sendPrompt } from "./release-sending.ts";
import { takeBackFor } from "./release-take-back.ts";
import type { ReleaseWork } from "./release-work.ts";

const MAX_WHY_CHARS = 300;

export interface AskingNeeds extends SendingNeeds {
  readonly store: Store;
  readonly lifetimeMs: number;
  /** Whether another Task of the same request is being worked on, and so may ask in a moment. */
  hasSiblingAtWork(store: Queryable, run: string): boolean;
}

/** What one prompt asks about, and whom. */
interface Question {
  readonly calls: readonly Refused[];
  /** Undefined where an owner has named several. */
  readonly approver: PersonId | undefined;
  readonly addressees: readonly rows.Addressee[];
}

const schema = z.object({
  why: z.string().optional(),
  only: z.array(z.number()).optional().describe("Numbers from a refusal"),
  cancel: z.boolean().optional(),
});

/** `onAsked` is told each code once it is stored. Its prompt may still be gathering. */
export function requestTool(needs: AskingNeeds, work: ReleaseWork, onAsked: (code: string) => void): Tool {
  return defineTool({
    name: "request_release",
    description: "Ask a person to approve the refused calls, as they were, or cancel that.",
    schema,
    run: (args, run) => (args.cancel ? takeBackFor(run, work) : ask(needs, run, args, work, onAsked)),
  });
}

async function ask(
  needs: AskingNeeds,
  run: Run,
  args: z.infer<typeof schema>,
  work: ReleaseWork,
  onAsked: (code: string) => void,
): Promise<ToolResult> {
  const { store, directory } = needs;
  const wanted = await releasable(needs, run, args.only);
  await Promise.all(wanted.map(({ proposal }) => learnNames(directory, proposal.destination)));
  const byApprovers = Map.groupBy(wanted, ({ proposal }) =>
    JSON.stringify(proposal.approvers ?? chooseApprover(store, directory, proposal)),
  );
  const questions: Question[] = [];
  for (const calls of byApprovers.values()) questions.push(await questionAbout(needs, run, calls));
  const context = {
    why: args.why && shortened(args.why.trim(), MAX_WHY_CHARS),
    link: requestLink(needs, run),
  };

  return run.commit((tx) => {
    const { origin } = run;
    const card =
      rows.cardPrefix(run.inheritance.cause?.id ?? run.id) + placeKey(outletOf(origin) ?? run.place);
    for (const { approver, addressees, calls } of questions) {
      const proposals = calls.map(({ proposal }) => proposal);
      // Who may answer a named approver's prompt depends on its Task, so it is never shared with another.
      const isShared = approver !== undefined && mayShare(origin);
      const joined = isShared ? promptToJoin(tx, card, approver, proposals) : undefined;
      const { code = randomCode(tx.random), expiresAtMs = tx.nowMs + needs.lifetimeMs } = joined ?? {};
      const prompt = { code, isNamed: approver === undefined, approver, origin, card, expiresAtMs };
      for (const { proposal, call } of calls) {
        const { effect, destination } = proposal;
        const title = needs.executorFor(effect).title(effect, destination);
        const request = {
          ...prompt,
          state: "gathering",
          title,
          label: auditLabel(directory, proposal),
        } as const;
        const release = approver ? { approver, audience: witness(destination, directory) } : undefined;
        rows.insertRelease(tx, request, { ...context, call, proposal: { ...proposal, release } });
        rows.auditRelease(tx, request, "asked for");
      }
      if (!isShared || !needs.hasSiblingAtWork(tx, run.id)) sendPrompt(needs, tx, code, addressees);
      if (!joined) tx.afterCommit(() => onAsked(code));
    }
    work.refreshCards(tx, origin);
    run.state.refused = undefined;
    return { text: "The approver has been asked.", end: { kind: "waiting", for: "release" } };
  });
}

/** The same people can approve each of `calls`. */
async function questionAbout(
  { store, directory }: AskingNeeds,
  run: Run,
  calls: Refused[],
): Promise<Question> {
  const proposal = calls[0]?.proposal;
  assert(proposal, "A question is about at least one call.");
  if (proposal.approvers)
    return { calls, approver: undefined, addressees: await addresseesOf(directory, proposal, run.origin) };
  const approver = chooseApprover(store, directory, proposal);
  const place = await directory.conversations.dmWith(approver);
  return { calls, approver, addressees: [{ place, people: [approver] }] };
}

/** The choice to ask is made with all that the run has seen by now, which may be more than at the refusals. */
async function releasable(
  { directory }: AskingNeeds,
  run: Run,
  only?: readonly number[],
): Promise<Refused[]> {
  const { refused = [] } = run.state;
  if (refused.length === 0)
    throw new RequestError("Nothing has been refused. Make the call first; it may need no release.");
  const numbers = refused.map(({ number }) => number);
  if (only?.some((number) => !numbers.includes(number)))
    throw new RequestError(`"only" takes the numbers of refused calls: ${numbers.join(", ")}.`);

  const wanted = refused
    .filter((each) => (only?.length ? only.includes(each.number) : isWanted(each)))
    .map((each) => ({ ...each, proposal: { ...each.proposal, label: run.label } }));
  await directory.resolve([...run.label, ...wanted.flatMap(({ proposal }) => proposal.destination)]);
  const liftable = wanted.filter(({ proposal, refusal }) => canBeReleased(directory, proposal, refusal));
  if (liftable.length === 0) throw new RequestError("No release can lift that refusal. Tell the requester.");
  return liftable;
}

/** What a diverted Worker does, and when, must not show in a prompt that others have a part in. */
function mayShare({ kind, diversion }: Origin): boolean {
  return kind === "worker" && !diversion;
}

/** One that has not been sent yet, so that a code never comes to cover more than its approver was shown. */
function promptToJoin(
  store: Queryable,
  card: string,
  approver: PersonId,
  proposals: readonly Proposal[],
): rows.ReleaseRequest | undefined {
  const alike = rows
    .releasesIn(store, "gathering")
    .filter((each) => each.card === card && each.approver === approver);
  const hasRoom = (releases: readonly rows.ReleaseRequest[]): boolean =>
    fitOnePrompt([...releases.flatMap(({ asked }) => (asked ? unseal(asked).proposal : [])), ...proposals]);
  return Map.groupBy(alike, ({ code }) => code)
    .values()
    .find(hasRoom)?.[0];
}

/** The message that asked, or else the run's thread. Its label holds that conversation, so its approver reads it. */
function requestLink({ store, chat }: AskingNeeds, { place, inheritance }: Run): string | undefined {
  const [conversation, message = ""] = inheritance.cause?.id.split(" ") ?? [];
  const entry =
    conversation === place.conversation ? entryOfMessage(store, conversation, message) : undefined;
  if (entry) return chat.link(entry, message);
  return place.thread === UNTHREADED ? undefined : chat.link(place, place.thread);
}
