import { createSlack } from "../../../src/platforms/slack/index.ts";
import { systemClock } from "../../../src/support/clock.ts";
import { createLogger } from "../../../src/support/logger.ts";
import { startFakeSlack } from "../../fakes/slack/index.ts";
import type { Adapter } from "../contract.ts";

export const slack: Adapter = {
  startFake: () => startFakeSlack(),
  create: ({ env }) =>
    createSlack({
      botToken: env.SLACK_BOT_TOKEN ?? "",
      appToken: env.SLACK_APP_TOKEN ?? "",
      apiUrl: env.SLACK_API_URL,
      clock: systemClock,
      logger: createLogger("silent"),
    }),
};
