import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { PersonId } from "../../ifc/readers.ts";
import { type Sealed, seal } from "../../ifc/sealed.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import type { Health } from "../../support/health.ts";
import { isIn } from "../credentials/credentials.ts";
import type { Holder } from "../credentials/grants.ts";
import { type ConnectorOptions, type OutsideOptions, signInOf, usesStoredToken } from "../options.ts";
import { approversOf, strayApprovers } from "../policy.ts";
import { keepChecking } from "../problems.ts";
import { Account, type AccountNeeds, grantFor, SignedOut } from "./account.ts";
import { apiConnection } from "./api.ts";
import type { Connection } from "./connection.ts";
import { mcpConnection } from "./mcp.ts";
import { Trouble } from "./trouble.ts";

/** Longer than any call with its retries can take. */
const IDLE_MS = 45 * MINUTE_MS;
const MAX_NAMED_TOOLS = 8;

export interface ConnectorNeeds extends AccountNeeds {
  readonly workspace: string;
  readonly health: Health;
}

export interface Listing {
  readonly name: string;
  readonly description: string;
  readonly isPersonal: boolean;
}

interface Open {
  readonly connection: Connection;
  cancelClosing?: () => void;
  readonly account?: Account | undefined;
}

/** One connector of one workspace, with its settings as they were when it was made. */
export class Connector {
  readonly name: string;
  readonly rules: ConnectorOptions;
  readonly isPersonal: boolean;
  /** Even its name and description are for its audience alone. */
  readonly listing: Sealed<Listing>;
  readonly #needs: ConnectorNeeds;
  readonly #trouble: Trouble;
  /** By person. A connector that is not personal has one, under undefined. */
  readonly #open = new Map<PersonId | undefined, Open>();
  #stopChecking: (() => void) | undefined;

  constructor(needs: ConnectorNeeds, name: string, rules: ConnectorOptions) {
    this.name = name;
    this.rules = rules;
    this.isPersonal = signInOf(rules) === "personal";
    this.listing = seal([rules.audience], {
      name,
      description: rules.description || toolsInWords(rules),
      isPersonal: this.isPersonal,
    });
    this.#needs = needs;
    this.#trouble = new Trouble(name, rules, needs.health);
  }

  #holder(person: PersonId | undefined): Holder {
    const identity = person === undefined ? undefined : { workspace: this.#needs.workspace, person };
    return { connector: this.name, identity };
  }

  /** True also for a connector that needs no sign-in. */
  isSignedIn(person: PersonId | undefined): boolean {
    const { rules } = this;
    if (usesStoredToken(rules)) return this.connection(undefined).tokenState?.() === "usable";
    if (rules.kind !== "mcp" || !rules.sign_in) return true;
    return grantFor(this.#needs.grants, this.#holder(person), rules) !== undefined;
  }

  /** As a call would fail, but before anyone is asked to approve one. A stored token is always tried again. */
  requireSignIn(person: PersonId | undefined): void {
    if (usesStoredToken(this.rules) || this.isSignedIn(person)) return;
    this.#trouble.signedOut();
    if (!this.isPersonal) this.connection(undefined).start?.();
    throw new SignedOut();
  }

  /**
   * Approvers under a name that the server lacks were meant for some other tool: the name has a typo, or the server
   * has renamed it. Nobody can tell which tool, so none that may change something runs on its requester's word.
   */
  async requireApproversInPlace(tool: string, signal: AbortSignal): Promise<void> {
    const { rules } = this;
    const isInDoubt = !rules.read_only.includes(tool) && !approversOf(tool, rules);
    if (!isInDoubt || Object.keys(rules.approvers).length === 0) return;
    const names = (await this.connection(undefined).tools(signal)).map(({ name }) => name);
    const strays = strayApprovers(names, rules);
    if (strays.length > 0) throw new RequestError(this.#trouble.strayApprovers(strays));
    this.#trouble.clearApprovers();
  }

  /** `person` is given exactly if it is personal. A person's connection closes when it lies unused. */
  connection(person: PersonId | undefined): Connection {
    if (this.isPersonal !== (person !== undefined))
      throw new Error("The wrong kind of account was asked for.");
    const open = this.#open.get(person) ?? this.#connect(person);
    this.#open.set(person, open);
    open.cancelClosing?.();
    if (person) open.cancelClosing = this.#needs.clock.after(IDLE_MS, () => this.close(person));
    return open.connection;
  }

  close(person: PersonId): void {
    const open = this.#open.get(person);
    if (!open) return;
    this.#open.delete(person);
    open.cancelClosing?.();
    this.#needs.background.run("closing", async () => {
      await open.connection.stop?.();
      if (!this.#open.has(person)) open.account?.forgetSecrets();
    });
  }

  start(): void {
    const { background, health, credentials } = this.#needs;
    const { name, rules } = this;
    const check = (): unknown => credentials.fillIn(name, rules);
    this.#stopChecking = keepChecking(background, health, `credential:${name}`, check);
    if (!this.isPersonal) this.connection(undefined).start?.();
  }

  async stop(): Promise<void> {
    this.#stopChecking?.();
    this.#trouble.end();
    const all = [...this.#open.values()];
    for (const open of all) open.cancelClosing?.();
    await Promise.all(all.map(async ({ connection }) => connection.stop?.()));
  }

  #connect(person: PersonId | undefined): Open {
    const { name, rules } = this;
    const needs = { ...this.#needs, trouble: this.#trouble };
    if (rules.kind === "api") return { connection: apiConnection(name, rules, needs) };
    const account =
      rules.kind === "mcp" && rules.sign_in ? new Account(needs, this.#holder(person), rules) : undefined;
    return { connection: mcpConnection(name, rules, { ...needs, account }), account };
  }
}

/** Without a description, the Router would have only the connector's name to go by. */
function toolsInWords(rules: ConnectorOptions): string {
  const { read_only, unconfirmed, approvers } = rules;
  const declared = rules.kind === "api" ? Object.keys(rules.tools) : [];
  const names = [...new Set([...Object.keys(approvers), ...read_only, ...unconfirmed, ...declared])];
  return names.length > 0 ? `Its tools include ${names.slice(0, MAX_NAMED_TOOLS).join(", ")}` : "";
}

/** The connectors that one workspace has now. No session or list of tools passes to another workspace. */
export class Connectors {
  readonly #needs: ConnectorNeeds;
  readonly #byName = new Map<string, Connector>();
  #hasStarted = false;

  constructor(needs: ConnectorNeeds) {
    const { background } = needs;
    this.#needs = needs;
    background.run("closing the connectors", async () => {
      await once(background.signal, "abort");
      await Promise.all(this.all.map((connector) => connector.stop()));
    });
  }

  get all(): Connector[] {
    return [...this.#byName.values()];
  }

  get(name: string): Connector | undefined {
    return this.#byName.get(name);
  }

  /** A connector whose settings are the same as before keeps its sessions. */
  configure(settings: OutsideOptions["connectors"]): void {
    const { workspace, background } = this.#needs;
    const own = new Map(Object.entries(settings).filter(([, rules]) => isIn(workspace, rules)));
    for (const connector of this.all) {
      if (isDeepStrictEqual(own.get(connector.name), connector.rules)) continue;
      this.#byName.delete(connector.name);
      background.run("closing a connector", () => connector.stop());
    }
    for (const [name, rules] of own) {
      if (this.#byName.has(name)) continue;
      const connector = new Connector(this.#needs, name, rules);
      this.#byName.set(name, connector);
      if (this.#hasStarted) connector.start();
    }
  }

  start(): void {
    this.#hasStarted = true;
    for (const connector of this.all) connector.start();
  }
}
