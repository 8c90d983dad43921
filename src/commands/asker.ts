// The only file of the commands and the console that makes a Viewer.
import { type Place, UNTHREADED } from "../chat/types.ts";
import type { Directory } from "../directory/directory.ts";
import { Viewer } from "../directory/viewer.ts";
import { WORKSPACE } from "../ifc/label.ts";
import type { PersonId } from "../ifc/readers.ts";
import { NOTICES } from "../router/notices.ts";
import type { AuditRecord, SealedAuditRecord } from "../store/audit.ts";
import { RequestError } from "../support/errors.ts";
import { localTime } from "../support/local-time.ts";
import { problemsFor } from "./problems.ts";
import type { Services } from "./services.ts";

/** Each conversation that is looked up may cost a call to the platform. */
const MAX_LOOKED_UP = 10;

/** The console is in no conversation, so whatever needs the asker's conversation fails from it. */
const NOWHERE: Place = { conversation: "", thread: UNTHREADED };

/** Someone whom Hilo serves, and where they asked. A slash command has no thread. */
export interface Asker extends Services {
  readonly person: PersonId;
  readonly place: Place;
  /** Where it is known. */
  readonly timeZone: string | undefined;
  /** Opens what this person may read. Commands and pages have no other way to labelled content. */
  readonly viewer: Viewer;
}

/** Fails for someone whom Hilo does not serve. */
export async function askerFor(services: Services, person: PersonId, place: Place = NOWHERE): Promise<Asker> {
  const { directory } = services;
  await directory.people.find(person);
  if (!directory.people.lookup.isCurrent) {
    const refusal = "I cannot check the workspace's members just now. Try again soon.";
    throw new RequestError([refusal, ...problemsFor(services, person)].join("\n\n"));
  }
  if (!directory.people.isServed(person)) throw new RequestError(NOTICES.notServed);
  const timeZone = directory.people.get(person)?.timeZone;
  return { ...services, person, place, timeZone, viewer: new Viewer(directory, { people: [person] }) };
}

/** Puts names for the mentions in typed text that is to be stored. A private conversation stays an id. */
export async function textToKeep({ directory }: Asker, typed: string): Promise<string> {
  await lookUpChannelsIn(directory, typed);
  return new Viewer(directory, { destination: [WORKSPACE] }).withNames(typed);
}

/** Gives the records with names for the channels in their sentences, as far as the asker may know them. */
export async function openAudit(asker: Asker, sealed: readonly SealedAuditRecord[]): Promise<AuditRecord[]> {
  const records = await asker.viewer.open(sealed);
  await lookUpChannelsIn(asker.directory, records.map(({ detail }) => detail).join(" "));
  return records.map((record) => ({ ...record, detail: asker.viewer.withNames(record.detail) }));
}

/** Call this before `withNames`, which leaves a channel as an id unless its readers are known. */
export function lookUpChannelsIn(directory: Directory, text: string): Promise<void> {
  const mentioned = new Set(text.match(/(?<=<#)[\w-]+(?=>)/g));
  return directory.resolve([...mentioned].filter((id) => !directory.roster(id)).slice(0, MAX_LOOKED_UP));
}

/** A slash command can come from a conversation whose content the asker cannot read. */
export async function requireReader({ viewer, place }: Asker): Promise<void> {
  if (await viewer.allows([place.conversation])) return;
  throw new RequestError("I cannot see this conversation. Invite me to it first.");
}

/** In the asker's own time zone, where that is known. */
export function timeFor({ timeZone }: Asker, atMs: number): string {
  return localTime(atMs, timeZone);
}
