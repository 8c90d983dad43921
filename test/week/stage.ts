import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import { BOT_SCOPES } from "../../src/platforms/slack/manifest.ts";
import { DAY_MS } from "../../src/support/clock.ts";
import type { ApiCall, Fault } from "../fakes/chat.ts";
import { type FakeDiscord, startFakeDiscord } from "../fakes/discord/index.ts";
import { type ScriptReply, type ScriptRequest, startFakeModel } from "../fakes/model.ts";
import { FakeSlack, startFakeSlack } from "../fakes/slack/index.ts";
import type { Dice } from "../simulation/dice.ts";
import { Company } from "./company.ts";
import { Hilo } from "./hilo.ts";
import type { Record } from "./record.ts";
import { inputsOf, reply } from "./script.ts";
import type { Size } from "./sizes.ts";
import type { Time } from "./time.ts";
import type { Wires } from "./wires.ts";

/** How long a call takes to reach the platform, and the response to a post to come back. */
const LATENCY_MS = 100;

export interface Setting {
  readonly platform: "slack" | "discord";
  readonly size: Size;
  readonly folder: string;
  readonly time: Time;
  readonly wires: Wires;
  readonly dice: Dice;
  readonly onLog: (line: string) => void;
}

/** The fakes, the company and Hilo, with the record of what passes between them. */
export class Stage {
  readonly chat: FakeSlack | FakeDiscord;
  readonly time: Time;
  readonly dice: Dice;
  readonly size: Size;
  readonly record: Record;
  readonly company: Company;
  readonly hilo: Hilo;
  outage: "posting outage" | "provider outage" | undefined;
  #postsInOutage = 0;
  #onPostTaken = () => {};

  static async build(setting: Setting) {
    const { platform, time: clock } = setting;
    const chat = await (platform === "slack" ? startFakeSlack({ clock }) : startFakeDiscord({ clock }));
    if (chat instanceof FakeSlack) chat.app.scopes = [...BOT_SCOPES];
    const model = await startFakeModel((request) => stage.#think(request), { provider: "anthropic", clock });
    model.keepRequests = false;
    const stage: Stage = new Stage(setting, chat, { ...chat.env, ...model.env });
    return stage;
  }

  private constructor(setting: Setting, chat: FakeSlack | FakeDiscord, env: { [name: string]: string }) {
    const { time, dice, size } = setting;
    const record: Record = {
      requests: [],
      spans: [],
      startsMs: [],
      health: [],
      prompts: new Map(),
      historyCallsMs: [],
      callsOfBackfill: size.channels * (1 + size.oldThreads),
      limited: new Map(),
      shown: chat.shown,
      posts: chat.posts,
      hourglasses: () => (chat instanceof FakeSlack ? chat.working.length : 0),
      dmsOpenedMs: setting.platform === "discord" ? [] : undefined,
      ownersDm: chat.dm(chat.owner),
    };
    this.chat = chat;
    this.time = time;
    this.dice = dice.fork();
    this.size = size;
    this.record = record;
    this.company = new Company({ chat, time, size, record, dice: dice.fork() });
    this.hilo = new Hilo({ ...setting, env, dice: dice.fork() });

    chat.changeStatusEvery(DAY_MS);
    chat.fault = (call) => this.#receive(call);
    chat.onShown = ({ kind }) => {
      if (kind === "message") this.#onPostTaken();
      return time.sleep(LATENCY_MS);
    };
    subscribe("http.server.response.finish", (message) => {
      const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
      if (response.statusCode !== 429) return;
      const method = methodOf(request);
      record.limited.set(method, (record.limited.get(method) ?? 0) + 1);
    });
  }

  /** Resolves when the platform has made a post, and Hilo does not yet have the response. */
  untilPostIsTaken() {
    return new Promise<void>((resolve) => (this.#onPostTaken = resolve));
  }

  async #receive({ kind, method }: ApiCall): Promise<Fault | undefined> {
    if (method === "POST /users/@me/channels") this.record.dmsOpenedMs?.push(this.time.now());
    if (kind === "history") this.record.historyCallsMs.push(this.time.now());
    await this.time.sleep(LATENCY_MS);
    if (kind !== "post" || this.outage !== "posting outage") return undefined;
    // Now and then a post that is answered with a 502 has been made all the same.
    return this.#postsInOutage++ % 50 === 1 ? "lost_response" : "server_error";
  }

  #think(request: ScriptRequest): ScriptReply {
    if (this.outage === "provider outage") return { status: 529, message: "Overloaded" };
    const { prompts } = this.record;
    for (const { token, text } of inputsOf(request))
      if (text.includes("Sum this up") && !prompts.has(token)) prompts.set(token, request.prompt);
    return reply(request);
  }
}

function methodOf({ method, url = "" }: IncomingMessage) {
  const path = url.replace(/\?.*/, "").replace(/^\/api(\/v\d+)?/, "");
  return path.includes(".") ? path.slice(1) : `${method} ${path.replaceAll(/\d{6,}/g, ":")}`;
}
