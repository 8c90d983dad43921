import type { Services } from "../commands/services.ts";
import type { Outside } from "../outside/outside.ts";
import type { Basics } from "../store/records.ts";
import type { Trial } from "./trial.ts";

export interface ConsoleOptions {
  readonly address: { readonly host: string; readonly port: number };
  /** Where people reach it, if that is not on this machine. */
  readonly publicUrl: string | undefined;
  readonly basics: Basics;
  readonly workspaces: ReadonlyMap<string, Services>;
  readonly outside: Pick<Outside, "handoffs">;
  /** Set while no platform is configured. */
  readonly trial: Trial | undefined;
  readonly isHealthy: () => boolean;
}
