import { App, type ReceiverEvent } from "@slack/bolt";
import type { Chat, Host, Platform } from "../../chat/port.ts";
import { type ChatEvent, UNTHREADED } from "../../chat/types.ts";
import { SetupError } from "../../support/errors.ts";
import { clientOptions, SILENT, SlackApi } from "./api.ts";
import { between } from "./between.ts";
import { listenForCommands } from "./commands.ts";
import { readEvent } from "./events.ts";
import { hasFileStubs, withWholeFiles } from "./file-stubs.ts";
import { historyOf } from "./history.ts";
import { Homes, SHOW_HOME } from "./home.ts";
import { fetchLinked, messageAt } from "./linked.ts";
import { FEATURE_SCOPES, REQUIRED_SCOPES } from "./manifest.ts";
import { drafterOf } from "./drafter.ts";
import { posterOf } from "./poster.ts";
import { readReactions } from "./reactions.ts";
import { rostersOf } from "./rosters.ts";
import type { Session } from "./session.ts";
import { botTokenRefused, checkTokenForms, identify, missingScopes, type SlackSettings } from "./setup.ts";
import { listenForShortcut } from "./shortcut.ts";
import { SlackSocket, type SocketListener } from "./socket.ts";
import { stopRequestIn } from "./stop-button.ts";
import { createEchoes, traceOf } from "./traces.ts";
import { clearLeftOverSigns, setStatus } from "./working.ts";

export function createSlack(options: SlackSettings & Pick<Session, "logger">): Platform {
  const stopping = new AbortController();
  const stopped = stopping.signal;
  let socket: SlackSocket | undefined;
  /** Set once `start` has succeeded. Until then, `start` itself reports a fault. */
  let runningHost: Host | undefined;

  async function start(host: Host): Promise<void> {
    checkTokenForms(options);
    const onDeadToken = (): void => fail(botTokenRefused());
    const api = SlackApi.create(options.botToken, { ...options, signal: stopped, onDeadToken });
    const self = await identify(api);
    const fault = missingScopes(self, REQUIRED_SCOPES);
    if (fault !== undefined) throw new SetupError(fault);
    const warning = missingScopes(self, FEATURE_SCOPES);
    if (warning !== undefined) options.logger.warn(warning);

    stopped.throwIfAborted();
    const echoes = createEchoes();
    const session: Session = { ...options, api, self, host, stopped, echoes, latestInDm: new Map() };
    try {
      socket = new SlackSocket(session, serve(session, fail));
      await socket.open();
    } catch (error) {
      await stop();
      throw error;
    }
    runningHost = host;
  }

  async function stop(): Promise<void> {
    stopping.abort();
    await socket?.close();
  }

  function fail(error: SetupError): void {
    if (runningHost === undefined || stopped.aborted) return;
    void stop();
    runningHost.fail(error);
  }

  return { name: "slack", start, stop };
}

/** Opens the workspace, and gives the listener that passes it what comes from the socket. */
function serve(session: Session, failed: SocketListener["failed"]): SocketListener {
  const { self, host, logger } = session;
  const chat = chatOf(session);
  const inbox = host.open(chat);
  clearLeftOverSigns(session);
  const app = boltApp(session);
  listenForCommands(app, session, inbox);
  const homes = new Homes(session, inbox);
  app.action(SHOW_HOME, ({ body, ack }) => {
    homes.open(body.user.id);
    return ack();
  });

  // Bolt would acknowledge an event before it is stored, so Bolt gets only the commands and clicks.
  const received = async (envelope: ReceiverEvent): Promise<void> => {
    const { body } = envelope;
    const raw: unknown = body.type === "app_rate_limited" ? body : body.event;
    if (raw === undefined) return app.processEvent(envelope);
    if (body.event?.type === "app_home_opened") homes.opened(raw);
    const trace = traceOf(raw, self);
    if (trace !== undefined) session.echoes.set(trace.id, trace);
    // No other event waits for anything, so they reach the inbox in the order in which they came.
    const whole = hasFileStubs(raw) ? await withWholeFiles(session, raw) : raw;
    const events = readEvent(whole, self, Boolean(envelope.retryNum));
    if (events === "revoked") failed(botTokenRefused());
    else await Promise.all(events.map(receive));
    await envelope.ack();
    // Slack leaves the status as it is, and after a crash there may be no turn to end it.
    const stop = body.event?.type === "agent_session_stopped" && stopRequestIn(raw);
    if (stop) await setStatus(session.api, stop, "active");
  };
  const receive = (event: ChatEvent): Promise<void> => {
    if (event.kind === "message" && event.message.thread === UNTHREADED)
      session.latestInDm.set(event.message.conversation, event.message.id);
    return inbox.receive(event).finally(() => homes.hear(event));
  };
  const announce = (event: ChatEvent): Promise<void> => {
    logger.info({ workspace: chat.workspace }, `Slack is ${event.kind}`);
    return receive(event);
  };
  listenForShortcut(app, session, chat, receive);
  return { received, announce, failed };
}

function boltApp({ botToken, apiUrl, self, logger }: Session): App {
  const app = new App({
    // Hilo's own socket hands Bolt its envelopes, so its receiver has nothing to do.
    receiver: { init() {}, async start() {}, async stop() {} },
    authorize: async () => ({ botToken, botUserId: self.userId, botId: self.botId }),
    clientOptions: clientOptions(apiUrl),
    logger: SILENT,
    convoStore: false,
  });
  app.error(async (error) => logger.error({ err: error.original ?? error }, "A Slack command got no reply"));
  return app;
}

export function chatOf(session: Session): Chat {
  const { self } = session;
  return {
    workspace: `slack:${self.teamId}`,
    name: self.teamName,
    self: self.userId,
    rosters: rostersOf(session),
    history: {
      ...historyOf(session),
      between: (conversation, sinceMs, untilMs) => between(session, conversation, sinceMs, untilMs),
      reactions: (place, message) => readReactions(session.api, place, message),
    },
    poster: posterOf(session),
    drafter: drafterOf(session),
    link({ conversation, thread }, message) {
      const link = `${self.url}archives/${conversation}/p${message.replace(".", "")}`;
      const isReply = thread !== UNTHREADED && thread !== message;
      return isReply ? `${link}?thread_ts=${thread}&cid=${conversation}` : link;
    },
    messageAt,
    fetchLinked: (link) => fetchLinked(session, link),
  };
}
