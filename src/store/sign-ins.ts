import { createHash } from "node:crypto";
import { LOCAL_WORKSPACE } from "../chat/local.ts";
import type { PersonId } from "../ifc/readers.ts";
import { DAY_MS, MINUTE_MS } from "../support/clock.ts";
import { randomToken } from "../support/random.ts";
import type { Basics } from "./records.ts";

export const LINK_MINUTES = 15;
export const SESSION_MS: number = 7 * DAY_MS;

/** Over 190 bits, so no limit on guessing is needed. */
const TOKEN_CHARS = 40;

type Kind = "link" | "session";

export interface Identity {
  readonly workspace: string;
  readonly person: PersonId;
}

/** Who is at the console. A session tells only who someone is: what they may read is checked at each request. */
export class SignIns {
  readonly #basics: Basics;

  constructor(basics: Basics) {
    this.#basics = basics;
  }

  /** A link that works once. It takes the place of the person's earlier one. */
  async link(consoleUrl: string, identity: Identity): Promise<string> {
    const { store, clock } = this.#basics;
    const token = await store.commit(() => {
      store.run(store.db.deleteFrom("sign_ins").where("expires_ms", "<=", clock.now()));
      store.run(
        this.#deleteAllIn(identity.workspace)
          .where("person", "=", identity.person)
          .where("kind", "=", "link"),
      );
      return this.#issue("link", identity, LINK_MINUTES * MINUTE_MS);
    });
    return `${consoleUrl}/sign-in?token=${token}`;
  }

  find(kind: Kind, token: string): Identity | undefined {
    const sql = "SELECT workspace, person FROM sign_ins WHERE hash = ? AND kind = ? AND expires_ms > ?";
    return this.#basics.store.statement<Identity>(sql).get(hashOf(token), kind, this.#basics.clock.now());
  }

  /** Spends a link, and gives the token of its session. */
  redeem(token: string): Promise<string | undefined> {
    return this.#basics.store.commit(() => {
      const identity = this.find("link", token);
      if (!identity) return undefined;
      this.#delete(token);
      return this.#issue("session", identity, SESSION_MS);
    });
  }

  /** For the local workspace alone. */
  async switchPerson(session: string, person: PersonId): Promise<void> {
    const { store } = this.#basics;
    const update = store.db.updateTable("sign_ins").set({ person }).where("hash", "=", hashOf(session));
    await store.commit(() => store.run(update));
  }

  end(session: string): Promise<void> {
    return this.#basics.store.commit(() => this.#delete(session));
  }

  /** In the local workspace any session can switch to any person, so all of them count as this person's. */
  async endAllOf({ workspace, person }: Identity): Promise<void> {
    const { store } = this.#basics;
    const all = this.#deleteAllIn(workspace);
    await store.commit(() =>
      store.run(workspace === LOCAL_WORKSPACE ? all : all.where("person", "=", person)),
    );
  }

  #issue(kind: Kind, { workspace, person }: Identity, lifetimeMs: number): string {
    const { store, clock, random } = this.#basics;
    const token = randomToken(random, TOKEN_CHARS);
    const row = { hash: hashOf(token), kind, workspace, person, expires_ms: clock.now() + lifetimeMs };
    store.run(store.db.insertInto("sign_ins").values(row));
    return token;
  }

  #delete(token: string): void {
    const { store } = this.#basics;
    store.run(store.db.deleteFrom("sign_ins").where("hash", "=", hashOf(token)));
  }

  #deleteAllIn(workspace: string) {
    return this.#basics.store.db.deleteFrom("sign_ins").where("workspace", "=", workspace);
  }
}

function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
