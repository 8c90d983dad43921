import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { FakeChat, Said, SayOptions, Shown } from "../chat.ts";
import { Traffic } from "../traffic.ts";
import { Actions, type Draft } from "./actions.ts";
import { type ChannelOptions, GuildAdmin } from "./admin.ts";
import { Gateway } from "./gateway.ts";
import { type ApiRequest, apiHandler } from "./http.ts";
import { Interactions } from "./interactions.ts";
import { Limits } from "./limits.ts";
import { type Parts, readingRoutes, writingRoutes } from "./routes.ts";
import { Screen } from "./screen.ts";
import { type Channel, type Message, need, TYPES, World } from "./world.ts";

interface FakeClock {
  now(): number;
  after(delayMs: number, action: () => void): () => void;
  /** How many times faster than life its short timers run. The short windows of rate limits then do too. */
  readonly speed?: number;
}

const REAL_TIME: FakeClock = {
  now: Date.now,
  after(delayMs, action) {
    const timer = setTimeout(action, delayMs).unref();
    return () => clearTimeout(timer);
  },
};

export interface FakeDiscordOptions {
  /** Whether only the Member role opens the first guild's channels. Without that, nobody is a guest. */
  gated?: boolean;
  clock?: FakeClock | undefined;
  /** A benchmark of Hilo's own speed turns the rate limits off. */
  withoutRateLimits?: boolean;
}

export async function startFakeDiscord(options: FakeDiscordOptions = {}): Promise<FakeDiscord> {
  const fake = new FakeDiscord(options);
  await fake.listen();
  return fake;
}

/** Discord's gateway and REST API on loopback. As on the real one, a guild's owner reads every channel. */
export class FakeDiscord implements FakeChat {
  readonly platform = "discord";
  readonly env = { DISCORD_TOKEN: "", DISCORD_API_URL: "" };
  readonly workspace: string;
  readonly owner: string;
  /** Hilo's own id. */
  readonly hilo: string;
  /** The guild that the methods of `FakeChat` act on. */
  readonly guild: GuildAdmin;
  readonly gateway: Gateway;
  readonly interactions: Interactions;
  readonly limits: Limits;
  /** How long a post takes to be accepted. It is made even if Hilo has stopped waiting by then. */
  postDelayMs = 0;
  fault: FakeChat["fault"];
  onRequest: ((request: ApiRequest) => void) | undefined;
  readonly #clock: FakeClock;
  readonly #hasLimits: boolean;
  readonly #people: string[] = [];
  #statusChanges = 0;
  #stopStatusChanges = () => {};
  readonly #parts: Parts;
  readonly #guilds = new Map<string, GuildAdmin>();
  readonly #server = createServer();
  readonly traffic = new Traffic(this.#server);

  constructor({ gated = true, clock = REAL_TIME, withoutRateLimits = false }: FakeDiscordOptions) {
    this.#clock = clock;
    this.#hasLimits = !withoutRateLimits;
    const world = new World(() => clock.now());
    this.limits = new Limits(world.now, clock.speed ?? 1);
    this.env.DISCORD_TOKEN = `${Buffer.from(world.hilo.id).toString("base64url")}.fake.token`;
    const gateway = new Gateway(world, this.env.DISCORD_TOKEN);
    this.#parts = { world, gateway, actions: new Actions(world, gateway), screen: new Screen(world) };
    this.gateway = gateway;
    this.interactions = new Interactions(this.#parts);
    this.hilo = world.hilo.id;
    this.owner = world.addUser("owner", false).id;
    this.guild = this.addGuild("Acme", { gated });
    this.workspace = `discord:${this.guild.id}`;
    this.changeStatusEvery(30_000);
  }

  get habits() {
    return this.#parts.world.habits;
  }

  get shown() {
    return this.#parts.screen.shown;
  }

  get posts() {
    return this.#parts.screen.posts;
  }

  get working() {
    return this.#parts.screen.working;
  }

  get onShown() {
    return this.#parts.screen.onShown;
  }

  set onShown(listener) {
    this.#parts.screen.onShown = listener;
  }

  async listen(): Promise<void> {
    const routes = [
      ...writingRoutes(this.#parts),
      ...readingRoutes(this.#parts),
      ...this.interactions.routes(),
    ];
    const serveApi = apiHandler(routes, {
      limits: this.#hasLimits ? this.limits : undefined,
      isAuthorised: (header) => header === `Bot ${this.gateway.token}`,
      before: async (request, call) => {
        this.onRequest?.(request);
        if (call.kind === "post" && this.postDelayMs > 0)
          await new Promise<void>((resolve) => this.#clock.after(this.postDelayMs, resolve));
        return this.fault?.(call);
      },
    });
    this.#server.on("request", (request, response) => {
      response.setHeader("date", new Date(this.#clock.now()).toUTCString());
      if (request.url?.startsWith("/files/")) this.#serveFile(request, response);
      else void serveApi(request, response);
    });
    this.#server.on("upgrade", (request, stream, head) => this.gateway.upgrade(request, stream, head));
    this.#server.keepAliveTimeout = 0;
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    this.env.DISCORD_API_URL = `http://${host}/api`;
    this.gateway.url = `ws://${host}`;
    this.#parts.actions.filesUrl = `http://${host}/files`;
  }

  addGuild(name: string, { gated = true } = {}): GuildAdmin {
    const guild = new GuildAdmin(this.#parts, name, this.owner, gated);
    this.#guilds.set(guild.id, guild);
    return guild;
  }

  addPerson(
    handle: string,
    options: { guest?: boolean; bot?: boolean; title?: string; roles?: string[] } = {},
  ): string {
    const { id } = this.#parts.world.addUser(handle, options.bot ?? false);
    this.guild.admit(id, options.roles ?? (options.guest ? [] : [this.guild.memberRole]));
    this.#people.push(id);
    return id;
  }

  removePerson(person: string): void {
    this.guild.expel(person);
  }

  addGroup(handle: string, members: string[]): string {
    const role = this.guild.addRole(handle, [], { mentionable: true });
    this.setGroupMembers(role, members);
    return role;
  }

  setGroupMembers(group: string, members: string[]): void {
    this.guild.setHolders(group, members);
  }

  /** As when someone changes their avatar: Discord tells of the member, and nothing that matters has changed. */
  changeStatus(person = this.#people[this.#statusChanges % this.#people.length] ?? this.owner): void {
    const member = need(this.#parts.world.guilds, this.guild.id).members.get(person);
    const change = { avatar: String(++this.#statusChanges), guild_id: this.guild.id };
    if (member) this.gateway.dispatch("GUILD_MEMBER_UPDATE", { ...member, ...change });
  }

  changeStatusEvery(everyMs: number): void {
    const sinceMs = this.#clock.now();
    this.#stopStatusChanges();
    this.#stopStatusChanges = this.#clock.after(everyMs, () => {
      // A jump of the clock by a month does not send a month of them.
      const due = Math.min(100, Math.floor((this.#clock.now() - sinceMs) / everyMs) || 1);
      for (let count = 0; count < due; count++) this.changeStatus();
      this.changeStatusEvery(everyMs);
    });
  }

  addChannel(name: string, options?: ChannelOptions): string {
    return this.guild.addChannel(name, options);
  }

  /** Hilo is in it. */
  addPrivateThread(parent: string, members: string[]): string {
    const thread = this.#parts.actions.openThread(this.#channel(parent), "private");
    for (const person of [...members, this.hilo]) this.#parts.actions.setInThread(thread, person, true);
    return thread.id;
  }

  archive(thread: string): void {
    this.#parts.actions.setArchived(this.#channel(thread), true);
  }

  threadName(thread: string): string | undefined {
    return this.#parts.world.channels.get(thread)?.name;
  }

  /** As a moderator does. Discord sends no deletion of its messages. */
  deleteChannel(id: string): void {
    const channel = this.#channel(id);
    this.gateway.dispatchIn(channel, channel.thread_metadata ? "THREAD_DELETE" : "CHANNEL_DELETE", channel);
    this.#parts.world.channels.delete(id);
  }

  expireFileAddresses(): void {
    this.#parts.actions.signature++;
  }

  dm(person: string): string {
    return this.#parts.world.dm(person).id;
  }

  join(conversation: string, person: string): void {
    this.#setMember(this.#channel(conversation), person, true);
  }

  leave(conversation: string, person: string): void {
    this.#setMember(this.#channel(conversation), person, false);
  }

  setPrivate(conversation: string, isPrivate: boolean): void {
    const guild = this.#adminOf(this.#channel(conversation));
    guild.setAccess(conversation, {
      [guild.id]: isPrivate ? { deny: ["view"] } : {},
      [this.hilo]: { allow: ["view"] },
    });
  }

  readers(conversation: string): Set<string> {
    return this.#parts.world.readers(this.#channel(conversation));
  }

  /** At the top of a forum, it starts a post. */
  say(
    person: string,
    conversation: string,
    text: string,
    {
      thread,
      ...extras
    }: SayOptions & Pick<Draft, "replyTo" | "embeds" | "type" | "poll" | "sticker_items"> = {},
  ): Said {
    const { world, actions } = this.#parts;
    const parent = this.#channel(conversation);
    const post = parent.type === TYPES.forum && !thread ? world.newId() : undefined;
    const hasThreads = parent.type !== TYPES.dm && parent.type !== TYPES.privateThread;
    const threadId = hasThreads ? thread || post : undefined;
    const channel = threadId
      ? (world.channels.get(threadId) ?? actions.openThread(parent, "talk", threadId))
      : parent;
    const draft = { ...extras, ...(post && { id: post }), content: this.#withMentions(text) };
    const message = actions.write(need(world.users, person), channel, draft);
    return { id: message.id, ...world.placeOf(channel, message) };
  }

  /** As a monitor posts through a webhook: under a name, with its words in an embed. */
  postAsWebhook(name: string, conversation: string, title: string): Said {
    const { world, actions } = this.#parts;
    const author = { id: "900000000000000001", username: name, discriminator: "0000", bot: true };
    const channel = this.#channel(conversation);
    const draft = { content: "", embeds: [{ type: "rich", title }], webhook_id: author.id };
    const message = actions.write(author, channel, draft);
    return { id: message.id, ...world.placeOf(channel, message) };
  }

  edit(said: Said, text: string): void {
    const [channel, message] = this.#locate(said);
    this.#parts.actions.edit(channel, message, { content: this.#withMentions(text) });
  }

  remove(said: Said): void {
    this.#parts.actions.remove(...this.#locate(said));
    this.#parts.screen.takeDown(said.id);
  }

  react(person: string, said: Said, emoji: string): void {
    this.#parts.actions.react(person, this.#locate(said)[1], emoji.replace(/^:(\w+):$/, "$1:1"));
  }

  command(person: string, conversation: string, text: string): Promise<string> {
    return this.interactions.command(person, conversation, text);
  }

  click(person: string, post: Shown, label: string): Promise<string> {
    const channel = post.kind === "private" ? post.conversation : this.#locate(post)[0].id;
    return this.interactions.click(person, channel, post.id, label);
  }

  beginOutage(): void {
    this.gateway.isDown = true;
    this.gateway.drop({ canResume: false });
  }

  endOutage(): void {
    this.gateway.isDown = false;
  }

  settled(): Promise<void> {
    return this.gateway.settled();
  }

  async close(): Promise<void> {
    this.#stopStatusChanges();
    this.beginOutage();
    this.#server.close();
    this.#server.closeAllConnections();
    await once(this.#server, "close");
  }

  #setMember(channel: Channel, person: string, isIn: boolean): void {
    if (channel.thread_metadata) this.#parts.actions.setInThread(channel, person, isIn);
    else this.#adminOf(channel).setAccess(channel.id, { [person]: isIn ? { allow: ["view"] } : {} });
  }

  #channel(id: string): Channel {
    return need(this.#parts.world.channels, id);
  }

  #adminOf(channel: Channel): GuildAdmin {
    return need(this.#guilds, channel.guild_id ?? "");
  }

  #locate({ id, conversation, thread }: Said): [Channel, Message] {
    const { messages } = this.#parts.world;
    const channel = messages.get(thread)?.has(id) ? thread : conversation;
    return [this.#channel(channel), need(need(messages, channel), id)];
  }

  #withMentions(text: string): string {
    return text.replaceAll(/@hilo\b/g, `<@${this.hilo}>`);
  }

  #serveFile(request: IncomingMessage, response: ServerResponse): void {
    const [, id = "", signature] = /^\/files\/(\d+)\?ex=(\d+)$/.exec(request.url ?? "") ?? [];
    const isFresh = Number(signature) === this.#parts.actions.signature;
    const bytes = isFresh ? this.#parts.world.files.get(id) : undefined;
    response.writeHead(bytes === undefined ? 404 : 200).end(bytes);
  }
}
