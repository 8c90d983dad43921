import type { JSONValue, LanguageModelV4Content } from "@ai-sdk/provider";
import { z } from "zod";
import type { AssistantMessage } from "../model.ts";

const providerOptions = z
  .record(z.string(), z.record(z.string(), z.custom<JSONValue>().optional()))
  .optional();

/** A reply's parts in their order, which signatures depend on. Arguments stay in the message's `calls`. */
const nativeParts = z.array(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("reasoning"), text: z.string(), providerOptions }),
    z.object({ type: z.literal("text"), text: z.string(), providerOptions }),
    z.object({ type: z.literal("call"), id: z.string(), providerOptions }),
  ]),
);

export type NativePart = z.infer<typeof nativeParts>[number];

/** Nothing is kept of a reply that has only text and calls. */
export function toNative(
  model: string,
  content: readonly LanguageModelV4Content[],
): AssistantMessage["native"] {
  const parts = content.flatMap((part): NativePart[] => {
    const providerOptions = part.providerMetadata;
    if (part.type === "tool-call") return [{ type: "call", id: part.toolCallId, providerOptions }];
    if (part.type !== "text" && part.type !== "reasoning") return [];
    return [{ type: part.type, text: part.text, providerOptions }];
  });
  const isPlain = parts.every((part) => part.type !== "reasoning" && !part.providerOptions);
  return isPlain ? undefined : { model, content: parts };
}

/** The stored parts, if `model` made them and they still agree with the message's text and calls. */
export function fromNative(model: string, message: AssistantMessage): NativePart[] | undefined {
  if (message.native?.model !== model) return undefined;
  const parts = nativeParts.safeParse(message.native.content).data;
  if (!parts) return undefined;
  const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const calls = parts.filter((part) => part.type === "call");
  return text === message.text && calls.length === message.calls.length ? parts : undefined;
}
