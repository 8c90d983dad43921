import { z } from "zod";
import { type Model, ModelError, userMessage } from "../agent/model.ts";
import { SetupError } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";

/** Long enough for a local server to load its weights, and short enough for a person who is waiting. */
const TIMEOUT_SECONDS = 90;

const confirmation = z.object({ word: z.string() });

const CONFIRM = {
  name: "confirm",
  description: "Confirms that the connection works.",
  jsonSchema: z.toJSONSchema(confirmation),
};

/** Hilo acts only through tools, so a model that answers and cannot call one would be online but silent. */
export async function proveModel(model: Model): Promise<void> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const request = {
    instructions: "This is a test of the connection. Answer only with a tool call.",
    messages: [userMessage('Call the tool "confirm" with the word "ready".')],
    tools: [CONFIRM],
    signal,
  };
  const { message } = await model.complete(request).catch((error: unknown) => {
    if (error instanceof ModelError) throw new SetupError(error.message);
    if (!signal.aborted) throw error;
    throw new SetupError(
      `The model ${model.name} did not answer within ${TIMEOUT_SECONDS} seconds. Check its server and its rate limit, or use a faster model.`,
    );
  });
  const calls = message.calls.filter((call) => call.name === CONFIRM.name);
  if (calls.some((call) => confirmation.safeParse(parseJson(call.arguments)).success)) return;
  throw new SetupError(
    `The model ${model.name} answered, but not with a valid tool call. Switch tool calling on in its server, or use another model.`,
  );
}
