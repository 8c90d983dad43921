import { untilSteady } from "../traffic.ts";
import { type MessageBody, Refusal, type Route } from "./http.ts";
import type { Parts } from "./routes.ts";
import { type Channel, need, TYPES } from "./world.ts";

const EPHEMERAL = 64;
const DEFERRED = 5;

export interface Subcommand {
  name: string;
  options?: { name: string }[];
}

interface Pending {
  person: string;
  channel: Channel;
  texts: string[];
  /** Set by the first response, for good. */
  isPrivate?: boolean;
  resolve(reply: string): void;
}

/** Slash commands and clicks. */
export class Interactions {
  /** What Hilo registered under `/hilo`. */
  subcommands: Subcommand[] = [];
  readonly #parts: Parts;
  readonly #pending = new Map<string, Pending>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  command(person: string, conversation: string, text: string): Promise<string> {
    const [, verb = "", rest = ""] = /^\s*(\S*)\s*(.*)$/s.exec(text) ?? [];
    const isListed = this.subcommands.some(({ name }) => name === verb);
    const hasMore = this.subcommands.some(({ name }) => name === "more");
    const [name, value] = !isListed && hasMore ? ["more", text] : [verb, rest];
    const options = value === "" ? [] : [{ type: 3, name: "text", value }];
    const data = {
      id: this.#parts.world.hilo.id,
      name: "hilo",
      type: 1,
      options: [{ type: 1, name, options }],
    };
    return this.#send(person, conversation, { type: 2, data });
  }

  click(person: string, channel: string, message: string, label: string): Promise<string> {
    const { screen, world } = this.#parts;
    const data = { component_type: 2, custom_id: need(screen.customIds, `${message} ${label}`) };
    return this.#send(person, channel, {
      type: 3,
      data,
      message: { id: message, channel_id: channel, author: world.hilo },
    });
  }

  routes(): Route[] {
    const register: Route["handle"] = ({ body }) => {
      const [command] = body as unknown as { options: Subcommand[] }[];
      if (command === undefined || command.options.length > 25)
        throw new Refusal(400, 50035, "Invalid Form Body");
      this.subcommands = command.options;
      return body;
    };
    const respond: Route["handle"] = async ({ body: { type, data = {} } }, _id, token = "") => {
      const pending = need(this.#pending, token);
      if (pending.isPrivate !== undefined) throw new Refusal(400, 40060, "Interaction already acknowledged");
      pending.isPrivate = isEphemeral(data);
      if (type !== DEFERRED) await this.#reply(pending, data, pending.isPrivate);
    };
    const followUp: Route["handle"] = async ({ body, method }, _application, token = "") => {
      const pending = need(this.#pending, token);
      if (pending.isPrivate === undefined) throw new Refusal(404, 10015, "Unknown Webhook");
      const fillsDeferral = method === "PATCH" || pending.texts.length === 0;
      await this.#reply(pending, body, fillsDeferral ? pending.isPrivate : isEphemeral(body));
      return { id: this.#parts.world.newId() };
    };
    return [
      { name: "PUT /applications/:/commands", kind: "other", handle: register },
      { name: "POST /interactions/:/:/callback", kind: "other", handle: respond },
      { name: "PATCH /webhooks/:/:/messages/@original", kind: "other", handle: followUp },
      { name: "POST /webhooks/:/:", kind: "other", handle: followUp },
    ];
  }

  async #reply(pending: Pending, body: MessageBody, isPrivate: boolean): Promise<void> {
    const { content = "" } = body;
    if (content.length > 2000) throw new Refusal(400, 50035, "Invalid Form Body");
    pending.texts.push(content);
    await this.#parts.screen.showReply(pending.channel, body, isPrivate ? pending.person : undefined);
    // Discord does not say how many follow-ups will come, so a reply is whole once no further one follows.
    void untilSteady(() => pending.texts.length).then(() => pending.resolve(pending.texts.join("\n")));
  }

  #send(person: string, conversation: string, fields: object): Promise<string> {
    const { world, gateway } = this.#parts;
    const channel = need(world.channels, conversation);
    const id = world.newId();
    const token = `token-${id}`;
    const origin =
      channel.type === TYPES.dm
        ? { user: need(world.users, person) }
        : {
            guild_id: channel.guild_id,
            member: { ...need(world.guildOf(channel).members, person), permissions: "0" },
          };
    const { promise, resolve } = Promise.withResolvers<string>();
    this.#pending.set(token, { person, channel, texts: [], resolve });
    gateway.dispatch("INTERACTION_CREATE", {
      ...fields,
      ...origin,
      id,
      token,
      channel,
      channel_id: channel.id,
      application_id: world.hilo.id,
      app_permissions: "0",
      entitlements: [],
      authorizing_integration_owners: {},
    });
    return promise;
  }
}

function isEphemeral({ flags = 0 }: MessageBody): boolean {
  return (flags & EPHEMERAL) !== 0;
}
