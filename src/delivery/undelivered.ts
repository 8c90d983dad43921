import type { Origin } from "../agent/feature.ts";
import type { Workspace } from "../agent/workspace.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { type Label, union } from "../ifc/label.ts";
import type { Undeliverable } from "./courier.ts";
import type { Post } from "./effects.ts";
import type { OutboxRow } from "./outbox-rows.ts";

/** The part of the outbox that a report needs. */
interface Poster {
  post(post: Post, label: Label): boolean;
  notice(place: Place, text: string): void;
  readonly onPromptLost: ((code: string) => void) | undefined;
}

const ADVICE: Record<Undeliverable["reason"], string> = {
  refused: "Answer again, from what you are shown now.",
  rejected: "Say so only if that helps, and do not send the same again.",
  unknown: "Do not send it again. If it matters, ask whether it arrived.",
  stale: "Ask whether it is still wanted before you do anything else.",
  broken: "Tell the requester, and do not send the same again.",
  cancelled: "",
};

/** In one transaction: gives up a row, records why, tries one DM, and tells the Router. */
export async function reportUndelivered(
  workspace: Workspace,
  outbox: Poster,
  row: OutboxRow,
  failure: Undeliverable,
  drop: () => void,
): Promise<void> {
  const { origin, proposal } = row;
  const { effect } = proposal;
  const reply = effect.kind === "post" && effect.role === "reply" ? effect : undefined;
  const deservesDm = reply && origin && !origin.isSecondTry && failure.reason === "rejected";
  const dm = deservesDm ? await dmFor(workspace, origin, effect.place, proposal.label) : undefined;
  workspace.logger.warn({ reason: failure.reason, conversation: effect.place.conversation }, failure.message);

  await workspace.store.commit(() => {
    drop();
    const text = `I could not post this where it belongs, so here it is:\n\n${reply?.text}`;
    const wentByDm = reply && dm && outbox.post({ ...reply, place: dm, text }, proposal.label);
    const happened = `A message was not delivered: ${failure.message.replace(/\.$/, "")}.`;
    const detail = wentByDm ? `${happened} It went to the requester by DM instead.` : happened;

    const place = origin?.place ?? effect.place;
    const label = union(proposal.label, [place.conversation]);
    workspace.audit.record({ event: "undelivered", detail, label, place, run: origin?.run });

    const isOwed = origin && effect.kind === "post" && !effect.card;
    if (!isOwed) return;
    if (effect.releaseCode) outbox.onPromptLost?.(effect.releaseCode);
    else if (origin.isSecondTry) outbox.notice(place, "I could not deliver my answer. Please ask again.");
    else tellRouter(workspace, origin, `${detail} ${ADVICE[failure.reason]}`);
  });
}

async function dmFor(
  { directory }: Workspace,
  origin: Origin,
  failed: Place,
  label: Label,
): Promise<Place | undefined> {
  const [requester] = origin.requesters;
  const conversation = requester && (await directory.conversations.dmWith(requester).catch(() => undefined));
  if (!conversation || conversation === failed.conversation) return undefined;
  await directory.resolve(label);
  return { conversation, thread: UNTHREADED };
}

function tellRouter(
  { log, mailbox, chat, clock }: Workspace,
  { place, requesters }: Origin,
  text: string,
): void {
  const [requester] = requesters;
  if (!requester) return;
  const label = [place.conversation];
  const entry = log.append({ ...place, kind: "note", author: chat.self, text, label, atMs: clock.now() });
  mailbox.append({ entry, kind: "undelivered", requester });
}
