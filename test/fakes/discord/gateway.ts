import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { type WebSocket, WebSocketServer } from "ws";
import { bits, type Channel, type Guild, TYPES, type World } from "./world.ts";

const PRIVILEGED_INTENTS = (1 << 1) | (1 << 15);
const OBFUSCATED = 1 << 17;
const CHUNK_SIZE = 1000;
const MEMBER_LIST_INTERVAL_MS = 30_000;
const KEPT_FOR_RESUME = 10_000;
/** Discord keeps a session with no socket for "a few minutes". */
export const SESSION_LIFE_MS = 3 * 60_000;

interface Session {
  readonly id: string;
  sequence: number;
  readonly log: { sequence: number; frame: string }[];
  /** The guilds whose members Hilo has yet to get. */
  readonly unlisted: Set<string>;
  socket?: WebSocket | undefined;
  leftAtMs?: number | undefined;
}

interface Frame {
  op: number;
  d: { token: string; intents: number; session_id: string; seq: number; guild_id: string; nonce?: string };
}

export class Gateway {
  url = "";
  token: string;
  hasIntents = true;
  isDown = false;
  /** The connections that were turned away while it was down. */
  refusals = 0;
  /** While it is set, new sockets wait here, each as the function that lets it go on. */
  stalled: (() => void)[] | undefined;
  /** How many chunks of a member list are sent. The rest never come. */
  maxChunks = Number.POSITIVE_INFINITY;
  readonly counts = { identifies: 0, resumes: 0 };
  readonly #world: World;
  readonly #server = new WebSocketServer({ noServer: true });
  readonly #listedAtMs = new Map<string, number>();
  /** A bot may have several, and each gets every event. Oldest first. */
  #sessions: Session[] = [];

  constructor(world: World, token: string) {
    this.#world = world;
    this.token = token;
  }

  get openSockets(): number {
    return this.#server.clients.size;
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (this.stalled) return void this.stalled.push(() => this.upgrade(request, stream, head));
    if (this.isDown) {
      this.refusals++;
      return void stream.destroy();
    }
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      socket.on("error", () => socket.terminate());
      socket.on("message", (data: Buffer) => this.#take(socket, JSON.parse(data.toString())));
      socket.on("close", (code) => {
        if (code === 1000 || code === 1001)
          this.#sessions = this.#sessions.filter((session) => session.socket !== socket);
        for (const session of this.#sessions) if (session.socket === socket) this.#leave(session);
      });
      socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 41_250 } }));
    });
  }

  /** With no session, the event is lost. With one but no socket, it waits for a resume. */
  dispatch(name: string, data: object, sessions = this.#sessions): void {
    for (const session of sessions) this.#send(session, name, data);
  }

  #send(session: Session, name: string, data: object): void {
    const sequence = ++session.sequence;
    const frame = JSON.stringify({ op: 0, t: name, s: sequence, d: data });
    session.log.push({ sequence, frame });
    if (session.log.length > 2 * KEPT_FOR_RESUME) session.log.splice(0, KEPT_FOR_RESUME);
    session.socket?.send(frame);
  }

  /** A channel that Hilo may not view goes out with a stand-in name and overwrite. */
  describe(channel: Channel): object {
    if (this.#world.may(this.#world.hilo.id, channel, "view")) return channel;
    const standIn = { id: channel.guild_id, type: 0, allow: "0", deny: bits("view") };
    return {
      ...channel,
      name: "___hidden___",
      flags: this.#world.habits.flagsHiddenChannels ? OBFUSCATED : 0,
      permission_overwrites: [standIn],
    };
  }

  sendGuild(guild: Guild, sessions = this.#sessions): void {
    const { hilo, channels } = this.#world;
    const own = [...channels.values()].filter((channel) => channel.guild_id === guild.id);
    const threads = own.filter((one) => one.thread_metadata?.archived === false);
    for (const { unlisted } of sessions) unlisted.add(guild.id);
    this.dispatch(
      "GUILD_CREATE",
      {
        ...profileOf(guild),
        unavailable: false,
        member_count: guild.members.size,
        members: [guild.members.get(hilo.id)],
        channels: own.filter((one) => !one.thread_metadata).map((one) => this.describe(one)),
        threads: threads.filter((thread) => this.#world.may(hilo.id, thread, "view")),
      },
      sessions,
    );
  }

  /** Hilo has the guild's members, or has no more need of them. */
  markListed(guild: string): void {
    for (const { unlisted } of this.#sessions) unlisted.delete(guild);
  }

  /** With no code, the connection is cut. */
  drop({ canResume, code }: { canResume: boolean; code?: number }): void {
    for (const socket of this.#server.clients) {
      if (code === undefined) socket.terminate();
      else socket.close(code);
    }
    for (const session of this.#sessions) this.#leave(session);
    if (!canResume) this.#sessions = [];
  }

  #leave(session: Session): void {
    session.socket = undefined;
    session.leftAtMs ??= this.#world.now();
  }

  async settled(): Promise<void> {
    // A pong shows that all before it was read, and a second one that the work which that began has run.
    for (let pongs = 0; pongs < 2; ) {
      const latest = this.#sessions.at(-1);
      const socket = latest?.unlisted.size === 0 ? latest.socket : undefined;
      if (socket !== undefined && socket.readyState === socket.OPEN)
        pongs = (await answers(socket)) ? pongs + 1 : 0;
      else await delay(10, undefined, { ref: false });
    }
  }

  #take(socket: WebSocket, { op, d }: Frame): void {
    if (op === 1) socket.send(JSON.stringify({ op: 11 }));
    else if (op === 2) this.#identify(socket, d);
    else if (op === 6) this.#resume(socket, d);
    else if (op === 8) this.#listMembers(d);
  }

  #identify(socket: WebSocket, { token, intents }: Frame["d"]): void {
    if (token !== this.token) return socket.close(4004, "Authentication failed.");
    if (!this.hasIntents && (intents & PRIVILEGED_INTENTS) !== 0)
      return socket.close(4014, "Disallowed intent(s).");
    const { hilo, guilds } = this.#world;
    const joined = [...guilds.values()].filter((guild) => guild.members.has(hilo.id));
    this.counts.identifies++;
    const session: Session = { id: this.#world.newId(), sequence: 0, log: [], unlisted: new Set(), socket };
    const others = this.#sessions.filter(
      (other) => other.socket !== socket && other.socket?.readyState === socket.OPEN,
    );
    this.#sessions = [...others, session];
    this.#send(session, "READY", {
      v: 10,
      user: hilo,
      application: { id: hilo.id, flags: 0 },
      guilds: joined.map(({ id }) => ({ id, unavailable: true })),
      session_id: session.id,
      resume_gateway_url: this.url,
    });
    for (const guild of joined) this.sendGuild(guild, [session]);
  }

  #resume(socket: WebSocket, { session_id, seq }: Frame["d"]): void {
    const session = this.#sessions.find(({ id }) => id === session_id);
    const isInReach = (session?.log[0]?.sequence ?? 0) <= seq + 1;
    const isOver = this.#world.now() - (session?.leftAtMs ?? Infinity) > SESSION_LIFE_MS;
    if (session === undefined || !isInReach || isOver)
      return socket.send(JSON.stringify({ op: 9, d: false }));
    this.counts.resumes++;
    session.socket = socket;
    session.leftAtMs = undefined;
    for (const { sequence, frame } of session.log) if (sequence > seq) socket.send(frame);
    this.#send(session, "RESUMED", {});
  }

  #listMembers({ guild_id, nonce }: Frame["d"]): void {
    const nowMs = this.#world.now();
    const waitMs = (this.#listedAtMs.get(guild_id) ?? 0) + MEMBER_LIST_INTERVAL_MS - nowMs;
    if (waitMs > 0) {
      return this.dispatch("RATE_LIMITED", {
        opcode: 8,
        retry_after: waitMs / 1000,
        meta: { guild_id, nonce },
      });
    }
    this.#listedAtMs.set(guild_id, nowMs);
    const members = [...(this.#world.guilds.get(guild_id)?.members.values() ?? [])];
    const chunk_count = Math.ceil(members.length / CHUNK_SIZE);
    for (let chunk_index = 0; chunk_index < Math.min(chunk_count, this.maxChunks); chunk_index++) {
      const chunk = members.slice(chunk_index * CHUNK_SIZE, (chunk_index + 1) * CHUNK_SIZE);
      this.dispatch("GUILD_MEMBERS_CHUNK", { guild_id, nonce, chunk_index, chunk_count, members: chunk });
    }
    this.markListed(guild_id);
  }

  /** Sends an event of a channel's, if Hilo can see the channel. */
  dispatchIn(channel: Channel, name: string, data: object): void {
    if (!this.#world.may(this.#world.hilo.id, channel, "view")) return;
    const origin = channel.type === TYPES.dm ? {} : { guild_id: channel.guild_id };
    this.dispatch(name, { ...data, ...origin, channel_id: channel.id, channel_type: channel.type });
  }
}

export function profileOf({ id, name, owner_id, features, roles }: Guild): object {
  return { id, name, owner_id, features, roles: [...roles.values()] };
}

async function answers(socket: WebSocket): Promise<boolean> {
  const done = new AbortController();
  const { signal } = done;
  socket.ping();
  const pong = once(socket, "pong", { signal }).then(() => true);
  const close = once(socket, "close", { signal }).then(() => false);
  return Promise.race([pong, close])
    .catch(() => false)
    .finally(() => done.abort());
}
