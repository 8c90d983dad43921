import { ChatError, tooLarge } from "../../chat/errors.ts";
import { LOCAL_SELF, type LocalMessage } from "../../chat/local.ts";
import type { HistoryReader, RosterReader } from "../../chat/port.ts";
import { type ChatMessage, UNTHREADED } from "../../chat/types.ts";
import type { Messages } from "./messages.ts";
import { allConversations, dmOf, type Team } from "./team.ts";

export function rostersOf(team: Team): RosterReader {
  return {
    people: async () => [...team.people],
    person: async (id) => team.people.find((person) => person.id === id),
    channels: async () => team.channels.map(({ id, name }) => ({ id, name })),
    openDm: async (person) => dmOf(person).id,
    async conversation(id) {
      const found = allConversations(team).find((conversation) => conversation.id === id);
      if (!found) return undefined;
      const circle = { allMembers: found.kind === "public", people: new Set(found.members) };
      const kind = found.kind === "dm" ? "dm" : "channel";
      return { id, name: found.name, kind, surely: circle, possibly: circle, writers: circle };
    },
  };
}

export function historyOf(team: Team, messages: Messages): HistoryReader {
  async function* heard(found: readonly LocalMessage[]): AsyncIterable<ChatMessage> {
    for (const message of found) {
      if (message.onlyFor === undefined) yield toChatMessage(team, message);
    }
  }
  return {
    thread: (place) => heard(messages.inThread(place)),
    recent: (conversation, limit) => heard(messages.latest(conversation, limit)),
    missed: (sinceMs) => heard(messages.since(sinceMs)),
    async download({ locator }, maxBytes) {
      const file = messages.file(locator);
      if (!file) throw new ChatError("rejected", "no_file", "That file is gone.");
      if (file.bytes.length > maxBytes) throw tooLarge(maxBytes);
      return file.bytes;
    },
  };
}

export function toChatMessage(team: Team, message: LocalMessage): ChatMessage {
  const { id, conversation, thread, author, text, file, atMs } = message;
  const isBot = team.people.find((person) => person.id === author)?.isBot;
  const other = isBot ? "bot" : "person";
  return {
    id,
    conversation,
    thread,
    author,
    text,
    from: author === LOCAL_SELF ? "self" : other,
    mentionsHilo: /(?<!\w)@Hilo\b/.test(text),
    isDm: thread === UNTHREADED,
    attachments: file ? [{ ...file, locator: id }] : [],
    sentAtMs: atMs,
  };
}
