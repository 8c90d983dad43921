import type { Said } from "../../fakes/chat.ts";
import type { SavedWorkspace } from "../../fakes/slack/workspace.ts";

export const CREDENTIAL = "not-a-real-key";

type Work =
  "schedule" | "running" | "waiting" | "unreported" | "calling" | "outbox" | "interrupted" | "mailbox";

/** What a test must know besides the data folder. */
export interface Notes {
  readonly writtenAtMs: number;
  readonly ids: Record<"alice" | "bob" | "general" | "board", string>;
  /** The message that asked for each thing, with the id of the item that it made. */
  readonly said: Record<Work, Said> & Record<"memory" | "privateMemory" | "fact", Said & { item: string }>;
  /** Their prompts. */
  readonly releases: Record<"post" | "call", Said & { code: string }>;
  readonly bobsCookie: string;
  readonly slack: SavedWorkspace;
}

/** The content of hilo.yaml. */
export function optionsFor(url: string) {
  const tools = { note: { method: "POST", path: "/notes" } };
  const crm = { kind: "api", url, headers: { "X-Key": "$secret(crm)" }, audience: "workspace", tools };
  return { connectors: { crm } };
}
