import { createDiscord, type DiscordOptions } from "../../../src/platforms/discord/index.ts";
import { systemClock } from "../../../src/support/clock.ts";
import { createLogger } from "../../../src/support/logger.ts";
import { type FakeDiscord, type FakeDiscordOptions, startFakeDiscord } from "../../fakes/discord/index.ts";
import type { Adapter } from "../contract.ts";

/** `options` is read at each start, so a test can change it for a restart. */
export function discord(
  options: Partial<DiscordOptions> = {},
  fakeOptions: FakeDiscordOptions = {},
): Adapter<FakeDiscord> {
  return {
    startFake: () => startFakeDiscord(fakeOptions),
    create: ({ env }) =>
      createDiscord({
        token: env.DISCORD_TOKEN,
        apiUrl: env.DISCORD_API_URL,
        clock: systemClock,
        logger: createLogger("silent"),
        ...options,
      }),
  };
}
