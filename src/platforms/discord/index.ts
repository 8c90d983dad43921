import type { Host, Platform } from "../../chat/port.ts";
import type { Clock } from "../../support/clock.ts";
import { SetupError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { Api } from "./api.ts";
import { ASK_COMMAND } from "./ask.ts";
import { applicationCommand } from "./commands.ts";
import { Dispatcher } from "./dispatcher.ts";
import { noteSession, withEarlierSession } from "./earlier-session.ts";
import { Gateway } from "./gateway.ts";
import { Ready } from "./payloads.ts";
import { BAD_TOKEN, type DiscordSettings, discordInviteLink } from "./setup.ts";

export interface DiscordOptions extends DiscordSettings {
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Events that change who reads what. `GUILD_CREATE` is left out: a new session would only send it again. */
const CHANGES_READERS = /^(?:GUILD_(?:UPDATE|ROLE_|MEMBER_)|CHANNEL_|THREAD_)/;

export function createDiscord({ token, ...options }: DiscordOptions): Platform {
  const { apiUrl, clock, logger } = options;
  const api = Api.open({ token, apiUrl }, clock, () => fail(new SetupError(BAD_TOKEN)));
  const gateway = new Gateway(logger);
  const firstReady = Promise.withResolvers<Dispatcher>();
  let dispatcher: Dispatcher | undefined;
  /** Set while Hilo is connected. Until then, `start` itself reports a fault. */
  let runningHost: Host | undefined;

  async function start(host: Host): Promise<void> {
    const connect = (): Promise<void> =>
      gateway.connect(api, token, {
        dispatch: (name, data) => dispatch(host, name, data),
        interrupted: () => dispatcher?.interrupt(),
        failed: fail,
        reached: (session) => noteSession(host, session),
      });
    try {
      await withEarlierSession({ api, host, clock, logger }, token, connect);
    } catch (error) {
      await stop();
      throw error;
    }
    runningHost = host;
    await (await firstReady.promise).opened();
  }

  async function stop(): Promise<void> {
    runningHost = undefined;
    await Promise.all([gateway.close({ keepsSession: true }), dispatcher?.close()]);
    api.close();
  }

  function fail(error: SetupError): void {
    const host = runningHost;
    if (host === undefined) return;
    dispatcher?.interrupt();
    void stop();
    host.fail(error);
  }

  function dispatch(host: Host, name: string, data: unknown): void {
    try {
      if (name === "READY") begin(host, Ready.parse(data));
      else dispatcher?.dispatch(name, data);
    } catch (err) {
      logger.error({ err, event: name }, "Could not read a Discord event");
      // The rosters may now be wrong, and only a new session describes a guild again.
      if (!CHANGES_READERS.test(name)) return;
      dispatcher?.interrupt();
      gateway.startNewSession();
    }
  }

  function begin(host: Host, { user, application = user, guilds }: Ready): void {
    if (dispatcher === undefined) {
      const ids = { self: user.id, application: application.id };
      dispatcher = new Dispatcher({ ...options, ...ids, api, gateway, host });
      firstReady.resolve(dispatcher);
      const body = [applicationCommand(host.commands), ASK_COMMAND];
      api.send("put", `/applications/${application.id}/commands`, { body }).catch((err: unknown) => {
        logger.warn({ err }, "Could not register /hilo with Discord. Messages and buttons still work");
      });
    }
    if (guilds.length === 0)
      logger.warn(`Hilo is in no Discord server. Invite it: ${discordInviteLink(application.id)}`);
    dispatcher.begin(guilds.map(({ id }) => id));
  }

  return { name: "discord", start, stop };
}
