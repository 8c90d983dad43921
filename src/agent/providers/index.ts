import { type Clock, SECOND_MS } from "../../support/clock.ts";
import type { Logger } from "../../support/logger.ts";
import type { Model } from "../model.ts";
import { withFallback } from "./fallback.ts";
import { loadProvider, type ModelSettings } from "./provider.ts";
import { RetryingModel } from "./retrying.ts";

export type { ModelSettings };

export interface ModelOptions {
  readonly primary: ModelSettings;
  readonly fallback?: ModelSettings | undefined;
  /** For each attempt. */
  readonly timeoutMs: number;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Long enough to outlast a rate limit that is counted by the minute. */
const PATIENCE_MS = 90 * SECOND_MS;
const PATIENCE_BEFORE_FALLBACK_MS = 5 * SECOND_MS;

export async function createModel({ primary, fallback, ...options }: ModelOptions): Promise<Model> {
  const load = async (settings: ModelSettings, patienceMs: number): Promise<Model> =>
    new RetryingModel(settings, await loadProvider(settings), { ...options, patienceMs });

  if (!fallback) return load(primary, PATIENCE_MS);
  const first = await load(primary, PATIENCE_BEFORE_FALLBACK_MS);
  const second = await load(fallback, PATIENCE_MS);
  return withFallback(first, second, options.clock);
}
