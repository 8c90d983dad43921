import type { Server } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import type { Json } from "./workspace.ts";

interface Envelope {
  readonly type: string;
  readonly payload: Json;
  readonly onAck: ((payload: Json | undefined) => void) | undefined;
  attempts: number;
  sentAtMs: number;
}

/** Slack tries three more times, over five minutes. Here each wait is as long as its first. */
const ACK_TIMEOUT_MS = 3000;
const MAX_ATTEMPTS = 4;

/** Socket Mode. An event that is not acknowledged comes again, after a while and on the next socket. */
export class Sockets {
  /** While it holds, sockets are refused and events are lost. */
  isDown = false;
  connections = 0;
  readonly #server: WebSocketServer;
  readonly #unacked = new Map<string, Envelope>();
  #live: WebSocket | undefined;
  #warned: WebSocket | undefined;
  #lastEnvelope = 0;
  #waiting: (() => void)[] = [];

  constructor(http: Server) {
    this.#server = new WebSocketServer({ server: http, verifyClient: () => !this.isDown });
    this.#server.on("connection", (socket) => this.#accept(socket));
    const timer = setInterval(() => this.#retryOverdue(), 250).unref();
    http.on("close", () => clearInterval(timer));
  }

  get unacked() {
    return this.#unacked.size;
  }

  /** What happens before Hilo first connects is only history. */
  send(type: string, payload: Json, onAck?: Envelope["onAck"]) {
    if (this.isDown || this.connections === 0) return;
    const id = `envelope-${++this.#lastEnvelope}`;
    const envelope = { type, payload, onAck, attempts: 0, sentAtMs: 0 };
    this.#unacked.set(id, envelope);
    this.#transmit(id, envelope);
  }

  retry() {
    for (const [id, envelope] of this.#unacked) {
      if (envelope.type === "events_api" || envelope.attempts === 0) this.#transmit(id, envelope);
      else this.#unacked.delete(id);
    }
  }

  /** Asks Hilo to move to a new socket, as Slack does every few hours. Until then, the old one has the events. */
  refresh() {
    this.#live?.send(JSON.stringify({ type: "disconnect", reason: "warning" }));
    this.#warned = this.#live;
  }

  get open() {
    return this.#server.clients.size;
  }

  /** The socket stays open, and nothing more passes through it, not even a pong. */
  freeze() {
    this.#live?.pause();
    this.#live = undefined;
  }

  drop() {
    this.#live = undefined;
    for (const socket of this.#server.clients) socket.terminate();
  }

  settled() {
    return new Promise<void>((resolve) => {
      this.#waiting.push(resolve);
      this.#wakeIfSettled();
    });
  }

  #accept(socket: WebSocket) {
    this.connections++;
    this.#live = socket;
    socket.on("error", () => socket.terminate());
    socket.on("close", () => {
      if (this.#live === socket) this.#live = undefined;
    });
    socket.on("message", (data: Buffer) => {
      const ack = JSON.parse(data.toString());
      this.#unacked.get(ack.envelope_id)?.onAck?.(ack.payload);
      this.#unacked.delete(ack.envelope_id);
      this.#wakeIfSettled();
    });
    socket.send(JSON.stringify({ type: "hello", num_connections: this.#server.clients.size }));
    this.retry();
    this.#wakeIfSettled();
    this.#retireWarned();
  }

  #retireWarned() {
    const notice = JSON.stringify({ type: "disconnect", reason: "refresh_requested" });
    const warned = this.#warned;
    this.#warned = undefined;
    if (warned) setTimeout(() => warned.send(notice), 50).unref();
  }

  #retryOverdue() {
    for (const [id, envelope] of this.#unacked) {
      const isOverdue = performance.now() - envelope.sentAtMs > ACK_TIMEOUT_MS;
      const isRetried = envelope.type === "events_api" && envelope.attempts < MAX_ATTEMPTS;
      if (isOverdue && isRetried) this.#transmit(id, envelope);
    }
  }

  #transmit(id: string, envelope: Envelope) {
    if (!this.#live) return;
    const { type, payload, attempts } = envelope;
    envelope.attempts++;
    envelope.sentAtMs = performance.now();
    this.#live.send(
      JSON.stringify({
        envelope_id: id,
        type,
        payload,
        accepts_response_payload: type === "slash_commands",
        retry_attempt: attempts,
        retry_reason: attempts > 0 ? "timeout" : "",
      }),
    );
  }

  #wakeIfSettled() {
    if (!this.#live || this.#unacked.size > 0) return;
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
