import { z } from "zod";
import { type Api, unlessRejected } from "./api.ts";
import { compareIds, Id, Member, Message } from "./payloads.ts";

const PAGE_SIZE = 100;
const MEMBER_PAGE_SIZE = 1000;

const Messages = z.array(Message);
const ThreadMembers = z.array(z.object({ user_id: Id }));

/** A channel's messages, newest first. One that is gone or closed to Hilo has none. */
async function* newestFirst(api: Api, channel: string): AsyncGenerator<Message> {
  let before: string | undefined;
  while (true) {
    const query = { limit: String(PAGE_SIZE), ...(before === undefined ? {} : { before }) };
    const page = (await unlessRejected(api.get(Messages, `/channels/${channel}/messages`, query))) ?? [];
    yield* page.sort((first, second) => compareIds(second.id, first.id));
    if (page.length < PAGE_SIZE || page.at(-1)?.id === before) return;
    before = page.at(-1)?.id;
  }
}

/** A channel's latest messages, oldest first, back to the first one that is not `wanted`. */
export async function latest(
  api: Api,
  channel: string,
  isWanted: (message: Message, count: number) => boolean,
): Promise<Message[]> {
  const messages: Message[] = [];
  for await (const message of newestFirst(api, channel)) {
    if (!isWanted(message, messages.length)) break;
    messages.push(message);
  }
  return messages.reverse();
}

export function listMembers(api: Api, guild: string): Promise<Member[]> {
  const page = (query: Record<string, string>): Promise<Member[]> =>
    api.get(z.array(Member), `/guilds/${guild}/members`, query);
  return inOrderOfId(MEMBER_PAGE_SIZE, page, (member) => member.user.id);
}

export async function listThreadMembers(api: Api, thread: string): Promise<Set<string>> {
  const page = (query: Record<string, string>): Promise<{ user_id: string }[]> =>
    api.get(ThreadMembers, `/channels/${thread}/thread-members`, { ...query, with_member: "true" });
  const members = await inOrderOfId(PAGE_SIZE, page, (member) => member.user_id);
  return new Set(members.map((member) => member.user_id));
}

async function inOrderOfId<T>(
  size: number,
  fetchPage: (query: Record<string, string>) => Promise<T[]>,
  idOf: (item: T) => string,
): Promise<T[]> {
  const items: T[] = [];
  let after = "0";
  while (true) {
    const page = await fetchPage({ limit: String(size), after });
    items.push(...page);
    const last = page.map(idOf).sort(compareIds).at(-1) ?? after;
    if (page.length < size || last === after) return items;
    after = last;
  }
}
