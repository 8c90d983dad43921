import type { LRUCache } from "lru-cache";
import type { Host } from "../../chat/port.ts";
import type { Logger } from "../../support/logger.ts";
import type { SlackApi } from "./api.ts";
import type { Identity, SlackSettings } from "./setup.ts";

/** What the parts of one connection share. */
export interface Session extends SlackSettings {
  readonly logger: Logger;
  readonly api: SlackApi;
  readonly self: Identity;
  readonly host: Host;
  readonly stopped: AbortSignal;
  /** The ids of Hilo's own messages as the socket brought them back, by mark. History can lag behind it. */
  readonly echoes: LRUCache<string, string>;
  /** A DM has no thread to carry a status, so the id of its latest message is kept for the hourglass. */
  readonly latestInDm: Map<string, string>;
}
