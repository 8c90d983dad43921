import type { Actions } from "./actions.ts";
import { type Gateway, profileOf } from "./gateway.ts";
import { type ApiRequest, Refusal, type Route } from "./http.ts";
import type { Screen } from "./screen.ts";
import { type Channel, type Guild, type Message, need, type Permission, TYPES, type World } from "./world.ts";

const SUPPRESS_EMBEDS = 4;
const LIMITED_INTENT_FLAGS = (1 << 15) | (1 << 19);

export interface Parts {
  world: World;
  gateway: Gateway;
  actions: Actions;
  screen: Screen;
}

function channelFor(world: World, id: string, wanted: Permission = "view"): Channel {
  const channel = world.channels.get(id);
  if (channel === undefined) throw new Refusal(404, 10003, "Unknown Channel");
  if (!world.may(world.hilo.id, channel, "view")) throw new Refusal(403, 50001, "Missing Access");
  if (!world.may(world.hilo.id, channel, wanted)) throw new Refusal(403, 50013, "Missing Permissions");
  return channel;
}

function messageIn(world: World, channel: Channel, id: string): Message {
  const message = need(world.messages, channel.id).get(id);
  if (message === undefined) throw new Refusal(404, 10008, "Unknown Message");
  return message;
}

function checkText({ body, files }: ApiRequest): void {
  const isTooLong = (body.content?.length ?? 0) > 2000 || (body.nonce?.length ?? 0) > 25;
  if (isTooLong) throw new Refusal(400, 50035, "Invalid Form Body");
  if (!body.content?.trim() && files.length === 0)
    throw new Refusal(400, 50006, "Cannot send an empty message");
}

function checkedName(name = ""): string {
  if (name.trim() === "" || name.length > 100) throw new Refusal(400, 50035, "Invalid Form Body");
  return name;
}

function checkNotArchived(channel: Channel): void {
  if (channel.thread_metadata?.archived) throw new Refusal(400, 50083, "Thread is archived");
}

function pageAfter<T>(items: T[], idOf: (item: T) => string, query: URLSearchParams): T[] {
  const after = BigInt(query.get("after") ?? 0);
  const later = items.filter((item) => BigInt(idOf(item)) > after);
  later.sort((first, second) => (BigInt(idOf(first)) < BigInt(idOf(second)) ? -1 : 1));
  return later.slice(0, Number(query.get("limit") ?? 1));
}

export function writingRoutes({ world, gateway, actions, screen }: Parts): Route[] {
  const byNonce = new Map<string, { message: Message; atMs: number }>();

  async function post(request: ApiRequest, id = ""): Promise<object> {
    const { body, files } = request;
    const channel = channelFor(world, id, world.channels.get(id)?.thread_metadata ? "sendInThreads" : "send");
    if (files.length > 0) channelFor(world, id, "attachFiles");
    if (body.message_reference) channelFor(world, id, "readHistory");
    if (channel.type === TYPES.forum)
      throw new Refusal(400, 50008, "Cannot send messages in a non-text channel");
    if (channel.thread_metadata?.locked) throw new Refusal(403, 160005, "Thread is locked");
    checkText(request);

    const { nonce, content = "", components = [] } = body;
    const flags = (body.flags ?? 0) & world.habits.keptFlags;
    const url = flags & SUPPRESS_EMBEDS ? undefined : /https?:\/\/[^\s>]+/.exec(content)?.[0];
    const embeds = url ? [{ type: "link", url }] : [];
    const earlier = body.enforce_nonce ? byNonce.get(nonce ?? "") : undefined;
    if (earlier && world.now() - earlier.atMs < world.habits.nonceLifeMs)
      return { ...actions.view(earlier.message), nonce };
    const replyTo = body.message_reference?.message_id;
    const message = actions.write(world.hilo, channel, {
      content,
      components,
      flags,
      embeds,
      files,
      nonce,
      replyTo,
    });
    if (nonce !== undefined) byNonce.set(nonce, { message, atMs: world.now() });
    await screen.showMessage(channel, message, body, false);
    return { ...actions.view(message), nonce };
  }

  async function edit(request: ApiRequest, id = "", messageId = ""): Promise<object> {
    const channel = channelFor(world, id);
    const message = messageIn(world, channel, messageId);
    if (message.author !== world.hilo) throw new Refusal(403, 50005, "Cannot edit another user's message");
    checkNotArchived(channel);
    checkText(request);
    const { content = "", components = message.components, flags = message.flags } = request.body;
    actions.edit(channel, message, { content, components, flags });
    await screen.showMessage(channel, message, request.body, true);
    return actions.view(message);
  }

  function remove(_: ApiRequest, id = "", messageId = ""): void {
    const channel = channelFor(world, id);
    const message = messageIn(world, channel, messageId);
    if (message.author !== world.hilo) throw new Refusal(403, 50013, "Missing Permissions");
    actions.remove(channel, message);
    screen.takeDown(message.id);
  }

  async function react(_: ApiRequest, id = "", messageId = "", emoji = ""): Promise<void> {
    const channel = channelFor(world, id, "addReactions");
    checkNotArchived(channel);
    const message = messageIn(world, channel, messageId);
    if (world.reactions.get(message.id)?.get(emoji)?.has(world.hilo.id)) return;
    actions.react(world.hilo.id, message, emoji);
    await screen.showReaction(channel, message, emoji);
  }

  function openThread({ body }: ApiRequest, id = "", messageId = ""): Channel {
    const channel = channelFor(world, id, "createThreads");
    const isAble = channel.type === TYPES.text || channel.type === TYPES.announcement;
    if (!isAble) throw new Refusal(400, 50024, "Cannot execute action on this channel type");
    messageIn(world, channel, messageId);
    if (world.channels.has(messageId)) throw new Refusal(400, 160004, "A thread has already been created");
    return actions.openThread(channel, checkedName(body.name), messageId, world.hilo);
  }

  function deleteThread(_: ApiRequest, id = ""): Channel {
    const thread = channelFor(world, id, "manageThreads");
    gateway.dispatchIn(thread, "THREAD_DELETE", thread);
    world.channels.delete(id);
    return thread;
  }

  function changeThread({ body }: ApiRequest, id = ""): Channel {
    const thread = channelFor(world, id, "sendInThreads");
    if (body.archived !== false) checkNotArchived(thread);
    if (body.name !== undefined) thread.name = checkedName(body.name);
    actions.setArchived(thread, body.archived ?? false);
    return thread;
  }

  return [
    { name: "POST /channels/:/messages", kind: "post", handle: post },
    { name: "PATCH /channels/:/messages/:", kind: "other", handle: edit },
    { name: "DELETE /channels/:/messages/:", kind: "other", handle: remove },
    { name: "PUT /channels/:/messages/:/reactions/:/@me", kind: "other", handle: react },
    { name: "POST /channels/:/messages/:/threads", kind: "other", handle: openThread },
    { name: "PATCH /channels/:", kind: "other", handle: changeThread },
    { name: "DELETE /channels/:", kind: "other", handle: deleteThread },
    {
      name: "POST /channels/:/typing",
      kind: "other",
      handle: (_, id = "") => screen.startTyping(channelFor(world, id)),
    },
    {
      name: "POST /users/@me/channels",
      kind: "other",
      handle: ({ body }) => world.dm(body.recipient_id ?? ""),
    },
  ];
}

export function readingRoutes({ world, gateway, actions }: Parts): Route[] {
  const isJoined = (guild: Guild) => guild.members.has(world.hilo.id);

  function history({ query }: ApiRequest, id = ""): object[] {
    if (!world.may(world.hilo.id, channelFor(world, id), "readHistory")) return [];
    const before = query.get("before");
    const all = [...need(world.messages, id).values()];
    const earlier = before === null ? all : all.filter((message) => BigInt(message.id) < BigInt(before));
    const page = earlier.slice(-Math.min(100, Number(query.get("limit") ?? 50)));
    return page.reverse().map((message) => actions.view(message));
  }

  function oneMessage(_: ApiRequest, id = "", message = ""): object {
    return actions.view(messageIn(world, channelFor(world, id, "readHistory"), message));
  }

  function reactors({ query }: ApiRequest, id = "", messageId = "", emoji = ""): object[] {
    const message = messageIn(world, channelFor(world, id, "readHistory"), messageId);
    if (Number(query.get("limit")) > 100) throw new Refusal(400, 50035, "Invalid Form Body");
    const people = [...(world.reactions.get(message.id)?.get(emoji) ?? [])];
    return pageAfter(people, (person) => person, query).map((person) => need(world.users, person));
  }

  /** Public threads come by when they were archived, and the private ones that Hilo is in by id. The latest is first. */
  function archivedThreads(isPrivate: boolean): Route["handle"] {
    const keyOf = (thread: Channel) =>
      isPrivate ? thread.id : (thread.thread_metadata?.archive_timestamp ?? "");
    return ({ query }, id = "") => {
      channelFor(world, id, "readHistory");
      const before = query.get("before");
      const all = [...world.channels.values()]
        .filter((one) => one.parent_id === id && one.thread_metadata?.archived)
        .filter((one) => (one.type === TYPES.privateThread) === isPrivate)
        .filter((one) => !isPrivate || world.threadMembers.get(one.id)?.has(world.hilo.id))
        .filter((one) => before === null || keyOf(one) < before)
        .sort((one, other) => keyOf(other).localeCompare(keyOf(one)));
      const threads = all.slice(0, Math.min(100, Number(query.get("limit") ?? 50)));
      return { threads, members: [], has_more: threads.length < all.length };
    };
  }

  function threadMembers({ query }: ApiRequest, id = ""): object[] {
    const people = [...need(world.threadMembers, channelFor(world, id).id)];
    return pageAfter(people, (person) => person, query).map((user_id) => ({ id, user_id }));
  }

  function members({ query }: ApiRequest, id = ""): object[] {
    if (!gateway.hasIntents) throw new Refusal(403, 50001, "Missing Access");
    const page = pageAfter([...need(world.guilds, id).members.values()], ({ user }) => user.id, query);
    if (page.length < Number(query.get("limit"))) gateway.markListed(id);
    return page;
  }

  function channels(_: ApiRequest, id = ""): Channel[] {
    const own = [...world.channels.values()].filter((one) => one.guild_id === id && !one.thread_metadata);
    return own.filter((channel) => world.may(world.hilo.id, channel, "view"));
  }

  const limit = { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 };
  const application = () => ({ id: world.hilo.id, flags: gateway.hasIntents ? LIMITED_INTENT_FLAGS : 0 });
  const guilds = () => [...world.guilds.values()].filter(isJoined).map(profileOf);
  const member: Route["handle"] = (_, id = "", user = "") => {
    const found = need(world.guilds, id).members.get(user);
    if (found === undefined) throw new Refusal(404, 10007, "Unknown Member");
    return found;
  };
  return [
    { name: "GET /channels/:/messages", kind: "history", handle: history },
    { name: "GET /channels/:/messages/:", kind: "history", handle: oneMessage },
    { name: "GET /channels/:/messages/:/reactions/:", kind: "history", handle: reactors },
    { name: "GET /channels/:/threads/archived/public", kind: "history", handle: archivedThreads(false) },
    {
      name: "GET /channels/:/users/@me/threads/archived/private",
      kind: "history",
      handle: archivedThreads(true),
    },
    { name: "GET /channels/:", kind: "roster", handle: (_, id = "") => channelFor(world, id) },
    { name: "GET /channels/:/thread-members", kind: "roster", handle: threadMembers },
    { name: "GET /guilds/:/members", kind: "roster", handle: members },
    { name: "GET /guilds/:/members/:", kind: "roster", handle: member },
    { name: "GET /guilds/:/channels", kind: "roster", handle: channels },
    { name: "GET /guilds/:", kind: "roster", handle: (_, id = "") => profileOf(need(world.guilds, id)) },
    {
      name: "GET /gateway/bot",
      kind: "other",
      handle: () => ({ url: gateway.url, shards: 1, session_start_limit: limit }),
    },
    { name: "GET /users/@me", kind: "other", handle: () => world.hilo },
    { name: "GET /users/@me/guilds", kind: "other", handle: guilds },
    { name: "GET /applications/@me", kind: "other", handle: application },
  ];
}
