import type { Generated } from "kysely";
import type { Settlement } from "./log.ts";

export type ReleaseState =
  /** Its prompt waits a moment for the other Tasks of its request. */
  | "gathering"
  | "pending"
  /** Its prompt could not be delivered, and it is about to be settled for that reason. */
  | "unreachable"
  /** Approved, and to be carried out after those before it. */
  | "due"
  /** Approved, and its outside call is under way. */
  | "performing"
  | Settlement;

export interface DeliveryTables {
  /** Effects that are not yet on the platform. A row goes when it is delivered or has failed for good. */
  outbox: {
    id: Generated<number>;
    workspace: string;
    conversation: string;
    thread: string;
    key: string;
    /** JSON: `Proposal<ChatEffect>` */
    proposal: string;
    /** JSON: `Origin` */
    origin: string | null;
    run: string | null;
    entry: number | null;
    /** JSON: the rendered texts, fixed once the first of several parts is posted. */
    texts: string | null;
    parts_done: number;
    first_message: string | null;
    at_ms: number;
  };
  /** The messages and files that a reply became, so that it can be edited or deleted. They go with its entry. */
  post_parts: {
    entry: number;
    position: number;
    /** The one that it was posted to. At the top of a channel, that is not the thread of its entry. */
    thread: string;
    message: string;
    is_file: 0 | 1;
    /** JSON: the people for whom the reply was made. */
    people: string;
    /** The run that made it. */
    run: string | null;
  };
  /** The messages that are edited in place, by the name that their maker gave them. */
  cards: { workspace: string; name: string; message: string };
  /** One row for each effect. Those of one prompt share a code. */
  releases: {
    id: Generated<number>;
    workspace: string;
    code: string;
    state: ReleaseState;
    /** Null until one of its named approvers has answered. */
    approver: string | null;
    is_named: 0 | 1;
    /** For its audit records: what the effect is, and who may know that. */
    title: string;
    label: string;
    /** JSON: `Proposal`, with its release. Emptied once it is settled. */
    proposal: string | null;
    /** JSON: the rest of `Asked`. Emptied with it. */
    context: string | null;
    /** The id of the Task or trigger that it made. */
    made: string | null;
    /** JSON: `Origin` */
    origin: string;
    run: string;
    run_kind: string;
    conversation: string;
    thread: string;
    card: string;
    expires_ms: number;
  };
  /** See `StoredPrompt`. `people` is JSON. */
  release_prompts: {
    workspace: string;
    code: string;
    conversation: string;
    thread: string;
    people: string;
    text: string;
    label: string;
    outcome: string;
  };
}
