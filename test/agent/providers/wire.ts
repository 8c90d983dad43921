export const PROVIDERS = ["anthropic", "openai", "google", "compatible"] as const;
export type ProviderName = (typeof PROVIDERS)[number];

export const NAMES = {
  anthropic: "claude-sonnet-4-5",
  openai: "gpt-5",
  google: "gemini-3-pro-preview",
  compatible: "local",
};

export function completion(message: object, finishReason = "stop", usage?: object) {
  const choice = { index: 0, message: { role: "assistant", ...message }, finish_reason: finishReason };
  return { id: "chatcmpl-1", object: "chat.completion", choices: [choice], usage };
}

export function chatCall(id: string, args: string) {
  return { id, type: "function", function: { name: "read", arguments: args } };
}

/**
 * The same answer in each provider's format: reasoning that carries the word SEAL, the text "Looking.", and
 * one call. Of 100 input tokens 60 were cached, and 20 came out.
 */
export const ANSWERS = {
  anthropic: {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: NAMES.anthropic,
    content: [
      { type: "thinking", thinking: "Hm.", signature: "SEAL" },
      { type: "text", text: "Looking." },
      { type: "tool_use", id: "toolu_01A", name: "read", input: { ref: "m1" } },
    ],
    stop_reason: "tool_use",
    stop_sequence: null,
    usage: {
      input_tokens: 10,
      cache_creation_input_tokens: 30,
      cache_read_input_tokens: 60,
      output_tokens: 20,
    },
  },
  openai: {
    id: "resp_1",
    object: "response",
    created_at: 1,
    status: "completed",
    model: NAMES.openai,
    output: [
      { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SEAL" },
      {
        type: "message",
        id: "msg_1",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text: "Looking.", annotations: [] }],
      },
      { type: "function_call", id: "fc_1", call_id: "call_A", name: "read", arguments: '{"ref":"m1"}' },
    ],
    usage: {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60 },
      output_tokens: 20,
      output_tokens_details: { reasoning_tokens: 5 },
    },
  },
  google: {
    candidates: [
      {
        content: {
          role: "model",
          parts: [
            { text: "Looking." },
            { functionCall: { name: "read", args: { ref: "m1" } }, thoughtSignature: "SEAL" },
          ],
        },
        finishReason: "STOP",
      },
    ],
    usageMetadata: {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 15,
      thoughtsTokenCount: 5,
      totalTokenCount: 120,
    },
  },
  compatible: completion(
    {
      content: "Looking.",
      reasoning_content: "SEAL",
      tool_calls: [chatCall("functions.read:0", '{"ref":"m1"}')],
    },
    "tool_calls",
    { prompt_tokens: 100, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 60 } },
  ),
};

/** An error in the provider's own envelope. */
export function errorBody(provider: ProviderName, message: string) {
  if (provider === "anthropic") return { type: "error", error: { type: "invalid_request_error", message } };
  if (provider === "google") return { error: { code: 400, message, status: "INVALID_ARGUMENT" } };
  return { error: { message, type: "invalid_request_error", param: null, code: null } };
}

export const TOO_LONG = {
  anthropic: "prompt is too long: 209353 tokens > 200000 maximum",
  openai: "Your input exceeds the context window of this model.",
  google: "The input token count (34000) exceeds the maximum number of tokens allowed (32768).",
  compatible: "the request exceeds the available context size, try increasing it",
};

export const BAD_REASONING = {
  anthropic: "messages.1.content.0: Invalid `signature` in `thinking` block",
  openai: "The encrypted content for item rs_1 could not be verified.",
  google: "Corrupted thought signature.",
  compatible: "property 'reasoning_content' is unsupported",
};
