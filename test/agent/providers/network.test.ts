import nock from "nock";
import { afterEach, expect, test } from "vitest";
import { setUp } from "./setup.ts";

afterEach(() => nock.cleanAll());

/** nock stands before the test's own server, and plays the faults that a loopback server cannot. */
async function failing(code: string, times: number) {
  const server = await setUp("compatible");
  nock(server.settings.url!, { allowUnmocked: true })
    .post("/chat/completions")
    .times(times)
    .replyWithError(Object.assign(new Error("Scripted failure"), { code }));
  return server;
}

test("a name lookup that fails once is tried again", async () => {
  const { ask, requests, clock } = await failing("EAI_AGAIN", 1);
  await expect(ask()).resolves.toMatchObject({ message: { role: "assistant" } });
  expect(clock.waitsMs).toHaveLength(1);
  expect(requests).toHaveLength(1);
});

test.each(["ENOTFOUND", "CERT_HAS_EXPIRED"])("%s is named when it lasts", async (code) => {
  const { ask, requests } = await failing(code, 10);
  await expect(ask()).rejects.toThrow(code);
  expect(requests).toEqual([]);
});
