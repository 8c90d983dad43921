import { expect, onTestFinished } from "vitest";
import type { Chat, Host, Inbox, Platform } from "../../src/chat/port.ts";
import type {
  Button,
  ChatEvent,
  ChatMessage,
  CommandRequest,
  CommandSpec,
  Parcel,
  Place,
} from "../../src/chat/types.ts";
import { includes } from "../../src/ifc/readers.ts";
import { keptIn } from "../../src/platforms/trial.ts";
import type { FakeChat } from "../fakes/chat.ts";

/** What a platform must bring to be held to the contract. */
export interface Adapter<Fake extends FakeChat = FakeChat> {
  startFake(): Promise<Fake>;
  create(fake: Fake): Platform;
}

interface Served {
  readonly chat: Chat;
  readonly events: ChatEvent[];
  readonly requests: CommandRequest[];
}

/** A host that writes down what it is given. Its memory outlasts a restart of the platform. */
class RecordingHost implements Host {
  commands: CommandSpec[] = [
    { verb: "tasks", summary: "List the open Tasks", usage: "" },
    { verb: "approve", summary: "Approve a release", usage: "CODE" },
  ];
  readonly workspaces = new Map<string, Served>();
  readonly memory = new Map<string, string>();
  readonly closed: string[] = [];
  readonly failures: Error[] = [];
  /** Runs before an event is stored. If it throws, the event is not stored. */
  beforeStoring = (_event: ChatEvent): void => {};
  reply = (request: CommandRequest): string | Promise<string> => `ran ${request.text}`;

  open(chat: Chat): Inbox {
    const served: Served = { chat, events: [], requests: [] };
    this.workspaces.set(chat.workspace, served);
    return {
      receive: async (event) => {
        this.beforeStoring(event);
        served.events.push(event);
      },
      command: async (request) => {
        served.requests.push(request);
        return this.reply(request);
      },
    };
  }

  async close(workspace: string) {
    this.closed.push(workspace);
  }

  fail(error: Error) {
    this.failures.push(error);
  }

  recall(key: string) {
    return keptIn(this.memory).recall(key);
  }

  recallUnder(prefix: string) {
    return keptIn(this.memory).recallUnder(prefix);
  }

  remember(key: string, value: string | undefined) {
    return keptIn(this.memory).remember(key, value);
  }

  served(workspace: string): Served {
    const served = this.workspaces.get(workspace);
    if (served === undefined) throw new Error(`The workspace ${workspace} was never opened.`);
    return served;
  }
}

/** An adapter on its fake, with two members and a public channel. It is all stopped when the test ends. */
export class Rig<Fake extends FakeChat = FakeChat> {
  readonly fake: Fake;
  readonly host = new RecordingHost();
  readonly ana: string;
  readonly ben: string;
  readonly general: string;
  readonly #adapter: Adapter<Fake>;
  #platform: Platform | undefined;
  #keys = 0;

  static async prepare<Fake extends FakeChat>(adapter: Adapter<Fake>): Promise<Rig<Fake>> {
    return new Rig(adapter, await adapter.startFake());
  }

  static async started<Fake extends FakeChat>(adapter: Adapter<Fake>): Promise<Rig<Fake>> {
    const rig = await Rig.prepare(adapter);
    await rig.start();
    return rig;
  }

  private constructor(adapter: Adapter<Fake>, fake: Fake) {
    this.#adapter = adapter;
    this.fake = fake;
    this.ana = fake.addPerson("ana");
    this.ben = fake.addPerson("ben");
    this.general = fake.addChannel("general", { members: [this.ana, this.ben] });
    onTestFinished(async () => {
      await this.stop();
      await fake.close();
    });
  }

  get chat(): Chat {
    return this.host.served(this.fake.workspace).chat;
  }

  get events(): ChatEvent[] {
    return this.host.served(this.fake.workspace).events;
  }

  get messages(): ChatMessage[] {
    return messagesIn(this.events);
  }

  /** Also restarts it. */
  async start(): Promise<void> {
    await this.stop();
    this.#platform = this.#adapter.create(this.fake);
    await this.#platform.start(this.host);
    await this.fake.settled();
  }

  async stop(): Promise<void> {
    await this.#platform?.stop();
    this.#platform = undefined;
  }

  /** Waits for the message with this id, and gives its latest version. */
  async heard({ id }: { id: string }): Promise<ChatMessage | undefined> {
    const find = () => this.messages.findLast((message) => message.id === id);
    await expect.poll(find).toBeDefined();
    return find();
  }

  parcel({ conversation, thread }: Place, text: string, buttons: Button[] = []): Parcel {
    return { conversation, thread, key: `key-${++this.#keys}`, part: { kind: "text", text, buttons } };
  }

  /** Renders and posts, with `@ana` as the only handle that may ping. */
  async send(place: Place, markdown: string): Promise<string[]> {
    const { poster } = this.chat;
    const ids = [];
    for (const text of poster.render(markdown, (handle) => (handle === "ana" ? this.ana : undefined))) {
      ids.push(await poster.post(this.parcel(place, text)));
    }
    return ids;
  }

  /** The people in one of a conversation's circles. */
  async circle(conversation: string, name: "surely" | "possibly" | "writers"): Promise<Set<string>> {
    const circle = (await this.chat.rosters.conversation(conversation))?.[name];
    if (circle === undefined || circle === "unlisted") throw new Error(`Its readers are ${circle}.`);
    const people = (await this.chat.rosters.people()).filter(({ id }) => id !== this.chat.self);
    const members = new Set(people.filter(({ standing }) => standing === "member").map(({ id }) => id));
    return new Set([...members, ...circle.people].filter((id) => includes(circle, id, members)));
  }
}

export function messagesIn(events: readonly ChatEvent[]): ChatMessage[] {
  return events.flatMap((event) => (event.kind === "message" ? [event.message] : []));
}

export async function textsOf(messages: AsyncIterable<ChatMessage>): Promise<string[]> {
  return Array.fromAsync(messages, ({ text }) => text);
}

/** All pages of a conversation, each followed by the threads that it leads to. */
export async function* readBack(chat: Chat, conversation: string, thread = ""): AsyncIterable<ChatMessage> {
  let cursor: string | undefined;
  do {
    const page = await chat.history.page(
      { conversation, thread },
      { cursor, sinceMs: 0, nowMs: 0, isUrgent: false },
    );
    // On Slack a thread gives its first message again.
    yield* page.messages.filter(({ id }) => id !== thread || !chat.workspace.startsWith("slack"));
    const threads = page.threads.filter((place) => place.conversation === conversation);
    for (const id of new Set(threads.map((place) => place.thread))) yield* readBack(chat, conversation, id);
    cursor = page.next;
  } while (cursor !== undefined);
}
