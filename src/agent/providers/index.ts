import { type Clock, SECOND_MS } from "../../support/clock.ts";
import { type Model, ModelError, type ModelErrorCode } from "../model.ts";
import type { ModelSettings } from "./provider.ts";
import { retryingModel, type TimeLimits } from "./retrying.ts";

interface ModelOptions extends Omit<TimeLimits, "patienceMs"> {
  readonly primary: ModelSettings;
  readonly fallback?: ModelSettings | undefined;
}

/** Long enough to outlast a rate limit that is counted by the minute. */
const PATIENCE_MS = 90 * SECOND_MS;
const PATIENCE_BEFORE_FALLBACK_MS = 5 * SECOND_MS;

/** For this long after the primary is unavailable, the fallback goes first and calls skip the primary's retries. */
const REST_MS = 30 * SECOND_MS;

/** When both fail, the caller gets the code that it can do most about. */
const MOST_USEFUL_FIRST: readonly ModelErrorCode[] = ["too_long", "unavailable"];

export async function createModel({ primary, fallback, ...options }: ModelOptions): Promise<Model> {
  if (!fallback) return retryingModel(primary, { ...options, patienceMs: PATIENCE_MS });
  const first = await retryingModel(primary, { ...options, patienceMs: PATIENCE_BEFORE_FALLBACK_MS });
  const second = await retryingModel(fallback, { ...options, patienceMs: PATIENCE_MS });
  return withFallback(first, second, options.clock);
}

function withFallback(primary: Model, fallback: Model, clock: Clock): Model {
  let restsUntilMs = -Infinity;
  return {
    name: primary.name,
    async complete(request) {
      const models = clock.now() < restsUntilMs ? [fallback, primary] : [primary, fallback];
      const errors: ModelError[] = [];
      for (const model of models) {
        try {
          return await model.complete(request);
        } catch (error) {
          if (!(error instanceof ModelError)) throw error;
          if (error.code === "unavailable")
            restsUntilMs = model === primary ? clock.now() + REST_MS : -Infinity;
          errors.push(error);
        }
      }
      const code = MOST_USEFUL_FIRST.find((useful) => errors.some((error) => error.code === useful));
      throw new ModelError(code ?? "rejected", errors.map((error) => error.message).join(" "));
    },
  };
}
