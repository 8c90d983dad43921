import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { diagnoseSlack } from "../../../src/platforms/slack/diagnose.ts";
import { slackCreateLink, slackManifest } from "../../../src/platforms/slack/manifest.ts";
import type { FakeSlack } from "../../fakes/slack/index.ts";
import { METHODS } from "../../fakes/slack/methods.ts";
import { connect, connected, installedSlack, manifest, settingsFor } from "./harness.ts";

function withoutScope(slack: FakeSlack, scope: string) {
  slack.app.scopes = slack.app.scopes?.filter((granted) => granted !== scope);
}

const FAULTS: [name: string, cause: (slack: FakeSlack) => object | void, fix: RegExp][] = [
  [
    "swapped tokens",
    ({ env }) => ({ botToken: env.SLACK_APP_TOKEN, appToken: env.SLACK_BOT_TOKEN }),
    /are swapped/,
  ],
  ["a user token", () => ({ botToken: "xoxp-1" }), /SLACK_BOT_TOKEN must start with xoxb-/],
  ["a token with a line break", () => ({ appToken: "xapp-1\n" }), /SLACK_APP_TOKEN must start with xapp-/],
  ["a revoked bot token", () => ({ botToken: "xoxb-old" }), /SLACK_BOT_TOKEN.*OAuth & Permissions/],
  ["a revoked app token", () => ({ appToken: "xapp-old" }), /SLACK_APP_TOKEN.*connections:write/],
  ["a missing scope", (slack) => withoutScope(slack, "groups:read"), /lacks groups:read.*reinstall/],
  ["Socket Mode off", (slack) => void (slack.app.socketMode = false), /Socket Mode is off/],
  ["a token for a whole organisation", (slack) => void (slack.app.isOrgWide = true), /serves one workspace/],
  [
    "a Slack that is down",
    (slack) => void (slack.fault = () => "server_error"),
    /could not connect.*SLACK_API_URL/,
  ],
];

describe.each(FAULTS)("%s", (_, cause, fix) => {
  test("stops the start with one line that names the fix", async () => {
    const slack = await installedSlack();
    const error = await connect(slack, { ...cause(slack) }).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "SetupError", message: expect.stringMatching(fix) });
    expect(error.message).not.toMatch(/\n|xoxb-\w|xapp-\w/);
  });

  test("is found by the diagnosis", async () => {
    const slack = await installedSlack();
    const results = await diagnoseSlack({ ...settingsFor(slack), ...cause(slack) });
    expect(results).toContainEqual(
      expect.objectContaining({ ok: false, detail: expect.stringMatching(fix) }),
    );
  });
});

test("the diagnosis passes once Hilo is invited somewhere, and opens no socket", async () => {
  const slack = await installedSlack();
  const failures = async () => (await diagnoseSlack(settingsFor(slack))).filter((result) => !result.ok);
  expect(await failures()).toMatchObject([{ detail: expect.stringContaining("/invite @Hilo") }]);
  slack.addChannel("general");
  expect(await failures()).toEqual([]);
  expect(slack.sockets.connections).toBe(0);
});

test("starting takes two calls, and a scope that one feature needs is only a warning", async () => {
  const slack = await installedSlack();
  withoutScope(slack, "reactions:write");
  const hilo = await connect(slack);
  expect(Object.fromEntries(slack.calls)).toEqual({ "auth.test": 1, "apps.connections.open": 1 });
  expect(hilo.logs.join()).toContain("lacks reactions:write");
});

test("an app from an earlier manifest works, and is told what each newer scope adds", async () => {
  const slack = await installedSlack();
  withoutScope(slack, "reactions:read");
  withoutScope(slack, "usergroups:read");
  const said = slack.say(slack.owner, slack.addChannel("general"), "hello");
  const { chat, logs } = await connect(slack);
  expect(logs.join()).not.toContain("lacks");
  await expect(chat.rosters.groups()).rejects.toThrow("scope usergroups:read");
  await expect(chat.history.reactions(said, said.id)).rejects.toThrow("scope reactions:read");
  const detail = expect.stringMatching(/who reacted.*reactions:read.*user groups.*usergroups:read/);
  expect(await diagnoseSlack(settingsFor(slack))).toContainEqual({ check: "Slack scopes", ok: true, detail });
});

test("an app that is no agent shows work as an hourglass, and is told what it could gain and lose", async () => {
  const slack = await installedSlack();
  withoutScope(slack, "assistant:write");
  const said = slack.say(slack.owner, slack.addChannel("general"), "hello");
  (await connect(slack)).chat.poster.showWorking(said);
  await expect.poll(() => slack.working).toHaveLength(1);
  expect(slack.calls.has("agents.sessions.setStatus")).toBe(false);
  const detail = expect.stringMatching(/hilo manifest --agent.*Stop button.*no guest/);
  expect(await diagnoseSlack(settingsFor(slack))).toContainEqual({
    check: "Slack manifest",
    ok: true,
    detail,
  });
});

test("a second Hilo on the same app is warned that they share its events", async () => {
  const { slack, hilo: first } = await connected();
  const second = await connect(slack);
  expect(first.logs.join()).not.toContain("Another socket");
  expect(second.logs.join()).toContain("Another socket");
});

describe("while running", () => {
  test("a revoked bot token stops the platform, once", async () => {
    const { slack, hilo, rosters } = await connected();
    slack.app.validTokens.delete(slack.env.SLACK_BOT_TOKEN);
    await Promise.allSettled([rosters.people(), rosters.channels()]);
    expect(hilo.failures).toMatchObject([{ message: expect.stringContaining("SLACK_BOT_TOKEN") }]);
  });

  test("a revoked app token stops the platform at the next reconnection", async () => {
    const { slack, hilo } = await connected();
    slack.app.validTokens.delete(slack.env.SLACK_APP_TOKEN);
    slack.sockets.drop();
    await expect
      .poll(() => hilo.failures)
      .toMatchObject([{ message: expect.stringContaining("SLACK_APP_TOKEN") }]);
  });

  test("uninstalling stops the platform, and revoking someone else's token does not", async () => {
    const { slack, hilo } = await connected();
    slack.emit({ type: "tokens_revoked", tokens: { oauth: [slack.owner] } });
    await slack.settled();
    expect(hilo.failures).toEqual([]);
    slack.emit({ type: "app_uninstalled" });
    await expect.poll(() => hilo.failures).toHaveLength(1);
  });
});

describe("the manifest", () => {
  const folder = new URL("../../../src/platforms/slack/", import.meta.url);
  const source = (file: string) => readFileSync(new URL(file, folder), "utf8");
  const found = (text: string, pattern: RegExp) => [...new Set(text.match(pattern))];

  test("has the scope of every method that the adapter names", () => {
    const code = readdirSync(folder).map(source).join("\n");
    const methods = found(code, /(?<=")(?!message\.|apps\.)[a-z]+(?:\.[a-zA-Z]+)+(?=")/g);
    expect(methods.toSorted()).toEqual(Object.keys(METHODS).toSorted());

    const perKind = ["channels", "groups", "im", "mpim"].flatMap((kind) => [
      `${kind}:read`,
      `${kind}:history`,
    ]);
    const needed = methods.flatMap((method) => METHODS[method]?.[0] ?? []);
    const forEvents = ["app_mentions:read", "commands", "assistant:write"];
    expect(new Set(manifest.oauth_config.scopes.bot)).toEqual(new Set([...needed, ...perKind, ...forEvents]));
  });

  test("subscribes to every event that the adapter reads", () => {
    // `app_rate_limited` comes without a subscription.
    const handled = found(source("events.ts"), /(?<=case "|\btype === ")(?!message"|app_rate_limited")\w+/g);
    const messages = ["message.channels", "message.groups", "message.im", "message.mpim"];
    expect(handled).toContain("user_change");
    expect(manifest.settings.event_subscriptions.bot_events).toEqual(
      expect.arrayContaining([...handled, ...messages]),
    );
  });

  test("declares no agent unless asked to, since Slack would shut guests out", () => {
    expect(JSON.stringify(slackManifest()) + slackCreateLink()).not.toMatch(/agent_|assistant/);
  });

  test("is in the create link", () => {
    expect(JSON.parse(new URL(slackCreateLink(true)).searchParams.get("manifest_json") ?? "")).toEqual(
      manifest,
    );
  });
});
