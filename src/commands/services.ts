import type { Spend } from "../agent/spend.ts";
import type { MessageLinks } from "../chat/port.ts";
import type { Releases } from "../delivery/releases.ts";
import type { Directory } from "../directory/directory.ts";
import type { Files } from "../files/files.ts";
import type { Knowledge } from "../knowledge/knowledge.ts";
import type { Finder } from "../knowledge/search/finder.ts";
import type { PersonalConnections } from "../outside/connectors/personal.ts";
import type { Handoffs } from "../outside/handoffs.ts";
import type { Router } from "../router/router.ts";
import type { Jobs } from "../sandbox/jobs.ts";
import type { SignIns } from "../store/sign-ins.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
import type { Health } from "../support/health.ts";
import type { Logger } from "../support/logger.ts";
import type { TaskAccess } from "../tasks/access.ts";
import type { Waivers } from "../tasks/research/waivers.ts";
import type { TriggerAccess } from "../tasks/triggers/access.ts";
import type { Webhooks } from "../tasks/triggers/webhooks.ts";
import type { Triage } from "../tasks/triage/triage.ts";

/** What commands and the console may use of one workspace. None of it gives labelled content without a viewer. */
export interface Services {
  readonly store: Store;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly directory: Directory;
  readonly chat: MessageLinks & { readonly name: string };
  readonly spend: Pick<Spend, "modelName" | "tokensToday" | "dailyTokens" | "dollarsToday" | "dailyDollars">;
  readonly router: Pick<Router, "busy" | "paused" | "stop">;
  readonly releases: Pick<Releases, "decide" | "awaiting" | "pendingCount" | "stop">;
  readonly tasks: TaskAccess;
  readonly triggers: TriggerAccess;
  readonly webhooks: Pick<Webhooks, "receive">;
  readonly triage: Pick<Triage, "switch" | "isOn" | "hasBudget">;
  readonly waivers: Pick<Waivers, "switch" | "isFree">;
  readonly search: Pick<Finder, "query">;
  readonly knowledge: Knowledge;
  readonly files: Pick<Files, "ofTask" | "byRef" | "bytes">;
  readonly handoffs: Pick<Handoffs, "confirm">;
  readonly connections: Pick<PersonalConnections, "list" | "add" | "remove">;
  readonly jobs: Pick<Jobs, "queue">;
  readonly signIns: SignIns;
  readonly waitingPosts: () => number;
  /** Where the console is reached, with no slash at the end. */
  readonly consoleUrl: () => string;
  readonly health: Health;
}
