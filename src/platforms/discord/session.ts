import type { Host } from "../../chat/port.ts";
import type { PersonId } from "../../ifc/readers.ts";
import type { Clock } from "../../support/clock.ts";
import type { Logger } from "../../support/logger.ts";
import type { Api } from "./api.ts";
import type { DmBook } from "./dm-book.ts";
import type { Gateway } from "./gateway.ts";
import type { Receipts } from "./receipts.ts";

/** What the guilds of one connection share. */
export interface Session {
  readonly self: PersonId;
  readonly application: string;
  readonly api: Api;
  readonly apiUrl: string | undefined;
  readonly gateway: Gateway;
  readonly host: Host;
  readonly dms: DmBook;
  readonly receipts: Receipts;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Whether this is the only guild that Hilo and the person share. */
  isOnlyIn(person: PersonId, guild: string): boolean;
}
