// Discord lists no DMs for a bot, so history cannot show a first DM that came while Hilo was down. But a session
// outlives its process by a few minutes, and resuming it replays what was missed. Hilo takes only the DMs' ids from
// that: it needs a new session anyway, since only that describes the guilds.
import type { SessionInfo } from "@discordjs/ws";
import { z } from "zod";
import type { Host } from "../../chat/port.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { within } from "../../support/within.ts";
import { DmBook } from "./dm-book.ts";
import { Gateway } from "./gateway.ts";
import { Id, timeOf, User } from "./payloads.ts";
import type { Session } from "./session.ts";

const KEY = "discord:session";
const LONGEST_WAIT_MS = 5 * SECOND_MS;

const Stored = z.object({
  sessionId: z.string(),
  sequence: z.number(),
  resumeURL: z.string(),
  shardId: z.number(),
  shardCount: z.number(),
});
const DirectMessage = z.object({ id: Id, channel_id: Id, author: User, guild_id: z.null().optional() });

export function noteSession(host: Host, session: SessionInfo): void {
  const value = JSON.stringify(session);
  // The host keeps what it cannot store yet.
  if (value !== host.recall(KEY)) host.remember(KEY, value).catch(() => {});
}

/** Notes the DMs that the last process's session is told of, until `connect` has begun a new one. */
export async function withEarlierSession(
  { api, host, clock, logger }: Pick<Session, "api" | "host" | "clock" | "logger">,
  token: string,
  connect: () => Promise<void>,
): Promise<void> {
  const stored = host.recall(KEY);
  if (stored === undefined) return connect();
  const dms = new DmBook(host);
  const earlier = new Gateway(logger, Stored.parse(JSON.parse(stored)));
  // If the session is over, the library would go on to begin another.
  const giveUp = (): void => void earlier.close();
  const replayed = earlier.connect(api, token, {
    dispatch(name, data) {
      const dm = name === "MESSAGE_CREATE" ? DirectMessage.safeParse(data).data : undefined;
      if (dm && !dm.author.bot) void dms.missed(dm.author.id, dm.channel_id, timeOf(dm.id));
    },
    interrupted: giveUp,
    failed: giveUp,
  });
  try {
    await within(clock, LONGEST_WAIT_MS, replayed.catch(giveUp));
    await connect();
  } finally {
    giveUp();
  }
}
