import { ChatError } from "../../chat/errors.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { within } from "../../support/within.ts";
import { Audiences } from "./audiences.ts";
import type { Guild } from "./guild.ts";
import { guessMemberRole } from "./member-role.ts";
import type { Session } from "./session.ts";

const WAIT_MS = 20 * SECOND_MS;

/** Tracks whether Hilo's copy of a guild is complete and up to date. Rosters are read only while it is. */
export class Sync {
  readonly #guild: Guild;
  readonly #session: Session;
  readonly #configuredRole: string | undefined;
  /** Resolves when the guild next becomes current, or is closed. */
  #nextCurrent = Promise.withResolvers<void>();
  #memberRole: string;
  #isRoleSettled = false;
  #choosing: Promise<boolean> | undefined;
  #isCurrent = false;
  #isClosed = false;
  audiences: Audiences;

  constructor(guild: Guild, session: Session, configuredRole: string | undefined) {
    this.#guild = guild;
    this.#session = session;
    this.#configuredRole = configuredRole;
    this.#memberRole = guild.id;
    this.audiences = new Audiences(guild, guild.id);
  }

  get isCurrent(): boolean {
    return this.#isCurrent;
  }

  set isCurrent(isCurrent: boolean) {
    this.#isCurrent = isCurrent;
    if (!isCurrent) return;
    this.#nextCurrent.resolve();
    this.#nextCurrent = Promise.withResolvers();
  }

  /** Calls `reader` once the copy is up to date. Fails if that takes too long. */
  async read<T>(reader: (audiences: Audiences) => T): Promise<T> {
    if (!this.#isCurrent && !this.#isClosed)
      await within(this.#session.clock, WAIT_MS, this.#nextCurrent.promise);
    if (this.#isCurrent) return reader(this.audiences);
    throw new ChatError("doubtful", "not_in_sync", "Hilo is still waiting for Discord's list of members.");
  }

  close(): void {
    this.#isClosed = true;
    this.#isCurrent = false;
    this.#nextCurrent.resolve();
  }

  /** For a change to the roles, the owner or the whole list of members. */
  renewAudiences(): void {
    this.audiences = new Audiences(this.#guild, this.#memberRole);
  }

  /**
   * Settles who the full members are, and says whether that changed. What Hilo stored for the workspace is
   * shown to all of them, so the role may narrow from @everyone, but only the configuration can widen it.
   */
  chooseMemberRole(): Promise<boolean> {
    this.#choosing ??= this.#choose().finally(() => (this.#choosing = undefined));
    return this.#choosing;
  }

  async #choose(): Promise<boolean> {
    if (this.#isRoleSettled) return false;
    const { host, logger } = this.#session;
    const guild = this.#guild.id;
    const key = `discord:member-role:${guild}`;
    const remembered = host.recall(key);
    const chosen = this.#configuredRole ?? remembered;
    const { role, isSettled } =
      chosen === undefined ? guessMemberRole(this.#guild) : { role: chosen, isSettled: true };
    if (!isSettled) return false;

    if (role !== remembered) {
      await host.remember(key, role);
      logger.info(
        { guild, role, before: remembered },
        "The holders of this Discord role are the full members",
      );
    }
    if (!this.#guild.roles.has(role)) {
      logger.warn({ guild, role }, "The member role does not exist. Set discord.member_roles");
    }
    const hasChanged = role !== this.#memberRole;
    this.#memberRole = role;
    this.#isRoleSettled = true;
    return hasChanged;
  }
}
