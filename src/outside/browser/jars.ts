import type { Cookie } from "playwright-core";
import type { Origin } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import type { Workspace } from "../../agent/workspace.ts";
import type { Label } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { DAY_MS } from "../../support/clock.ts";
import { mayUse } from "../credentials/audience.ts";
import type { BrowserOptions } from "../options.ts";
import type { BrowserWindow } from "./window.ts";

const LIFETIME_MS = DAY_MS;
const MAX_JARS = 1000;

interface Jar {
  readonly cookies: readonly Cookie[];
  /** A site can keep in a cookie whatever was typed into it, so cookies are labelled like anything stored. */
  readonly label: Label;
  readonly savedAtMs: number;
}

/** The cookies that pass from one window to the next, by site. They are in memory only. */
export class Jars {
  readonly #workspace: Workspace;
  readonly #scope: BrowserOptions["cookies"];
  readonly #jars = new Map<string, Jar>();

  constructor(workspace: Workspace, scope: BrowserOptions["cookies"]) {
    this.#workspace = workspace;
    this.#scope = scope;
  }

  /** Has the run see the cookies that it may use on a site. Returns whose login they hold, if anyone's. */
  async choose(run: Run, site: string): Promise<PersonId | undefined> {
    const person = soleRequester(run.origin);
    const personal = person && this.#find(run.origin, site, person);
    if (personal && !run.state.isConfined && (await mayUse(run, personal))) return person;

    const shared = this.#find(run.origin, site, undefined);
    if (shared) await run.readable(run.here, [shared]);
    return undefined;
  }

  /** A jar stays shut unless the window's label covers it, which `choose` has seen to. */
  async fill(window: BrowserWindow, origin: Origin, login: PersonId | undefined): Promise<void> {
    const jar = this.#find(origin, window.site, login);
    if (!jar?.label.every((audience) => window.label.includes(audience))) return;
    window.login = login;
    await window.addCookies(jar.cookies);
  }

  async save(window: BrowserWindow, origin: Origin): Promise<void> {
    const { directory, clock } = this.#workspace;
    const { label, login, site } = window;
    const mayKeep = login || (await directory.allows({ destination: [origin.place.conversation] }, label));
    if (!mayKeep) return;

    const cookies = await window.cookies();
    const key = this.#key(origin, site, login);
    this.#jars.delete(key);
    if (cookies.length > 0) this.#jars.set(key, { cookies, label, savedAtMs: clock.now() });
    const [oldest] = this.#jars.keys();
    if (oldest && this.#jars.size > MAX_JARS) this.#jars.delete(oldest);
  }

  #find(origin: Origin, site: string, login: PersonId | undefined): Jar | undefined {
    const jar = this.#jars.get(this.#key(origin, site, login));
    return jar && this.#workspace.clock.now() - jar.savedAtMs < LIFETIME_MS ? jar : undefined;
  }

  /** In either scope a login is its person's alone. */
  #key(origin: Origin, site: string, login: PersonId | undefined): string {
    const person = this.#scope === "user" ? soleRequester(origin) : undefined;
    return JSON.stringify([person ?? origin.place.conversation, site, login]);
  }
}

export function soleRequester({ requesters }: Origin): PersonId | undefined {
  return requesters.length === 1 ? requesters[0] : undefined;
}
