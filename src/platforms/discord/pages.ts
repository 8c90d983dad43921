import { z } from "zod";
import { type Api, unlessRejected } from "./api.ts";
import { compareIds, Id, Member, Message, oldestFirst } from "./payloads.ts";

const PAGE_SIZE = 100;
const MEMBER_PAGE_SIZE = 1000;

const Messages = z.array(Message);
const ThreadMembers = z.array(z.object({ user_id: Id }));

/**
 * A channel's latest messages, oldest first, going back until one is not wanted. A channel that is gone or
 * hidden from Hilo has none.
 */
export async function latest(
  api: Api,
  channel: string,
  isWanted: (message: Message, count: number) => boolean,
): Promise<Message[]> {
  const messages: Message[] = [];
  let before: string | undefined;
  while (true) {
    const query = { limit: String(PAGE_SIZE), ...(before === undefined ? {} : { before }) };
    const page = (await unlessRejected(api.get(Messages, `/channels/${channel}/messages`, query))) ?? [];
    for (const message of page.sort(oldestFirst).reverse()) {
      if (!isWanted(message, messages.length)) return messages.reverse();
      messages.push(message);
    }
    if (page.length < PAGE_SIZE || page.at(-1)?.id === before) return messages.reverse();
    before = page.at(-1)?.id;
  }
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
