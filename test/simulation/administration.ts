import type { Dice } from "./dice.ts";
import type { Scene } from "./scene.ts";
import type { Workload } from "./workload.ts";
import { ALWAYS_PUBLIC, type Human } from "./world.ts";

const MAX_HUMANS = 9;

/** Makes a random workspace, and changes who may read what in it. */
export class Administration {
  readonly #scene: Scene;
  readonly #dice: Dice;
  readonly #workload: Workload;

  constructor(scene: Scene, dice: Dice, workload: Workload) {
    this.#scene = scene;
    this.#dice = dice;
    this.#workload = workload;
  }

  /** Before Hilo starts. */
  found() {
    const dice = this.#dice;
    for (let count = 2 + dice.below(2); count > 0; count--) this.#hire(false);
    for (let count = 1 + dice.below(2); count > 0; count--) this.#hire(true);
    this.#addChannel({ guests: 0 });
    this.#addChannel({ guests: 0 });
    this.#addChannel({ guests: 0.7 });
    for (let count = 2 + dice.below(2); count > 0; count--)
      this.#addChannel({ guests: 0.25, isPrivate: true });
    if (dice.chance(0.5)) this.#addChannel({ guests: 0.25, isUnlisted: true });
  }

  /** Once Hilo runs, and before anyone writes. */
  configure() {
    const { world, chat, approvals } = this.#scene;
    const dice = this.#dice;
    for (const guest of world.humans.filter(({ isGuest }) => isGuest)) {
      if (dice.chance(0.8)) this.#setAccess(guest, dice.chance(0.25) ? "trust" : "allow");
    }
    for (const { id, isPublic } of world.channels) {
      const member = world.humans.find((human) => !human.isGuest && chat.readers(id).has(human.id));
      if (!member) continue;
      if (dice.chance(0.2)) this.#workload.run(member.id, id, "triage on");
      if (!dice.chance(isPublic ? 0.1 : 0.35)) continue;
      const policy = dice.one(["second", "never"]);
      this.#workload.run(member.id, id, `policy ${policy}`, (reply) => {
        if (reply.includes("The policy here is")) approvals.guard(id, policy);
      });
    }
  }

  change() {
    const { world, chat, ledger } = this.#scene;
    const dice = this.#dice;
    const channel = dice.one(world.channels.slice(ALWAYS_PUBLIC));
    const human = dice.one(world.present);
    const kind = dice.weighted({ join: 6, leave: 4, convert: 2, hire: 1, dismiss: 0.5, access: 1 });
    if (kind === "join") chat.join(channel.id, human.id);
    else if (kind === "leave") chat.leave(channel.id, human.id);
    else if (kind === "hire" && world.humans.length < MAX_HUMANS) this.#hire(dice.chance(0.3));
    else if (kind === "access" && human.isGuest)
      this.#setAccess(human, dice.one(["allow", "trust", "remove"]));
    else if (kind === "convert" && !channel.isUnlisted) {
      channel.isPublic = !channel.isPublic;
      chat.setPrivate(channel.id, !channel.isPublic);
    } else if (kind === "dismiss" && human.id !== chat.owner) {
      human.isPresent = false;
      chat.removePerson(human.id);
      ledger.waive("a dismissal", ({ person }) => person === human.id);
    } else return;
    this.#scene.report.count(`changes: ${kind}`);
    this.#scene.changed(`${kind}, ${human.handle}, ${channel.name}`);
  }

  #hire(isGuest: boolean) {
    const { world, chat } = this.#scene;
    const handle = `${isGuest ? "guest" : "member"}${world.humans.length}`;
    world.addHuman(chat.addPerson(handle, { guest: isGuest }), handle, isGuest);
  }

  /** `guests` is the chance that each guest is in it. */
  #addChannel({
    guests,
    isPrivate = false,
    isUnlisted = false,
  }: {
    guests: number;
    isPrivate?: boolean;
    isUnlisted?: boolean;
  }) {
    const { world, chat, oracle } = this.#scene;
    const members = world.humans.filter(({ isGuest }) => this.#dice.chance(isGuest ? guests : 0.55));
    const name = isPrivate ? oracle.plant() : `open${world.channels.length}`;
    const id = chat.addChannel(name, {
      private: isPrivate,
      unlisted: isUnlisted,
      members: members.map((human) => human.id),
    });
    oracle.grant([name], id);
    world.channels.push({ id, name, isPublic: !isPrivate, isUnlisted });
    this.#scene.changed(`#${name} (${id}) has ${members.map(({ handle }) => handle).join()}`);
  }

  /** Trust counts from when it is given, and its end from when Hilo confirms it. */
  #setAccess(guest: Human, action: string) {
    const { chat } = this.#scene;
    const order = ++guest.orders;
    guest.isTrusted ||= action === "trust";
    this.#scene.changed(`the owner is about to ${action} ${guest.handle}`);
    this.#workload.run(chat.owner, chat.dm(chat.owner), `guests ${action} @${guest.handle}`, (reply) => {
      if (order !== guest.orders || !/is (no longer )?served/.test(reply)) return;
      guest.isTrusted = false;
      this.#scene.changed(`${guest.handle} is not trusted`);
    });
  }
}
