import { type DestinationStream, type Logger, pino } from "pino";

export type { Logger };

/** Log an error as `{ err }`. Logs hold ids, codes and counts: never message text, and never a secret. */
export function createLogger(level: string, destination?: DestinationStream): Logger {
  return pino({ level, base: undefined, serializers: { err: describeError } }, destination);
}

/** Libraries put request bodies and tokens in an error's message and fields, so only its outline is kept. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = error.stack?.split("\n").filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line));
  return {
    type: error.name,
    code: "code" in error ? error.code : undefined,
    message: error.name === "SetupError" ? error.message : undefined,
    frames: frames?.slice(0, 6).map((frame) => frame.trim()),
  };
}
