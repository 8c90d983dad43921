import { createHash } from "node:crypto";
import { LOCAL_WORKSPACE } from "../chat/local.ts";
import type { PersonId } from "../ifc/readers.ts";
import { type Clock, DAY_MS, MINUTE_MS } from "../support/clock.ts";
import { randomToken } from "../support/random.ts";
import { db } from "./query.ts";
import type { Store, Transaction } from "./store.ts";

export const LINK_PATH = "/sign-in?token=";
export const LINK_MINUTES = 15;
export const SESSION_MS: number = 7 * DAY_MS;

/** Over 190 bits, so no limit on guessing is needed. */
const TOKEN_CHARS = 40;

const deletion = db.deleteFrom("sign_ins");

type Kind = "link" | "session";

export interface Identity {
  readonly workspace: string;
  readonly person: PersonId;
}

/** Who is at the console. A session tells only who someone is: what they may read is checked at each request. */
export class SignIns {
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /** A link that works once. It takes the place of the person's earlier one. */
  async link(consoleUrl: string, { workspace, person }: Identity): Promise<string> {
    const token = await this.#store.commit((tx) => {
      tx.run(deletion.where("expires_ms", "<=", tx.nowMs));
      tx.run(deletion.where((row) => row.and({ workspace, person, kind: "link" })));
      return issue(tx, "link", { workspace, person }, LINK_MINUTES * MINUTE_MS);
    });
    return `${consoleUrl}${LINK_PATH}${token}`;
  }

  find(kind: Kind, token: string): Identity | undefined {
    const valid = db
      .selectFrom("sign_ins")
      .select(["workspace", "person"])
      .where("expires_ms", ">", this.#clock.now());
    return this.#store.get(valid.where("hash", "=", hashOf(token)).where("kind", "=", kind));
  }

  /** Spends a link, and gives the token of its session. */
  redeem(token: string): Promise<string | undefined> {
    return this.#store.commit((tx) => {
      const identity = this.find("link", token);
      if (!identity) return undefined;
      tx.run(deletion.where("hash", "=", hashOf(token)));
      return issue(tx, "session", identity, SESSION_MS);
    });
  }

  /** For the local workspace alone. */
  async switchPerson(session: string, person: PersonId): Promise<void> {
    const update = db.updateTable("sign_ins").set({ person }).where("hash", "=", hashOf(session));
    await this.#store.commit((tx) => tx.run(update));
  }

  async end(session: string): Promise<void> {
    await this.#store.commit((tx) => tx.run(deletion.where("hash", "=", hashOf(session))));
  }

  /** In the local workspace any session can switch to any person, so all of them count as this person's. */
  async endAllOf({ workspace, person }: Identity): Promise<void> {
    const all = deletion.where("workspace", "=", workspace);
    await this.#store.commit((tx) =>
      tx.run(workspace === LOCAL_WORKSPACE ? all : all.where("person", "=", person)),
    );
  }
}

function issue(tx: Transaction, kind: Kind, identity: Identity, lifetimeMs: number): string {
  const token = randomToken(tx.random, TOKEN_CHARS);
  const row = { ...identity, hash: hashOf(token), kind, expires_ms: tx.nowMs + lifetimeMs };
  tx.run(db.insertInto("sign_ins").values(row));
  return token;
}

function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
