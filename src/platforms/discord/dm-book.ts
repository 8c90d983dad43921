import { z } from "zod";
import type { Host } from "../../chat/port.ts";
import type { MessageId } from "../../chat/types.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { compareIds } from "./payloads.ts";

const KEPT = 20;

const Dm = z.object({
  channel: z.string(),
  /** Oldest first. A message belongs to the last guild that was chosen before it was written. */
  choices: z.array(z.object({ guild: z.string(), from: z.string() })).default([]),
  /** The first message that waits for the person to choose a guild. */
  waitingFrom: z.string().optional(),
  /** When the latest message came that Hilo knows it has missed. */
  missedAtMs: z.number().optional(),
  /** The commands on the buttons that were last shown here, and the guild that each is for. */
  offers: z.array(z.object({ command: z.string(), guild: z.string() })).default([]),
});
type Dm = z.infer<typeof Dm>;

/** Records Hilo's DMs and the guild that each is for. Discord neither lists a bot's DMs nor ties them to a guild. */
export class DmBook {
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  of(person: PersonId): Dm | undefined {
    const stored = this.#host.recall(`discord:dm:${person}`);
    return stored === undefined ? undefined : Dm.parse(JSON.parse(stored));
  }

  personIn(channel: string): PersonId | undefined {
    return this.#host.recall(`discord:dm-of:${channel}`);
  }

  async open(person: PersonId, channel: string): Promise<void> {
    if (this.personIn(channel) !== person) await this.#remember(`discord:dm-of:${channel}`, person);
    const known = this.of(person);
    if (known?.channel !== channel) await this.#save(person, { choices: [], offers: [], ...known, channel });
  }

  /** It can be recalled at once, so a slow disk cannot keep it from the catching up that follows. */
  async missed(person: PersonId, channel: string, missedAtMs: number): Promise<void> {
    await Promise.all([
      this.#remember(`discord:dm-of:${channel}`, person),
      this.#save(person, { choices: [], offers: [], ...this.of(person), channel, missedAtMs }),
    ]);
  }

  async wait(person: PersonId, message: MessageId): Promise<void> {
    await this.#update(person, ({ waitingFrom }) => ({ waitingFrom: waitingFrom ?? message }));
  }

  async choose(person: PersonId, guild: string, from: MessageId): Promise<void> {
    await this.#update(person, ({ choices }) => ({
      choices: [...choices, { guild, from }].slice(-KEPT),
      waitingFrom: undefined,
    }));
  }

  async offer(person: PersonId, buttons: Dm["offers"]): Promise<void> {
    const added = buttons.map(({ command, guild }) => ({ command, guild }));
    await this.#update(person, ({ offers }) => ({ offers: [...offers, ...added].slice(-KEPT) }));
  }

  async #update(person: PersonId, change: (dm: Dm) => Partial<Dm>): Promise<void> {
    const dm = this.of(person);
    if (dm !== undefined) await this.#save(person, { ...dm, ...change(dm) });
  }

  #save(person: PersonId, dm: Dm): Promise<void> {
    return this.#remember(`discord:dm:${person}`, JSON.stringify(dm));
  }

  /** The host keeps what it cannot store yet. DMs must go on meanwhile: they are how people learn of a full disk. */
  async #remember(key: string, value: string): Promise<void> {
    await this.#host.remember(key, value).catch(() => {});
  }
}

/** The guild that a message of this DM belongs to. Nothing written for one guild is shown to another. */
export function guildOf(dm: Dm | undefined, message: MessageId): string | undefined {
  if (dm?.waitingFrom !== undefined && compareIds(dm.waitingFrom, message) <= 0) return undefined;
  return dm?.choices.findLast(({ from }) => compareIds(from, message) <= 0)?.guild;
}
