import { type Sealed, seal } from "../../ifc/sealed.ts";
import { RequestError, SetupError } from "../../support/errors.ts";
import { matchesHost } from "../network/hosts.ts";
import type { ConnectorOptions } from "../options.ts";
import { Scrubber } from "./scrubber.ts";
import type { Binding, Vault } from "./vault.ts";

const PLACEHOLDER = /\$secret\(([^)]*)\)/g;
const PLAIN_HTTP = "http://";

/**
 * The only place where a credential's name becomes its value. The vault is read at each use, so a change
 * takes effect at once.
 */
export class Credentials {
  /** Knows every value that this process has handed out, also one that has since been replaced. */
  readonly scrubber: Scrubber = new Scrubber();
  readonly #vault: Vault;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** Those that `web_fetch` can use, by name. Even a name and its hosts are for the credential's audience alone. */
  forWeb(workspace: string): Map<string, Sealed<Binding>> {
    const bindings = this.#openAll().opened.map(({ binding }) => binding);
    const usable = bindings.filter((binding) => binding.hosts.length > 0 && isIn(workspace, binding));
    return new Map(usable.map((binding) => [binding.name, seal([binding.audience], binding)]));
  }

  /** Undefined unless the credential is bound to the URL's host. */
  headersToward(url: URL, name: string): Record<string, string> | undefined {
    const { binding, value } = this.#use(name);
    return isBoundTo(url, binding) ? { [binding.header]: binding.prefix + value } : undefined;
  }

  /** A connector's environment or headers, with values in the place of `$secret(NAME)`. */
  fillIn(connector: string, options: ConnectorOptions): Record<string, string> {
    const templates = options.kind === "stdio" ? options.env : options.headers;
    const fill = (template: string): string =>
      template.replaceAll(PLACEHOLDER, (_, name: string) => this.valueFor(connector, name));
    return Object.fromEntries(Object.entries(templates).map(([key, template]) => [key, fill(template)]));
  }

  valueFor(connector: string, name: string): string {
    const { binding, value } = this.#use(name);
    if (binding.connector === connector) return value;
    throw new RequestError(
      `The credential ${name} is not bound to ${connector}. The owner can run: hilo secret set ${name} --connector ${connector}`,
    );
  }

  /** A server can echo what it was sent before a restart, so the scrubber is first given every stored value. */
  currentScrubber(): Scrubber {
    for (const { value } of this.#openAll().opened) this.scrubber.add(value);
    return this.scrubber;
  }

  problems(): string[] {
    return this.#openAll().problems;
  }

  #use(name: string): ReturnType<Vault["open"]> {
    const found = this.#openAll().opened.find(({ binding }) => binding.name === name);
    if (!found) {
      throw new RequestError(`The credential ${name} is missing. The owner can run: hilo secret set ${name}`);
    }
    this.scrubber.add(found.value);
    return found;
  }

  #openAll(): { opened: ReturnType<Vault["open"]>[]; problems: string[] } {
    const opened = [];
    const problems = [];
    for (const name of this.#vault.names()) {
      try {
        opened.push(this.#vault.open(name));
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
        problems.push(error.message);
      }
    }
    return { opened, problems };
  }
}

/** A credential travels unencrypted only to a host that was bound with `http://`. */
export function isBoundTo(url: URL, { hosts }: Binding): boolean {
  const isPlain = url.protocol === "http:";
  const patterns = hosts
    .filter((host) => host.startsWith(PLAIN_HTTP) === isPlain)
    .map((host) => host.replace(PLAIN_HTTP, ""));
  return matchesHost(patterns, url);
}

export function isIn(workspace: string, setting: { readonly workspace?: string | undefined }): boolean {
  return setting.workspace === undefined || setting.workspace === workspace;
}
