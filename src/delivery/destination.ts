import type { Run } from "../agent/run.ts";
import { findSource } from "../agent/workspace.ts";
import { type Place, UNTHREADED } from "../chat/types.ts";
import { placeOf } from "../store/entry.ts";
import { RequestError } from "../support/errors.ts";

/** Turns a `to` argument into a thread. A channel that the requester cannot read does not exist. */
export async function findDestination(run: Run, to: string): Promise<Place> {
  const name = to.trim().replace(/^<([@#][\w-]+)>$/, "$1");
  if (name.toLowerCase() === "here") return run.place;
  if (name.startsWith("#")) return channelNamed(run, name.slice(1));
  if (name.startsWith("@")) return dmWith(run, name.slice(1));

  const source = await findSource(run, name, run.reach).catch((error) => {
    if (!(error instanceof RequestError)) throw error;
  });
  if (source?.place) return placeOf(source.place);
  throw new RequestError(
    `${JSON.stringify(to)} is no destination. Use "here", "#channel", "@person" or a ref.`,
  );
}

async function channelNamed({ workspace, requesters }: Run, name: string): Promise<Place> {
  const { directory } = workspace;
  const candidates = (await directory.conversations.named(name)).map((id) => ({ id, label: [id] }));
  const [channel, ...namesakes] = await directory.readable({ people: requesters }, candidates);
  if (!channel)
    throw new RequestError(`There is no channel #${name} that the requester can read and Hilo is in.`);
  if (namesakes.length > 0)
    throw new RequestError(`Several channels are named #${name}. Ask the requester to link it.`);
  return { conversation: channel.id, thread: UNTHREADED };
}

async function dmWith(run: Run, name: string): Promise<Place> {
  const { directory } = run.workspace;
  // A guest may not know who else is in the workspace.
  const mayWriteToAnyone = run.requesters.every((person) => directory.fullMembers.has(person));
  const [person, ...namesakes] = directory.people
    .named(name)
    .filter(({ id, isBot }) => !isBot && (mayWriteToAnyone || run.requesters.includes(id)));
  if (!person) throw new RequestError(`There is nobody named @${name} whom the requester can write to.`);
  if (namesakes.length > 0) throw new RequestError(`Several people are named ${name}. Use a handle.`);

  const conversation = await directory.conversations.dmWith(person.id);
  return conversation === run.place.conversation ? run.place : { conversation, thread: UNTHREADED };
}
