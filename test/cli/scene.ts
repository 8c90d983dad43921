import { expect, onTestFinished } from "vitest";
import { startFakeDiscord } from "../fakes/discord/index.ts";
import { call, type Script, send, startFakeModel } from "../fakes/model.ts";
import { startFakeSlack } from "../fakes/slack/index.ts";
import { temporaryFolder } from "../harness.ts";
import { type Ended, runHilo, spawnHilo } from "../process.ts";

export const workingModel: Script = ({ tools }) =>
  tools.includes("confirm") ? call("confirm", { word: "ready" }) : send("Noted.");

/** A folder to run the real `hilo` in, with a fake Slack and a fake model. */
export async function setUpScene() {
  const cwd = temporaryFolder();
  const slack = await startFakeSlack();
  const model = await startFakeModel(workingModel);
  onTestFinished(async () => {
    await Promise.all([slack.close(), model.close()]);
  });
  const env = { ...slack.env, ...model.env, HILO_PORT: "0" };

  return {
    cwd,
    slack,
    model,
    env,
    alice: slack.addPerson("alice"),
    general: slack.addChannel("general"),
    run: (args: string[], more: Record<string, string> = {}) =>
      runHilo(args, { cwd, env: { ...env, ...more } }),
    spawn: async (more: Record<string, string> = {}) => {
      const hilo = await spawnHilo({ cwd, env: { ...env, ...more } });
      onTestFinished(async () => {
        await hilo.kill();
      });
      return hilo;
    },
  };
}

export async function addDiscord() {
  const discord = await startFakeDiscord();
  onTestFinished(() => discord.close());
  return discord;
}

export function expectOneLine(ended: Ended, fix: RegExp) {
  expect(ended.stderr).toMatch(/^hilo: [^\n]+\n$/);
  expect(ended.stderr).toMatch(fix);
  expect(ended.code).toBe(1);
}
