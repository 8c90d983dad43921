import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { startApp } from "../../src/app.ts";
import { loadConfig } from "../../src/config/load.ts";
import { createLogger } from "../../src/support/logger.ts";
import { call, scriptedModel, send } from "../fakes/model.ts";
import { temporaryFolder } from "../harness.ts";

/** Servers that give only what Hilo cannot do without: no optional field, and a refusal for any other call. */

type Refusal = [status: number, body: string];
type Answer = (path: string, body: string, socketUrl: string) => object | undefined;

async function startServer(answer: Answer, [status, refusal]: Refusal) {
  const server = createServer(async (request, response) => {
    const found = answer(`${request.method} ${request.url}`, await text(request), `ws://${host}`);
    response.writeHead(found ? 200 : status, {
      "content-type": found || refusal ? "application/json" : "text/plain",
    });
    response.end(found ? JSON.stringify(found) : refusal);
  });
  const sockets = new WebSocketServer({ server });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => server.close().closeAllConnections());
  const emit = (frame: object) => sockets.clients.forEach((socket) => socket.send(JSON.stringify(frame)));
  return { url: `http://${host}/api`, sockets, emit };
}

/** Its model searches, and then says whether it has been shown the secret. */
async function startWith(env: Record<string, string>) {
  const folder = temporaryFolder();
  const model = scriptedModel(({ calls, all }) =>
    calls.length === 0
      ? call("search", { query: "password" })
      : send(all.includes("swordfish") ? "known" : "unknown"),
  );
  const config = loadConfig({ ...env, HILO_DATA_DIR: folder, HILO_PORT: "0" }, folder);
  const app = await startApp(config, { model, logger: createLogger("silent") });
  onTestFinished(() => app.stop());
}

test.each<Refusal>([
  [200, '{"ok":false,"error":"unknown_method"}'],
  [404, ""],
])(
  "a sparse Slack that refuses with %i %s is served, and its private channel stays private",
  async (...refusal) => {
    const posts: (string | null)[] = [];
    const server = await startServer((path, body, url) => {
      const args = new URLSearchParams(body);
      const isPrivate = args.get("channel") === "C2";
      const method = path.replace("POST /api/", "");
      if (method === "chat.postMessage") posts.push(args.get("text"));
      const answers: Record<string, object> = {
        "auth.test": { team_id: "T1", user_id: "UBOT" },
        "apps.connections.open": { url },
        "users.list": { members: [{ id: "U1" }, { id: "U2" }] },
        "conversations.list": { channels: [{ id: "C1" }, { id: "C2" }] },
        "conversations.info": { channel: { is_private: isPrivate } },
        "conversations.members": { members: isPrivate ? ["U1"] : ["U1", "U2"] },
        "chat.postMessage": { ts: `1.${posts.length}` },
      };
      return answers[method] && { ok: true, ...answers[method] };
    }, refusal);
    server.sockets.on("connection", () => server.emit({ type: "hello" }));
    await startWith({
      SLACK_BOT_TOKEN: "xoxb-1",
      SLACK_APP_TOKEN: "xapp-1",
      SLACK_API_URL: `${server.url}/`,
    });

    const mention = (channel: string, words: string, thread_ts?: string) => {
      const event = {
        type: "app_mention",
        channel,
        user: "U1",
        text: `<@UBOT> ${words}`,
        thread_ts,
        ts: String(Date.now() / 1000),
      };
      server.emit({ type: "events_api", envelope_id: channel, payload: { event } });
    };
    mention("C2", "the password is swordfish");
    await expect.poll(() => posts).toEqual(["known"]);
    mention("C1", "what is the password?", "1.5");
    await expect.poll(() => posts).toEqual(["known", "unknown"]);
  },
);

test.each<Refusal>([
  [404, '{"code":0,"message":"404: Not Found"}'],
  [404, ""],
  [200, "{}"],
])(
  "a sparse Discord that refuses with %i %s is served, and its private channel stays private",
  async (...refusal) => {
    const posts: string[] = [];
    const server = await startServer((path, body, url) => {
      if (path.endsWith("/gateway/bot"))
        return { url, shards: 1, session_start_limit: { remaining: 9, max_concurrency: 1 } };
      if (!/^POST .*\/channels\/2\d\/messages$/.test(path)) return undefined;
      return { id: String(900 + posts.push(JSON.parse(body).content)) };
    }, refusal);

    let sequence = 0;
    const dispatch = (t: string, d: object) => server.emit({ op: 0, s: ++sequence, t, d });
    const viewSendAndRead = "68608";
    const onlyAna = [
      { id: "10", type: 0, deny: viewSendAndRead },
      { id: "1", type: 1, allow: viewSendAndRead },
      { id: "2", type: 1, allow: viewSendAndRead },
    ];
    const channels = [
      { id: "21", type: 0 },
      { id: "22", type: 0, permission_overwrites: onlyAna },
    ];
    const roles = [{ id: "10", permissions: "309237713920" }];
    const members = ["1", "2", "3", "4"].map((id) => ({ user: { id } }));
    server.sockets.on("connection", (socket) => {
      server.emit({ op: 10, d: { heartbeat_interval: 45_000 } });
      socket.on("message", (frame: Buffer) => {
        const { op, d } = JSON.parse(frame.toString());
        if (op === 1) server.emit({ op: 11 });
        if (op === 8) dispatch("GUILD_MEMBERS_CHUNK", { guild_id: "10", nonce: d.nonce, members });
        if (op !== 2) return;
        dispatch("READY", {
          user: { id: "1" },
          application: { id: "1" },
          guilds: [{ id: "10", unavailable: true }],
        });
        dispatch("GUILD_CREATE", { id: "10", name: "Acme", owner_id: "4", roles, channels });
      });
    });
    await startWith({ DISCORD_TOKEN: "MQ.sparse.token", DISCORD_API_URL: server.url });

    const mention = (channel_id: string, words: string, extra = {}) => {
      const message = {
        id: String(100 + sequence),
        guild_id: "10",
        channel_id,
        author: { id: "2" },
        content: `<@1> ${words}`,
      };
      dispatch("MESSAGE_CREATE", { ...message, timestamp: new Date().toISOString(), ...extra });
    };
    mention("22", "the password is swordfish");
    await expect.poll(() => posts).toEqual(["known"]);
    mention("21", "what is the password?", { message_reference: { message_id: "50" } });
    await expect.poll(() => posts).toEqual(["known", "unknown"]);
  },
);
