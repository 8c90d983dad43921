import type { Workspace } from "../agent/workspace.ts";
import type { Delivery } from "../delivery/feature.ts";
import type { Knowledge } from "../knowledge/feature.ts";
import type { Search } from "../knowledge/search/feature.ts";
import type { Files } from "../files/files.ts";
import type { Handoffs } from "../outside/browser/handoffs.ts";
import type { Router } from "../router/router.ts";
import type { Tasks } from "../tasks/feature.ts";
import type { Schedules } from "../tasks/schedules/feature.ts";
import type { Triage } from "../tasks/triage/feature.ts";

/** The parts of one workspace, as commands and the console use them. */
export interface Services {
  readonly workspace: Workspace;
  readonly delivery: Delivery;
  readonly router: Router;
  readonly tasks: Tasks;
  readonly schedules: Schedules;
  readonly triage: Triage;
  readonly search: Search;
  readonly knowledge: Knowledge;
  readonly files: Files;
  readonly handoffs: Pick<Handoffs, "confirm">;
  /** Where the console is reached, with no slash at the end. */
  readonly consoleUrl: () => string;
  /** What is wrong with the process, a line each, for its owner. */
  readonly problems: () => string[];
}
