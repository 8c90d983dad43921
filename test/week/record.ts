import type { Said, Shown } from "../fakes/chat.ts";

export type Place = Pick<Said, "conversation" | "thread">;

/** Something that Hilo owes one post for. The scripted model puts `token` in that post. */
export interface Request extends Place {
  readonly token: string;
  readonly kind: Kind;
  readonly person: string;
  readonly askedMs: number;
  /** For a reminder. */
  readonly dueMs?: number;
  /** For a mention in an old thread: all that the thread held. */
  readonly earlier?: readonly string[];
}

export type Kind =
  | "mention"
  | "DM"
  | "follow-up"
  | "shared thread"
  | "old thread"
  | "after a start"
  | "flood"
  | "beside the flood"
  | "Task"
  | "reminder"
  | "schedule";

export interface Span {
  readonly kind: "posting outage" | "provider outage" | "short drop" | "long drop" | "down" | "wrong clock";
  readonly fromMs: number;
  readonly untilMs: number;
}

/** What was done to Hilo, and what the fakes saw of it. Nothing here comes from inside. Times are the platform's. */
export interface Record {
  readonly requests: Request[];
  readonly spans: Span[];
  readonly startsMs: number[];
  readonly health: { atMs: number; text: string }[];
  /** For each mention in an old thread, the first prompt that asked for its answer. */
  readonly prompts: Map<string, string>;
  readonly historyCallsMs: number[];
  /** Backfill cannot be over before it has made this many: one for each channel and each thread. */
  readonly callsOfBackfill: number;
  /** Answers of 429, by method. */
  readonly limited: Map<string, number>;
  /** All that Hilo ever showed, and its messages as they stand. */
  readonly shown: readonly Shown[];
  readonly posts: readonly Shown[];
  /** How many hourglasses show in Slack now. Discord ends its sign of typing by itself. */
  readonly hourglasses: () => number;
  /** Set where the platform lists no DMs. When Hilo asked it to open one. */
  readonly dmsOpenedMs: number[] | undefined;
  /** Hilo may tell the owner of its problems here. */
  readonly ownersDm: string;
}
