import type { Feature } from "../agent/feature.ts";
import type { Workspace } from "../agent/workspace.ts";
import type { Delivery } from "../delivery/feature.ts";
import type { SandboxQueues } from "../sandbox/queues.ts";
import type { Basics } from "../store/records.ts";
import { RequestError } from "../support/errors.ts";
import { findChromium, NO_CHROMIUM } from "./browser/chromium.ts";
import { browserFeature } from "./browser/tools.ts";
import { Handoffs } from "./browser/handoffs.ts";
import { Jars } from "./browser/jars.ts";
import { loginFeature } from "./browser/login.ts";
import { lostLogins } from "./browser/login-records.ts";
import { Windows } from "./browser/windows.ts";
import { apiConnection } from "./connectors/api.ts";
import { type Connector, connectorsFeature } from "./connectors/tools.ts";
import { McpConnection } from "./connectors/mcp.ts";
import { Credentials, isIn } from "./credentials/credentials.ts";
import { Vault } from "./credentials/vault.ts";
import type { Files } from "../files/files.ts";
import { Answers } from "./network/answers.ts";
import { downloadSaver } from "./network/downloads.ts";
import { Http } from "./network/http.ts";
import type { ConnectorOptions, OutsideOptions } from "./options.ts";
import { webFetch } from "./web/fetch.ts";
import { Permits } from "./web/permits.ts";
import { keyHeader, webSearch } from "./web/search.ts";

interface Options extends OutsideOptions {
  readonly queues: SandboxQueues;
  readonly publicUrl: () => string;
  readonly braveKey?: string | undefined;
  /** The credentials' key, where it is kept outside the data folder. */
  readonly secretKeyFile?: string | undefined;
}

/**
 * The web, connectors, credentials and the browser, shared by all workspaces. It opens no connection and loads
 * no library until one is needed.
 */
export class Outside {
  readonly handoffs: Handoffs;
  readonly #options: Options;
  readonly #http = new Http();
  readonly #credentials: Credentials;
  readonly #answers: Answers;
  readonly #windows: Windows;
  readonly #connectors: readonly Connector[];

  constructor(basics: Basics, options: Options) {
    this.handoffs = new Handoffs(basics.clock, basics.random);
    this.#options = options;
    this.#credentials = new Credentials(new Vault(basics.dataDir, options.secretKeyFile));
    this.#answers = new Answers(this.#credentials, basics.random);
    this.#windows = new Windows(basics, options.browser);
    this.#connectors = Object.entries(options.connectors).map(([name, connector]) =>
      this.#openConnector(name, connector, basics),
    );
  }

  forWorkspace(workspace: Workspace, delivery: Delivery, files: Files): Feature[] {
    const { web, browser, publicUrl, braveKey, queues } = this.#options;
    const answers = this.#answers;
    const permits = new Permits(workspace, web);
    const saveDownload = downloadSaver(files, answers);
    const parts = { http: this.#http, credentials: this.#credentials, answers, permits, saveDownload };
    const connectors = this.#connectors.filter(({ options }) => isIn(workspace.id, options));

    const jars = new Jars(workspace, browser.cookies);
    const ownBrowser = { ...parts, workspace, delivery, jars, options: browser, windows: this.#windows };

    const features = [
      onlyIf(web.enabled, webFetch({ ...parts, queues })),
      web.search ? webSearch(web.search, { ...parts, braveKey }) : {},
      onlyIf(connectors.length > 0, connectorsFeature(connectors, answers)),
      onlyIf(browser.enabled, browserFeature(ownBrowser)),
      browser.enabled ? loginFeature(ownBrowser, this.handoffs, publicUrl) : {},
    ];
    if (features.some(({ tools }) => tools)) features.push({ tools: { worker: [answers.tool] } });
    return [...features, lostLogins(workspace)];
  }

  /** For the owner alone: the lines name connectors and credentials of every audience. */
  problems(): string[] {
    const { web, browser, braveKey } = this.#options;
    const { search } = web;
    const problems = [
      ...this.#credentials.problems(),
      search && refusalOf(() => keyHeader(search, { credentials: this.#credentials, braveKey })),
      ...this.#connectors.map(({ name, options, connection }) => {
        const templates = options.kind === "stdio" ? options.env : options.headers;
        return refusalOf(() => this.#credentials.fillIn(name, templates)) ?? connection.problem;
      }),
      browser.enabled && !findChromium(browser.executable) ? NO_CHROMIUM : undefined,
    ];
    return problems.filter((problem) => problem !== undefined);
  }

  async stop(): Promise<void> {
    this.handoffs.stop();
    const connections = this.#connectors.map(async ({ connection }) => connection.stop?.());
    await Promise.all([this.#windows.stop(), this.#http.stop(), ...connections]);
  }

  #openConnector(name: string, options: ConnectorOptions, basics: Basics): Connector {
    const connection =
      options.kind === "api"
        ? apiConnection(name, options, this.#http, this.#credentials)
        : new McpConnection(name, options, this.#credentials, basics);
    return { name, label: [options.audience], options, connection };
  }
}

/** A release can outlast the setting that allowed its call, so a part that is off still answers for its effects. */
function onlyIf(isOn: boolean, feature: Feature): Feature {
  if (isOn) return feature;
  const perform = (): Promise<never> =>
    Promise.reject(new RequestError("The owner has turned this off meanwhile, so nothing was done."));
  return { executors: (feature.executors ?? []).map((executor) => ({ ...executor, perform })) };
}

function refusalOf(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    if (error instanceof RequestError) return error.message;
    throw error;
  }
}
