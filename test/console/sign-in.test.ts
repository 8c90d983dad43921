import { once } from "node:events";
import { get } from "node:http";
import { describe, expect, test } from "vitest";
import { GET_ROUTES } from "../../src/console/site.ts";
import { db } from "../../src/store/query.ts";
import { PLATFORMS, startHilo } from "../harness.ts";
import { linkIn, signIn } from "./visitor.ts";

const MINUTE_MS = 60_000;

async function startWithLink() {
  const hilo = await startHilo("slack");
  const newLink = async () => linkIn(await hilo.chat.command(hilo.alice, hilo.general, "console")).href;
  return { hilo, newLink };
}

/** `fetch` does not let its caller name the host. */
async function statusWithHost(url: string, host: string) {
  const [response] = await once(get(url, { headers: { host } }), "response");
  response.resume();
  return response.statusCode;
}

describe("signing in", () => {
  test.each(PLATFORMS)("on %s, the link survives a preview and then works once", async (platform) => {
    const hilo = await startHilo(platform);
    const link = linkIn(await hilo.chat.command(hilo.alice, hilo.general, "console"));
    expect((await fetch(link)).status).toBe(200);
    const rows = hilo.services.store.all(db.selectFrom("sign_ins").selectAll());
    expect(JSON.stringify(rows)).not.toContain(link.searchParams.get("token"));

    expect(await (await signIn(link.href)).text("/")).toContain("alice");
    await expect(signIn(link.href)).rejects.toThrow("410");
  });

  test("a link expires, and is no session by itself", async () => {
    const { hilo, newLink } = await startWithLink();
    const link = new URL(await newLink());
    const cookie = `hilo_session=${link.searchParams.get("token")}`;
    expect((await fetch(hilo.app.url, { headers: { cookie } })).status).toBe(401);
    hilo.clock.advance(16 * MINUTE_MS);
    await expect(signIn(link.href)).rejects.toThrow("410");
  });

  test("no page opens without a session", async () => {
    const { hilo } = await startWithLink();
    const responses = await Promise.all(GET_ROUTES.map((route) => fetch(hilo.app.url + route)));
    expect(new Set(responses.map(({ status }) => status))).toEqual(new Set([401]));
  });

  test("a session ends on signing out, here or from the chat, and when its person leaves", async () => {
    const { hilo, newLink } = await startWithLink();
    const first = await signIn(await newLink());
    const second = await signIn(await newLink());
    await first.post("/sign-out");
    expect([(await first.get("/")).status, (await second.get("/")).status]).toEqual([401, 200]);
    await hilo.chat.command(hilo.alice, hilo.general, "console sign-out");
    expect((await second.get("/")).status).toBe(401);

    const third = await signIn(await newLink());
    hilo.chat.removePerson(hilo.alice);
    await hilo.chat.settled();
    expect((await third.get("/")).status).toBe(403);
  });

  test("a chat's session can neither switch person, nor set the model, nor start the tour", async () => {
    const { hilo, newLink } = await startWithLink();
    const alice = await signIn(await newLink());
    for (const path of ["/person", "/model", "/tour/start"]) {
      const response = await alice.post(path, { person: hilo.bob });
      expect(await response.text()).toContain("only in the local workspace");
    }
  });
});

describe("the console's door", () => {
  test("pages answer only to Hilo's own names, and the health check to any", async () => {
    const { url } = (await startHilo("slack")).app;
    expect(await statusWithHost(`${url}/`, "other.example")).toBe(403);
    expect(await statusWithHost(`${url}/healthz`, "other.example")).toBe(200);
    expect(await statusWithHost(`${url}/metrics`, "other.example")).toBe(403);
    expect(await statusWithHost(`${url}/metrics`, "hilo:4456")).toBe(200);
  });

  test("a form from another origin, or from none, changes nothing", async () => {
    const { hilo, newLink } = await startWithLink();
    const alice = await signIn(await newLink());
    for (const origin of [{}, { origin: "http://localhost:1" }, { origin: "null" }]) {
      const headers = { cookie: alice.cookie, ...origin } as Record<string, string>;
      expect((await fetch(`${hilo.app.url}/sign-out`, { method: "POST", headers })).status).toBe(403);
    }
    const page = await alice.get("/");
    expect(page.status).toBe(200);
    expect(page.headers.get("content-security-policy")).toContain("default-src 'none'");
  });

  test("metrics count what happened, and hold no name", async () => {
    const { hilo } = await startWithLink();
    const scrape = async () => (await fetch(`${hilo.app.url}/metrics`)).text();
    await scrape();
    await hilo.ask(hilo.alice, hilo.general, "@hilo hello");
    await scrape();
    const metrics = await scrape();
    expect(metrics).toMatch(/^hilo_audit_events_total\{.*event="admitted"\} 1$/m);
    expect(metrics).toMatch(/^hilo_tokens_today\{.*\} [1-9]/m);
    expect(metrics).not.toMatch(/alice|general|hello/);
  });
});
