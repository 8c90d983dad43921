import { untilSteady } from "../traffic.ts";
import { type MessageBody, Refusal, type Route } from "./http.ts";
import type { Parts } from "./routes.ts";
import { bits, type Channel, need, TYPES } from "./world.ts";

const EPHEMERAL = 64;
const DEFERRED = 5;
const DEFERRED_UPDATE = 6;
const CHOICES = 8;
const FORM = 9;

export interface Subcommand {
  name: string;
  options?: { name: string; autocomplete?: boolean }[];
}

interface Pending {
  person: string;
  channel: Channel;
  texts: string[];
  /** Set by the first response, for good. */
  isPrivate?: boolean;
  /** Set for a form that was filled in. A response that is not private becomes a message with it. */
  metadata?: object;
  /** The id of the message whose button was clicked. */
  clicked?: string;
  /** Set once the response has made that message the interaction's own. */
  isUpdate?: boolean;
  resolve(reply: string): void;
}

interface Form {
  custom_id: string;
  title: string;
  components: { label: string; description: string; component: { custom_id: string; max_length: number } }[];
}

/** Slash commands and clicks. */
export class Interactions {
  /** What Hilo registered under `/hilo`. */
  subcommands: Subcommand[] = [];
  /** What it registered for a message's menu. */
  messageCommands: string[] = [];
  readonly #parts: Parts;
  readonly #pending = new Map<string, Pending>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  command(person: string, conversation: string, text: string): Promise<string> {
    return this.#send(person, conversation, { type: 2, data: this.#typed(text) });
  }

  /** What a person is offered while they type a command. */
  async suggestions(
    person: string,
    conversation: string,
    text: string,
  ): Promise<{ name: string; value: string }[]> {
    const data = this.#typed(text);
    const subcommand = this.subcommands.find(({ name }) => name === data.options[0]?.name);
    if (!subcommand?.options?.[0]?.autocomplete) return [];
    return JSON.parse(await this.#send(person, conversation, { type: 4, data })).choices;
  }

  /** Picks a command in a message's menu, and fills in its form. Gives the response. */
  async ask(person: string, channel: string, message: string, name: string, text: string): Promise<string> {
    if (!this.messageCommands.includes(name)) throw new Error(`A message's menu has no "${name}".`);
    const picked = { type: 2, data: { type: 3, name, target_id: message } };
    const { custom_id, components }: Form = JSON.parse(await this.#send(person, channel, picked));
    const filled = components.map(({ component: { custom_id, max_length } }) => ({
      type: 18,
      component: { type: 4, custom_id, value: text.slice(0, max_length) },
    }));
    const user = need(this.#parts.world.users, person);
    const metadata = {
      type: 5,
      user,
      triggering_interaction_metadata: { type: 2, user, target_message_id: message },
    };
    return this.#send(person, channel, { type: 5, data: { custom_id, components: filled } }, { metadata });
  }

  #typed(text: string) {
    const [, verb = "", rest = ""] = /^\s*(\S*)\s*(.*)$/s.exec(text) ?? [];
    const isListed = this.subcommands.some(({ name }) => name === verb);
    const hasMore = this.subcommands.some(({ name }) => name === "more");
    const [name, value] = !isListed && hasMore ? ["more", text] : [verb, rest];
    const options = value === "" ? [] : [{ type: 3, name: "text", value }];
    return { id: this.#parts.world.hilo.id, name: "hilo", type: 1, options: [{ type: 1, name, options }] };
  }

  click(person: string, channel: string, message: string, label: string): Promise<string> {
    const { screen, world } = this.#parts;
    const data = { component_type: 2, custom_id: need(screen.customIds, `${message} ${label}`) };
    const clicked = {
      id: message,
      channel_id: channel,
      author: world.hilo,
      ...world.messages.get(channel)?.get(message),
    };
    return this.#send(person, channel, { type: 3, data, message: clicked }, { clicked: message });
  }

  routes(): Route[] {
    const register: Route["handle"] = ({ body }) => {
      const [command, ...others] = body as unknown as {
        name: string;
        type?: number;
        options: Subcommand[];
      }[];
      if (command === undefined || command.options.length > 25)
        throw new Refusal(400, 50035, "Invalid Form Body");
      this.subcommands = command.options;
      this.messageCommands = others.filter(({ type }) => type === 3).map(({ name }) => name);
      return body;
    };
    const respond: Route["handle"] = async ({ body: { type, data = {} } }, _id, token = "") => {
      const pending = need(this.#pending, token);
      if (pending.isPrivate !== undefined) throw new Refusal(400, 40060, "Interaction already acknowledged");
      pending.isPrivate = isEphemeral(data);
      if (type === CHOICES || type === FORM) pending.resolve(JSON.stringify(checked(data)));
      else if (type === DEFERRED_UPDATE) pending.isUpdate = true;
      else if (type !== DEFERRED) await this.#reply(pending, data, pending.isPrivate);
    };
    const followUp: Route["handle"] = async ({ body, method }, _application, token = "") => {
      const pending = need(this.#pending, token);
      if (pending.isPrivate === undefined) throw new Refusal(404, 10015, "Unknown Webhook");
      const fillsDeferral = method === "PATCH" || pending.texts.length === 0;
      await this.#reply(pending, body, fillsDeferral ? pending.isPrivate : isEphemeral(body));
      return { id: this.#parts.world.newId() };
    };
    const remove: Route["handle"] = (_, _application, token = "") => {
      const pending = need(this.#pending, token);
      const { channel, clicked = "", isUpdate } = pending;
      const { world, actions, screen } = this.#parts;
      const message = isUpdate && world.messages.get(channel.id)?.get(clicked);
      if (!message) throw new Refusal(404, 10008, "Unknown Message");
      actions.remove(channel, message);
      screen.takeDown(clicked);
      pending.resolve("");
    };
    return [
      { name: "DELETE /webhooks/:/:/messages/@original", kind: "other", handle: remove },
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
    const { world, actions, screen } = this.#parts;
    const { channel, metadata } = pending;
    if (metadata && !isPrivate) {
      const draft = {
        content,
        components: body.components ?? [],
        webhook_id: world.hilo.id,
        interaction_metadata: metadata,
      };
      await screen.showMessage(channel, actions.write(world.hilo, channel, draft), body, false);
    } else await screen.showReply(channel, body, isPrivate ? pending.person : undefined);
    // Discord does not say how many follow-ups will come, so a reply is whole once no further one follows.
    void untilSteady(() => pending.texts.length).then(() => pending.resolve(pending.texts.join("\n")));
  }

  #send(person: string, conversation: string, fields: object, extra: Partial<Pending> = {}): Promise<string> {
    const { world, gateway } = this.#parts;
    const channel = need(world.channels, conversation);
    const id = world.newId();
    const token = `token-${id}`;
    const held = (["send", "sendInThreads"] as const).filter((each) => world.may(person, channel, each));
    const permissions = bits(...held);
    const origin =
      channel.type === TYPES.dm
        ? { user: need(world.users, person) }
        : {
            guild_id: channel.guild_id,
            member: { ...need(world.guildOf(channel).members, person), permissions },
          };
    const { promise, resolve } = Promise.withResolvers<string>();
    this.#pending.set(token, { person, channel, texts: [], resolve, ...extra });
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

/** Holds choices and forms to the lengths in Discord's description of its API. */
function checked(data: object): object {
  const {
    choices = [],
    title = "",
    components = [],
  } = data as Partial<Form> & { choices?: { name: string; value: string }[] };
  const fits =
    choices.length <= 25 &&
    choices.every(({ name, value }) => name.length <= 100 && value.length <= 100) &&
    title.length <= 45 &&
    components.every(({ label, description }) => label.length <= 45 && description.length <= 100);
  if (!fits) throw new Refusal(400, 50035, "Invalid Form Body");
  return data;
}

function isEphemeral({ flags = 0 }: MessageBody): boolean {
  return (flags & EPHEMERAL) !== 0;
}
