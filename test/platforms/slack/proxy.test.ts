import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { call, send, startFakeModel } from "../../fakes/model.ts";
import { spawnHilo } from "../../process.ts";
import { installedSlack } from "./harness.ts";

/** A proxy that leads to one loopback port, whatever it is asked for, and records what goes out. */
async function startProxy(port: number) {
  const proxy = { url: "", sent: "" };
  const server = createServer();
  server.on("connect", (_, client) => {
    const onward = connect(port, "127.0.0.1");
    client.on("data", (data: Buffer) => (proxy.sent += data.toString("latin1")));
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client
      .on("error", () => onward.destroy())
      .pipe(onward)
      .on("error", () => client.destroy())
      .pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return proxy;
}

test("the Web API, the socket and files all go through a proxy", async () => {
  const slack = await installedSlack();
  const ana = slack.addPerson("ana");
  const model = await startFakeModel(({ prompt, calls, last }) =>
    calls.length === 0 ? call("read", { ref: /e\w{7}\.1/.exec(prompt)?.[0] }) : send(last),
  );
  onTestFinished(() => model.close());
  const proxy = await startProxy(Number(new URL(slack.env.SLACK_API_URL).port));
  const proxying = {
    NODE_USE_ENV_PROXY: "1",
    HTTP_PROXY: proxy.url,
    NO_PROXY: new URL(model.env.HILO_MODEL_URL).host,
  };
  const hilo = await spawnHilo({ env: { ...slack.env, ...model.env, ...proxying } });
  onTestFinished(async () => {
    await hilo.kill();
  });
  await hilo.ready();

  const files = [{ name: "notes.txt", mediaType: "text/plain", bytes: Buffer.from("ship on Friday") }];
  slack.say(ana, slack.dm(ana), "read this", { files });
  await expect.poll(() => slack.posts.at(0)?.text).toContain("ship on Friday");
  expect(proxy.sent).toMatch(/upgrade: websocket/i);
  for (const path of ["/api/apps.connections.open", "/api/chat.postMessage", "/files/"])
    expect(proxy.sent).toContain(path);
});
