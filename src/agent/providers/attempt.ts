import type { LanguageModelV4Message } from "@ai-sdk/provider";
import type { Clock } from "../../support/clock.ts";
import type { ModelReply, ModelRequest, Usage } from "../model.ts";
import { generate } from "./exchange.ts";
import { type AttemptFailure, BROKE_OFF, diagnose, diagnoseFinish, SILENT } from "./failure.ts";
import type { Price } from "./price.ts";
import { fullName, type ModelSettings, type Provider } from "./provider.ts";
import { toMessage } from "./reply.ts";
import type { Silence } from "./silence.ts";
import type { Generated } from "./stream.ts";
import { toTool } from "./tools.ts";
import { toUsage, usageAtOpening } from "./usage.ts";

export type Outcome = ModelReply | AttemptFailure;

export interface AttemptNeeds {
  readonly settings: ModelSettings;
  readonly provider: Provider;
  readonly price: Price | undefined;
  readonly silence: Silence;
  readonly clock: Clock;
}

/** A request as it is sent, after any concessions. */
export interface Call {
  readonly prompt: LanguageModelV4Message[];
  readonly isStreamed: boolean;
}

/** Sends one request, and calls `onWriting` as the model writes. Rejects only with the reason of the signal. */
export async function attempt(
  { settings, provider, price, silence, clock }: AttemptNeeds,
  request: ModelRequest,
  { prompt, isStreamed }: Call,
  onWriting: () => void,
): Promise<Outcome> {
  const { signal, onFirstCall } = request;
  const model = fullName(settings);
  const tools = request.tools.map(toTool);
  const maxOutputTokens = request.maxOutputTokens ?? provider.options.maxOutputTokens;
  let outputChars = 0;
  let generated: Generated | undefined;
  let opening: unknown;

  // `AbortSignal.any` would keep a little memory for each call as long as the request's signal lives.
  signal.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  signal.addEventListener("abort", abort);
  const watch = silence.watch(abort, isStreamed && settings.acknowledgesAtOnce === true);
  const onOutput = (delta: string): void => {
    outputChars += delta.length;
    watch.wrote();
    onWriting();
  };
  const usage = (): Usage =>
    toUsage({ settings, price }, request, generated?.usage ?? usageAtOpening(opening), outputChars);

  let failure: AttemptFailure | undefined;
  try {
    const call = { ...provider.options, maxOutputTokens, prompt, tools, abortSignal: controller.signal };
    generated = await generate(provider.model, call, {
      isStreamed,
      onBytes: () => watch.heard(),
      onOutput,
      onOpeningUsage: (reported) => void (opening = reported),
      onFirstCall,
    });
    // A reply that was not streamed is written all at once.
    if (outputChars === 0 && generated.content.length > 0) onOutput(JSON.stringify(generated.content));
    failure = diagnoseFinish(generated.finishReason);
    if (!failure) return { ...toMessage(generated, request, model), usage: usage(), model };
  } catch (error) {
    failure = controller.signal.aborted ? SILENT : diagnose(error, settings, clock.now());
    if (outputChars > 0 && failure.code === "unavailable" && failure !== SILENT) failure = BROKE_OFF;
    abort();
  } finally {
    watch.stop();
    signal.removeEventListener("abort", abort);
  }

  // An error that comes before any output costs nothing.
  if (outputChars > 0 || failure === SILENT || failure.code === "refused") request.onWasted?.(model, usage());
  signal.throwIfAborted();
  return failure;
}
