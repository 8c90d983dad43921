import { z } from "zod";
import type { Host, Platform } from "../../chat/port.ts";
import type { Clock } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { Api } from "./api.ts";
import { applicationCommand } from "./commands.ts";
import { Dispatcher } from "./dispatcher.ts";
import { DmBook } from "./dm-book.ts";
import { BAD_TOKEN } from "./faults.ts";
import { Gateway } from "./gateway.ts";
import { Identified } from "./payloads.ts";
import { Receipts } from "./receipts.ts";
import type { Session } from "./session.ts";
import { discordInviteLink } from "./invite.ts";

export interface DiscordOptions {
  readonly token: string;
  readonly apiUrl?: string | undefined;
  /** For each guild's id, the id of the role that its full members hold. */
  readonly memberRoles?: Readonly<Record<string, string>> | undefined;
  readonly clock: Clock;
  readonly logger: Logger;
}

const Ready = z.object({ user: Identified, application: Identified.optional(), guilds: z.array(Identified) });

/** Events that change who reads what. `GUILD_CREATE` is left out: a new session would only send it again. */
const CHANGES_READERS = /^(?:GUILD_(?:UPDATE|ROLE_|MEMBER_)|CHANNEL_|THREAD_)/;

export function createDiscord(options: DiscordOptions): Platform {
  let connection: Connection | undefined;
  return {
    name: "discord",
    async start(host) {
      connection = new Connection(options, host);
      await connection.start();
    },
    async stop() {
      await connection?.stop();
    },
  };
}

class Connection {
  readonly #options: DiscordOptions;
  readonly #host: Host;
  readonly #api: Api;
  readonly #gateway: Gateway;
  readonly #firstReady = Promise.withResolvers<Dispatcher>();
  #dispatcher: Dispatcher | undefined;
  #isRunning = false;

  constructor(options: DiscordOptions, host: Host) {
    const { token, apiUrl, logger } = options;
    this.#options = options;
    this.#host = host;
    this.#api = new Api(token, apiUrl, () => this.#fail(new SetupError(BAD_TOKEN)));
    this.#gateway = new Gateway(
      {
        dispatch: (name, data) => this.#dispatch(name, data),
        interrupted: () => this.#dispatcher?.interrupt(),
        failed: (error) => this.#fail(error),
      },
      logger,
    );
  }

  async start(): Promise<void> {
    try {
      await this.#gateway.connect(this.#api, this.#options.token);
    } catch (error) {
      await this.stop();
      throw error;
    }
    this.#isRunning = true;
    const dispatcher = await this.#firstReady.promise;
    await dispatcher.opened();
  }

  async stop(): Promise<void> {
    this.#isRunning = false;
    await Promise.all([this.#gateway.close(), this.#dispatcher?.close()]);
    this.#api.close();
  }

  #fail(error: SetupError): void {
    if (!this.#isRunning) return;
    this.#dispatcher?.interrupt();
    void this.stop();
    this.#host.fail(error);
  }

  #dispatch(name: string, data: unknown): void {
    try {
      if (name === "READY") this.#begin(Ready.parse(data));
      else this.#dispatcher?.dispatch(name, data);
    } catch (err) {
      this.#options.logger.error({ err, event: name }, "Could not read a Discord event");
      // The rosters may now be wrong, and only a new session describes a guild again.
      if (!CHANGES_READERS.test(name)) return;
      this.#dispatcher?.interrupt();
      this.#gateway.startNewSession();
    }
  }

  #begin({ user, application = user, guilds }: z.infer<typeof Ready>): void {
    const { logger, memberRoles = {} } = this.#options;
    if (this.#dispatcher === undefined) {
      this.#dispatcher = new Dispatcher(this.#sessionOf(user.id, application.id), memberRoles);
      this.#firstReady.resolve(this.#dispatcher);
      const body = [applicationCommand(this.#host.commands)];
      this.#api.send("put", `/applications/${application.id}/commands`, { body }).catch((err: unknown) => {
        logger.warn({ err }, "Could not register /hilo with Discord. Messages and buttons still work");
      });
    }
    if (guilds.length === 0)
      logger.warn(`Hilo is in no Discord server. Invite it: ${discordInviteLink(application.id)}`);
    this.#dispatcher.begin(guilds.map(({ id }) => id));
  }

  #sessionOf(self: string, application: string): Session {
    const { apiUrl, clock, logger } = this.#options;
    const isOnlyIn = (person: string, only: string): boolean => {
      const guilds = Array.from(this.#dispatcher?.servedGuilds.values() ?? [], ({ guild }) => guild);
      return guilds.every((guild) => guild.id === only || guild.members.get(person) === undefined);
    };
    const [host, api, gateway] = [this.#host, this.#api, this.#gateway];
    const dms = new DmBook(host);
    const receipts = new Receipts(host, logger);
    return { self, application, api, apiUrl, gateway, host, dms, receipts, clock, logger, isOnlyIn };
  }
}
