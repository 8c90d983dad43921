import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { DAY_MS, SECOND_MS, systemClock } from "../../../src/support/clock.ts";
import type { Said } from "../../fakes/chat.ts";
import { call, type ScriptAnswer, type ScriptRequest, send, startFakeModel } from "../../fakes/model.ts";
import type { Json } from "../../fakes/model/script.ts";
import type { ProviderName } from "../../fakes/model/server.ts";
import { startFakeSlack } from "../../fakes/slack/index.ts";
import { spawnHilo } from "../../process.ts";
import { scratchFolder } from "../child.ts";
import {
  Dice,
  type Exchange,
  MORNING_MS,
  PEOPLE,
  PRIVATE_CHANNELS,
  PUBLIC_CHANNELS,
  planDays,
  textAt,
} from "./day.ts";
import { isReadingOn, readingOn } from "./reading-on.ts";

/** How long a call and its tools take, on the modelled clock. */
const CALL_MS = { turn: 5 * SECOND_MS, worker: 15 * SECOND_MS, other: 0 };
const CHARS_PER_WORD = 7;
const PATIENCE_MS = 60 * SECOND_MS;

/** Google's package reads no address from the environment. */
export type Pinnable = Exclude<ProviderName, "google">;

export interface Captured {
  readonly atMs: number;
  /** `other` is a summary or a check. */
  readonly kind: keyof typeof CALL_MS;
  readonly body: Json;
  /** It is the first call of its run. */
  readonly isFirst: boolean;
  /** Of the reply's text. What the model writes in calls is the same for every build. */
  readonly replyChars: number;
}

/** Puts the modelled days to the `hilo start` of a checkout, one exchange at a time, and gives today's requests. */
export async function capture(build: string, provider: Pinnable, name: string): Promise<Captured[]> {
  if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal)))
    throw new Error("A build might call a real provider. Use `npm run bench:bill`, which has only loopback.");
  let nowMs = MORNING_MS - DAY_MS;
  let current: Exchange;
  const past: Exchange[] = [];
  const captured: Captured[] = [];
  const site = await startPages();
  const model = await startFakeModel(
    (request) => {
      const kind = kindOf(request);
      const reply = replyTo(request, current, past);
      const replyChars = reply.text?.length ?? 0;
      if (nowMs >= MORNING_MS)
        captured.push({
          atMs: nowMs,
          kind,
          body: request.body,
          isFirst: request.calls.length === 0,
          replyChars,
        });
      nowMs += CALL_MS[kind];
      return reply;
    },
    { provider },
  );
  model.keepRequests = false;
  const office = await startOffice(() => nowMs);

  const cwd = scratchFolder();
  writeFileSync(join(cwd, "hilo.yaml"), `web:\n  hosts: ["${site.host}"]\n`);
  // ac6eb54 ignores HILO_MODEL_URL for a named provider, so the providers' own packages are given the address too.
  const { url } = model.settings;
  const pinned = {
    ANTHROPIC_BASE_URL: url,
    OPENAI_BASE_URL: url,
    ANTHROPIC_API_KEY: "fake",
    OPENAI_API_KEY: "fake",
  };
  const hilo = await spawnHilo({
    cwd,
    env: { ...office.chat.env, ...model.env, ...pinned, HILO_MODEL: `${provider}:${name}` },
    main: join(build, "src/main.ts"),
    preload: `${import.meta.resolve("./clock.ts")}?${new URLSearchParams({ build, nowMs: String(nowMs) })}`,
  });
  try {
    await hilo.ready();
    await office.chat.settled();
    for (current of planDays(`http://${site.host}`)) {
      nowMs = Math.max(nowMs + SECOND_MS, current.atMs);
      await hilo.exchange({ nowMs });
      const timeUp = delay(PATIENCE_MS, "late", { ref: false });
      if ((await Promise.race([office.ask(current), timeUp])) === "late")
        throw new Error(`No answer came.\n${hilo.output.slice(-2000)}`);
      past.push(current);
    }
    return captured;
  } finally {
    await hilo.kill();
    site.server.close().closeAllConnections();
    await Promise.all([office.chat.close(), model.close()]);
  }
}

function kindOf({ tools }: ScriptRequest): Captured["kind"] {
  if (tools.length === 0) return "other";
  return tools.includes("task_finish") ? "worker" : "turn";
}

function replyTo(request: ScriptRequest, exchange: Exchange, past: Exchange[]): ScriptAnswer {
  const { calls, work, answer } = exchange;
  const kind = kindOf(request);
  if (kind === "other") {
    // A summary is as long as it may be.
    const words = Number(/at most (\d+) words/.exec(request.instructions)?.[1] ?? 0);
    return { text: words ? new Dice(request.bytes).text(words * CHARS_PER_WORD) : "ACCEPT" };
  }
  if (request.prompt.split("# Answer now")[1]?.includes("Result of T-")) return send(answer);
  const stepsDone = request.calls.filter((made) => !isReadingOn(made)).length;
  const step = readingOn(request, exchange, past) ?? (kind === "worker" ? work : calls)?.[stepsDone];
  if (step) return call(step.name, step.args);
  return work ? call("stay_silent", { reason: "Started." }) : send(answer);
}

async function startOffice(now: () => number) {
  const chat = await startFakeSlack({ clock: { ...systemClock, now }, withoutRateLimits: true });
  // The fake changes a status during each listing of people, and ac6eb54 then never trusts the list.
  chat.changeStatus = () => {};
  const members = Array.from({ length: PEOPLE }, (_, index) => chat.addPerson(`person${index}`));
  const channels = {
    public: Array.from({ length: PUBLIC_CHANNELS }, (_, index) => chat.addChannel(`channel${index}`)),
    private: Array.from({ length: PRIVATE_CHANNELS }, (_, index) =>
      chat.addChannel(`private${index}`, { private: true, members }),
    ),
  };
  const asked = new Map<Exchange | undefined, Said>();

  /** Resolves when the answer is posted. */
  function ask(exchange: Exchange) {
    const { person, place, channel, chatter, question, answer, follows } = exchange;
    const author = members[person]!;
    const conversation = place === "dm" ? chat.dm(author) : channels[place][channel]!;
    for (const text of chatter) chat.say(author, conversation, text);
    const thread = asked.get(follows)?.thread || undefined;
    asked.set(exchange, chat.say(author, conversation, `@hilo ${question}`, { thread }));
    return new Promise<void>((resolve) => {
      chat.onShown = ({ text }) => (text.includes(answer.slice(-60)) ? resolve() : undefined);
    });
  }
  return { chat, ask };
}

async function startPages() {
  const server = createServer(({ url = "" }, response) => {
    response.writeHead(200, { "content-type": "text/plain" }).end(textAt(url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}
