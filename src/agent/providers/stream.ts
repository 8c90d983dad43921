import type {
  LanguageModelV4Content,
  LanguageModelV4GenerateResult,
  LanguageModelV4Reasoning,
  LanguageModelV4StreamPart,
  LanguageModelV4Text,
} from "@ai-sdk/provider";
import type { ModelRequest, ToolCall } from "../model.ts";

export type Generated = Pick<LanguageModelV4GenerateResult, "content" | "finishReason" | "usage">;

export interface Listeners extends Pick<ModelRequest, "onFirstCall"> {
  /** Told of each piece that the model writes: text, reasoning, or a call's arguments. */
  readonly onOutput: (delta: string) => void;
  /** Told of Anthropic's count of the prompt, which comes first. The others count only at their finish. */
  readonly onOpeningUsage: (usage: unknown) => void;
}

/** Gathers a reply from its stream. Fails with the first error in it, or if it ends before its finish. */
export async function readStream(
  stream: ReadableStream<LanguageModelV4StreamPart>,
  { onOutput, onOpeningUsage, onFirstCall }: Listeners,
): Promise<Generated> {
  const content: LanguageModelV4Content[] = [];
  const blocks = new Map<string, LanguageModelV4Text | LanguageModelV4Reasoning>();
  let firstCall: ToolCall | undefined;
  let generated: Generated | undefined;

  // After a failure the caller aborts the request, which ends the stream from its source.
  for await (const part of stream.values({ preventCancel: true })) {
    if ("delta" in part) onOutput(part.delta);
    switch (part.type) {
      case "text-start":
      case "reasoning-start": {
        const type = part.type === "text-start" ? "text" : "reasoning";
        const block = { type, text: "", providerMetadata: part.providerMetadata } as const;
        blocks.set(part.id, block);
        content.push(block);
        break;
      }
      case "text-delta":
      case "reasoning-delta":
      case "text-end":
      case "reasoning-end": {
        const block = blocks.get(part.id);
        if (block && "delta" in part) block.text += part.delta;
        // A signature may come with any part of its block.
        if (block && part.providerMetadata) block.providerMetadata = part.providerMetadata;
        break;
      }
      case "tool-input-start":
        firstCall ??= { id: part.id, name: part.toolName, arguments: "" };
        break;
      case "tool-input-delta":
        if (firstCall?.id !== part.id) break;
        firstCall = { ...firstCall, arguments: firstCall.arguments + part.delta };
        onFirstCall?.(firstCall);
        break;
      case "tool-call":
        content.push(part);
        break;
      case "custom":
        if (part.kind === "anthropic.message_start") onOpeningUsage(part.providerMetadata?.anthropic?.usage);
        break;
      case "finish":
        generated = { content, finishReason: part.finishReason, usage: part.usage };
        break;
      case "error":
        throw part.error;
      default:
    }
  }
  if (generated && generated.finishReason.unified !== "interrupted") return generated;
  throw new Error("The stream ended before its finish.");
}
