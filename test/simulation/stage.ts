import type { Services } from "../../src/commands/services.ts";

/** Where a simulation plays: in memory on a virtual clock, or on a real library against a fake server. */
export interface Stage {
  readonly opensFiles: boolean;
  now(): number;
  /** Lets about this much of Hilo's time go by. */
  pass(ms: number): Promise<void>;
  /** Lets faults happen, until the next rest. */
  unsettle(): void;
  /** Stops the faults, and waits until Hilo has done all that waits for no person. */
  rest(): Promise<void>;
}

const UNDER_WAY = {
  posts: "outbox",
  commands: "commands WHERE text IS NOT NULL",
  Tasks: "tasks WHERE state IN ('queued', 'running') OR is_card_stale",
  triage: "triage_queue",
  "released calls": "releases WHERE state = 'performing'",
};

const WAITING = {
  inputs: "mailbox",
  releases: "releases WHERE state = 'pending'",
  "Tasks that wait for a release": "tasks WHERE waits_for = 'release'",
};

function withRows({ workspace }: Services, tables: Record<string, string>) {
  const hasRows = (table: string) => workspace.store.statement(`SELECT 1 FROM ${table}`).get() !== undefined;
  return Object.entries(tables).flatMap(([what, table]) => (hasRows(table) ? what : []));
}

export function workUnderWay(services: Services) {
  return [...(services.router.busy.length > 0 ? ["turns"] : []), ...withRows(services, UNDER_WAY)];
}

/** All of this ends by itself once the last release has expired. */
export function workLeft(services: Services) {
  return [...workUnderWay(services), ...withRows(services, WAITING)];
}
