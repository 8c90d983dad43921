import { expect, test } from "vitest";
import { MINUTE_MS } from "../../../src/support/clock.ts";
import { json, redirect, startSite } from "../../fakes/site.ts";
import { NEEDS_RELEASE, setUpPuppets } from "../puppet.ts";

async function setUp() {
  const api = await startSite({ "/v1/customers/a%20b": ({ headers }) => json({ key: headers["x-key"] }) });
  const puppets = await setUpPuppets();
  puppets.setSecret("crm", "crm-c4nary-key", { connector: "crm" });
  const tools = { get: { path: "/customers/{id}" }, note: { method: "POST", path: "/notes" } };
  const headers = { "X-Key": "$secret(crm)" };
  await puppets.start({
    connectors: {
      crm: { kind: "api", url: `${api.url}/v1`, headers, audience: "workspace", tools, read_only: ["get"] },
    },
  });
  const worker = await puppets.startTask(puppets.hilo.alice, puppets.hilo.general);
  const use = (tool: string, args: object) =>
    worker.call("connector_call", { connector: "crm", tool, arguments: args });
  return { ...puppets, api, worker, use };
}

test("an API's declared operations are its tools, and reach only their own paths", async () => {
  const { hilo, api, worker, use } = await setUp();
  expect(hilo.model.requests[0]?.all).toContain("- crm: Its tools include get, note");
  const other = await startSite();
  api.routes["/v1/customers/moved"] = redirect(other.url);

  expect(await worker.call("connector_tools", { connector: "crm" })).toContain("GET /customers/{id}");
  expect(await use("get", { path: { id: "a b" }, query: { full: true } })).toContain(
    '{"key":"[secret removed]"}',
  );
  expect(await use("get", { path: { id: ".." } })).toContain("one path segment");
  expect(await use("get", { path: { id: "../notes" } })).toContain("one path segment");
  expect(await use("get", { path: { id: "moved" } })).toContain("follows no redirect");
  expect(api.requests.map(({ path }) => path)).toEqual([
    "/v1/customers/a%20b?full=true",
    "/v1/customers/moved",
  ]);
  expect(other.connections).toBe(0);
});

test("a release for a connector that has since been removed does nothing, and says so", async () => {
  const { hilo, start, api, worker, use } = await setUp();
  await use("note", { body: { text: "Called back" } });
  await worker.requestRelease();
  await hilo.stop();
  await start({});
  expect(await worker.decide("approve")).toContain("nothing was done");
  expect(api.requests).toEqual([]);
});

test("a change waits for its release, through a restart, and is made once", async () => {
  const { hilo, api, worker, use } = await setUp();
  api.routes["/v1/notes"] = json({ id: 7 });
  expect(await use("note", { body: { text: "Called back" } })).toContain(NEEDS_RELEASE);
  await worker.requestRelease();
  await hilo.restart();
  expect(api.requests).toEqual([]);

  expect(await worker.decide("approve")).toContain('{"id":7}');
  await worker.decide("approve");
  expect(api.requests.map(({ method, body }) => `${method} ${body}`)).toEqual([
    'POST {"text":"Called back"}',
  ]);
});

test("an API that refuses or is down is reported until it works again", async () => {
  const { api, use, problems } = await setUp();
  api.routes["/v1/customers/1"] = { status: 403, body: "No scope" };
  expect(await use("get", { path: { id: 1 } })).toMatch(/did not happen.*hilo secret set.*> No scope/s);
  expect(problems()).toContain("crm refused Hilo (HTTP 403)");
  await use("get", { path: { id: "a b" } });
  expect(problems()).toBe("");

  api.routes["/v1/customers/2"] = { status: 504 };
  expect(await use("get", { path: { id: 2 } })).toContain("may or may not have happened");
  expect(problems()).toContain("crm is down (HTTP 504)");
});

test("after a 401, a Worker and an approved call wait for a new key, and the call is made once", async () => {
  const { hilo, api, worker, use, startTask, setSecret, problems } = await setUp();
  const made: string[] = [];
  api.routes["/v1/notes"] = api.routes["/v1/customers/1"] = ({ headers, method }) => {
    if (headers["x-key"] !== "the-new-key") return { status: 401 };
    made.push(method);
    return json({ id: 7 });
  };
  await use("note", { body: { text: "Called back" } });
  await worker.requestRelease();
  await hilo.chat.command(hilo.alice, hilo.general, `approve ${await hilo.releaseCode(hilo.alice)}`);
  const reader = await startTask(hilo.bob, hilo.general);
  await reader.begin("connector_call", { connector: "crm", tool: "get", arguments: { path: { id: 1 } } });
  const notices = () => hilo.postsIn(hilo.general).filter((text) => text.includes("waits, because crm"));
  await expect.poll(notices).toHaveLength(2);
  await hilo.passTime(MINUTE_MS, MINUTE_MS / 2);
  expect(api.requests).toHaveLength(2);
  expect(problems()).toContain("crm refused Hilo (HTTP 401)");

  setSecret("crm", "the-new-key", { connector: "crm" });
  expect((await reader.next()).last).toContain("make it again");
  expect((await worker.next()).last).toContain('{"id":7}');
  expect([made, problems()]).toEqual([["POST"], ""]);
});

test("a 401 for one tool fails its call, once the same key has worked for another", async () => {
  const { hilo, api, worker, use, startTask, problems } = await setUp();
  api.routes["/v1/notes"] = { status: 401, body: "Admins only" };
  await use("note", {});
  await worker.requestRelease();
  await hilo.chat.command(hilo.alice, hilo.general, `approve ${await hilo.releaseCode(hilo.alice)}`);
  await expect.poll(problems).toContain("HTTP 401");

  const reader = await startTask(hilo.bob, hilo.general);
  await reader.call("connector_call", { connector: "crm", tool: "get", arguments: { path: { id: "a b" } } });
  expect((await worker.next()).last).toMatch(/did not happen.*Admins only/s);
});

test("a missing credential is reported until it is stored, and another workspace's connector never", async () => {
  const { hilo, start, setSecret, problems } = await setUpPuppets();
  const api = await startSite();
  const crm = {
    kind: "api",
    url: api.url,
    headers: { "X-Key": "$secret(crm)" },
    audience: "workspace",
    tools: {},
  };
  await start({ connectors: { crm, theirs: { ...crm, workspace: "slack:TOTHER" } } });
  expect(problems()).toContain("hilo secret set crm");

  setSecret("crm", "crm-c4nary-key", { connector: "crm" });
  hilo.clock.advance(60_000);
  await expect.poll(problems).toBe("");
});
