import type { Channel } from "./payloads.ts";

export type ChannelKind = "text" | "announcement" | "voice" | "forum" | "public_thread" | "private_thread";

const KINDS: Readonly<Record<number, ChannelKind>> = {
  0: "text",
  2: "voice",
  5: "announcement",
  10: "public_thread",
  11: "public_thread",
  12: "private_thread",
  13: "voice",
  15: "forum",
  16: "forum",
};

const OBFUSCATED_FLAG = 1 << 17;

/** Undefined for what holds no messages, such as a category. */
export function kindOf(channel: Channel): ChannelKind | undefined {
  return KINDS[channel.type];
}

export function isThread(channel: Channel): boolean {
  const kind = kindOf(channel);
  return kind === "public_thread" || kind === "private_thread";
}

/** Discord sends a channel that Hilo may not view with a stand-in name and stand-in overwrites. */
export function isObfuscated(channel: Channel): boolean {
  return (channel.flags & OBFUSCATED_FLAG) !== 0;
}
