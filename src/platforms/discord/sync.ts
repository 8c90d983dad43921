import { ChatError } from "../../chat/errors.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { Audiences } from "./audiences.ts";
import type { Guild } from "./guild.ts";
import { proposeMemberRole } from "./member-role.ts";
import type { Session } from "./session.ts";

const WAIT_MS = 20 * SECOND_MS;

/** Says when the picture of a guild is whole and current. Only then can it be read for rosters. */
export class Sync {
  readonly #guild: Guild;
  readonly #session: Session;
  readonly #configuredRole: string | undefined;
  readonly #waiters = new Set<() => void>();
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
    if (isCurrent) for (const wake of this.#waiters) wake();
  }

  /** Calls `reader` at a moment when the picture is current. It waits for one, within a bound. */
  async read<T>(reader: (audiences: Audiences) => T): Promise<T> {
    if (!this.#isCurrent && !this.#isClosed) await this.#nextChange();
    if (this.#isCurrent) return reader(this.audiences);
    throw new ChatError("doubtful", "not_in_sync", "Hilo is still waiting for Discord's list of members.");
  }

  close(): void {
    this.#isClosed = true;
    this.#isCurrent = false;
    for (const wake of this.#waiters) wake();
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

  #nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        this.#waiters.delete(wake);
        resolve();
      };
      const cancel = this.#session.clock.after(WAIT_MS, wake);
      this.#waiters.add(wake);
    });
  }

  async #choose(): Promise<boolean> {
    if (this.#isRoleSettled) return false;
    const { host, logger } = this.#session;
    const guild = this.#guild.id;
    const key = `discord:member-role:${guild}`;
    const remembered = host.recall(key);
    const chosen = this.#configuredRole ?? remembered;
    const { role, isSettled } =
      chosen === undefined ? proposeMemberRole(this.#guild) : { role: chosen, isSettled: true };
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
