import type { Poster } from "../chat/port.ts";
import { handleOf } from "../directory/names.ts";
import { union } from "../ifc/label.ts";
import { unseal } from "../ifc/sealed.ts";
import type { Transaction } from "../store/store.ts";
import { RequestError } from "../support/errors.ts";
import { NO_MENTIONS } from "./parts.ts";
import { type DescriptionNeeds, describeReleases, filesOf } from "./release-description.ts";
import { type OutcomeNeeds, tellThread } from "./release-outcome.ts";
import { answerButtons, howToAnswer, promptCard, promptText, question } from "./release-prompt.ts";
import * as rows from "./release-rows.ts";

/** The longest last line that an edit can give a prompt, which must then still be one message. */
const ROOM_FOR_OUTCOME = "x".repeat(450);

export interface SendingNeeds extends DescriptionNeeds, OutcomeNeeds {
  readonly poster: Pick<Poster, "render">;
}

/** Sends the prompt for what has gathered under a code. If it cannot, a `RequestError` undoes the transaction. */
export function sendPrompt(
  needs: SendingNeeds,
  tx: Transaction,
  code: string,
  addressees: readonly rows.Addressee[],
): void {
  const { directory, outbox, poster } = needs;
  const gathered = rows.releasesByCode(tx, code).filter(({ state }) => state === "gathering");
  const [first, ...others] = gathered.flatMap(({ asked, ...release }) =>
    asked ? { ...release, ...unseal(asked) } : [],
  );
  if (!first) return;
  const description = describeReleases(needs, [first, ...others]);
  const label = others.map(({ proposal }) => proposal.label).reduce(union, first.proposal.label);
  const whole = promptText(description);
  const files = filesOf(description);
  // Cancelling a Task drops its posts, which must not take away a prompt that other Tasks share.
  const origin = others.every((other) => other.origin.run === first.origin.run) ? first.origin : undefined;

  // The buttons come last, on a message that can be edited. So files, and a long prompt's text, go before it.
  const isShort = poster.render(`${whole}\n\n${ROOM_FOR_OUTCOME}`, NO_MENTIONS).length === 1;
  const text = isShort ? whole : `${question(description)} It is set out above.`;
  const before = isShort && files.length === 0 ? [] : [{ text: isShort ? "" : whole, files }];

  for (const { place, people } of addressees) {
    const post = { kind: "post", role: "aside", place, releaseCode: code } as const;
    const mentioned = first.isNamed ? people : undefined;
    const handles = mentioned?.map((person) => handleOf(directory, person));
    const last = {
      ...post,
      card: promptCard(code, place.conversation),
      text: `${text}\n\n${howToAnswer(code, first.expiresAtMs - tx.nowMs, handles)}`,
      mentioned,
      buttons: answerButtons(code),
    };
    for (const each of [...before.map((content) => ({ ...post, ...content })), last]) {
      if (!outbox.post(tx, each, label, origin))
        throw new RequestError(
          "The approver could not be reached. Try once more, and then tell the requester.",
        );
    }
    rows.savePrompt(tx, code, { place, people, text, label, outcome: "" });
  }
  rows.moveReleases(tx, code, "gathering", "pending");
  tellThread(needs, tx, gathered);
}
