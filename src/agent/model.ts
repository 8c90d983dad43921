export type Content =
  /** `cache` marks the end of a prefix that later prompts will repeat. */
  | { readonly kind: "text"; readonly text: string; readonly cache?: boolean }
  | { readonly kind: "image"; readonly mediaType: string; readonly base64: string };

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** As the model wrote them, so perhaps not JSON. */
  readonly arguments: string;
}

export interface AssistantMessage {
  readonly role: "assistant";
  readonly text: string;
  readonly calls: readonly ToolCall[];
  /** Reasoning and signatures as JSON, sent back only to the model that made them. */
  readonly native?: { readonly model: string; readonly content: unknown } | undefined;
}

export interface ToolMessage {
  readonly role: "tool";
  readonly callId: string;
  readonly text: string;
  readonly isError?: boolean | undefined;
  readonly images?: readonly Extract<Content, { kind: "image" }>[] | undefined;
}

/** Plain JSON that belongs to no provider, so that a stored run can go on with any model. */
export type Message =
  { readonly role: "user"; readonly content: readonly Content[] } | AssistantMessage | ToolMessage;

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly jsonSchema: object;
}

export interface ModelRequest {
  readonly instructions: string;
  readonly messages: readonly Message[];
  readonly tools: readonly ToolSpec[];
  readonly signal: AbortSignal;
}

export interface Usage {
  /** All of the prompt, the cached part included. */
  readonly inputTokens: number;
  readonly cachedTokens: number;
  readonly outputTokens: number;
}

export interface ModelReply {
  readonly message: AssistantMessage;
  readonly usage: Usage;
  /** The one that answered, which may be the fallback. */
  readonly model: string;
}

export interface Model {
  /** As in `HILO_MODEL`. */
  readonly name: string;
  /** Fails with a `ModelError` once its retries are spent, or with the signal's reason. */
  complete(request: ModelRequest): Promise<ModelReply>;
}

/**
 * - `unavailable`: time-outs, 429s, 5xx or malformed replies, through every retry.
 * - `too_long`: the prompt is larger than the model's window.
 * - `rejected`: a bad key, an unknown model, or any other request that will never succeed.
 */
export type ModelErrorCode = "unavailable" | "too_long" | "rejected";

/** Its message names the cause and the fix. It holds no part of a prompt and no key. */
export class ModelError extends Error {
  override readonly name = "ModelError";
  readonly code: ModelErrorCode;

  constructor(code: ModelErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function userMessage(text: string, more: readonly Content[] = []): Message {
  return { role: "user", content: [{ kind: "text", text }, ...more] };
}
