import type { Poster } from "../chat/port.ts";
import type { Place } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import type { PersonId } from "../ifc/readers.ts";
import { placeOf } from "../store/entry.ts";
import { LINK_PATH } from "../store/sign-ins.ts";
import type { Transaction } from "../store/store.ts";
import type { Logger } from "../support/logger.ts";
import type { Outbox } from "./outbox.ts";
import { NO_MENTIONS } from "./parts.ts";

interface Needs {
  readonly poster: Pick<Poster, "render" | "whisper">;
  readonly outbox: Outbox;
  readonly directory: Directory;
  readonly logger: Logger;
}

/** Sends a reply. It resolves to what is left to do in the transaction that marks the command as answered. */
export type ReplyInPrivate = (
  person: PersonId,
  place: Place,
  text: string,
) => Promise<(tx: Transaction) => void>;

/**
 * The door for the reply to a typed command. Such a reply holds what its asker may read, so it can go only to
 * that person: as a message that only they see, or else by DM.
 */
export function privateReplies({ poster, outbox, directory, logger }: Needs): ReplyInPrivate {
  async function whisper(person: PersonId, place: Place, text: string): Promise<boolean> {
    try {
      for (const part of poster.render(text, NO_MENTIONS)) await poster.whisper(person, placeOf(place), part);
      return true;
    } catch {
      return false;
    }
  }

  return async (person, place, text) => {
    await directory.resolve([place.conversation]);
    const isDm = directory.conversations.isDm(place.conversation);
    // A DM is answered through the outbox, which outlasts a crash. But an unused sign-in link must not be stored.
    if ((!isDm || text.includes(LINK_PATH)) && (await whisper(person, place, text))) return () => {};

    const dm = isDm
      ? placeOf(place)
      : await directory.conversations
          .dmWith(person)
          .catch((error) => logger.warn({ err: error }, "a command's reply could not be delivered"));
    return (tx) => {
      if (dm) outbox.post(tx, { kind: "post", role: "aside", place: dm, text }, [dm.conversation]);
    };
  };
}
