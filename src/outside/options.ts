import { z } from "zod";
import { isHostPattern, parseWebUrl } from "./network/hosts.ts";

const hosts = z
  .array(z.string().refine(isHostPattern, "Write a host as example.com, *.example.com or example.com:8080."))
  .default([]);

const webUrl = z.string().refine(parseWebUrl, "Write an http or https address, without a password.");

export const nameSchema = z
  .string()
  .regex(/^[a-z\d][a-z\d_-]{0,39}$/, "Use up to 40 lower-case letters, digits, - and _.");

/** A channel's name could pass to another channel, so only its id is accepted. */
export const audienceSchema = z
  .string()
  .regex(/^[\w-]+$/, 'Write "workspace" or the id of a channel, in quotes, and not its name.');

/** A name could pass to someone else. YAML would round a Discord id that has no quotes. */
const APPROVER_ADVICE =
  "Write the id of a person, a Slack user group or a Discord role, in quotes, and not a name.";
const approverSchema = z.string(APPROVER_ADVICE).regex(/^[\w-]+$/, APPROVER_ADVICE);

const search = z.discriminatedUnion("provider", [
  z.strictObject({
    provider: z.literal("brave"),
    url: webUrl.default("https://api.search.brave.com/res/v1/web/search"),
    credential: nameSchema.optional().describe("The credential that holds the key; else BRAVE_API_KEY"),
  }),
  z.strictObject({
    provider: z.literal("searxng"),
    url: webUrl.describe("The instance's search address, such as http://localhost:8080/search"),
  }),
]);

const web = z.strictObject({
  enabled: z.boolean().default(true).describe("Whether Workers have web_fetch"),
  hosts: hosts.describe("Hosts that are trusted with anything a Worker has seen. They may be private"),
  private_hosts: hosts.describe("Hosts on private addresses that are treated like any public host"),
  url_budget: z.int().min(0).default(30).describe("Visits to people's and searches' URLs for one request"),
  search: search.optional().describe("The provider behind web_search"),
});

const filledIn = z.record(z.string(), z.string()).default({});

const connectorBasics = {
  description: z.string().max(300).default("").describe("What it is good for, for the model"),
  audience: audienceSchema.describe('Who may use it and read its results: "workspace" or a channel id'),
  workspace: z.string().optional().describe("The id of the only workspace that has it"),
  read_only: z.array(z.string()).default([]).describe("Tools that change nothing, and need no release"),
  unconfirmed: z.array(z.string()).default([]).describe("Tools that change things, yet need no release"),
  approvers: z
    .record(z.string(), z.array(approverSchema).min(1, "Name at least one approver."))
    .default({})
    .describe("For a tool's name: the ids of the people, groups or roles that alone may approve a call"),
  timeout_seconds: z.int().min(1).max(600).default(45).describe("For each call"),
};

const headers = filledIn.describe("Sent with each request. $secret(NAME) stands for a credential");

const operation = z.strictObject({
  description: z.string().default(""),
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]).default("GET"),
  path: z.string().startsWith("/").describe("Added to the url. {name} stands for an argument"),
});

const remote = z
  .strictObject({
    kind: z.literal("mcp"),
    ...connectorBasics,
    url: webUrl,
    headers,
    sign_in: z
      .enum(["shared", "personal"])
      .optional()
      .describe("With OAuth: one account for its whole audience, or each person's own"),
    client_id: z.string().min(1).optional().describe("Of your own OAuth app; else Hilo registers itself"),
    client_secret: nameSchema.optional().describe("The credential that holds that app's secret"),
    scope: z.string().optional().describe("The scopes to ask for; else those that the server names"),
  })
  .refine(({ sign_in, approvers }) => sign_in !== "personal" || Object.keys(approvers).length === 0, {
    path: ["approvers"],
    error: "A personal connector can have none, since nobody else may read what its Tasks have seen.",
  })
  .refine(
    ({ sign_in, headers }) => !sign_in || !Object.keys(headers).some((key) => /^authorization$/i.test(key)),
    {
      path: ["headers"],
      error: "With sign_in, Hilo sets Authorization itself. Remove one of the two.",
    },
  );

const connector = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("stdio"),
    ...connectorBasics,
    command: z.string().min(1).describe("Starts the MCP server"),
    args: z.array(z.string()).default([]),
    env: filledIn.describe("Its environment. $secret(NAME) stands for a credential"),
  }),
  remote,
  z.strictObject({
    kind: z.literal("api"),
    ...connectorBasics,
    url: webUrl,
    headers,
    tools: z.record(nameSchema, operation),
  }),
]);

export const ENDPOINT_SECRET: RegExp = /^[\w-]{24,}$/;

const endpoint = z.string().refine((text) => {
  const url = URL.parse(text);
  return (
    url &&
    /^wss?:$/.test(url.protocol) &&
    url.username === "hilo" &&
    ENDPOINT_SECRET.test(url.password) &&
    !url.hash
  );
}, "Write it as ws://hilo:SECRET@HOST:PORT, or with wss. SECRET is the endpoint's HILO_BROWSER_SECRET.");

const browser = z.strictObject({
  enabled: z.boolean().default(false).describe("Whether Workers have a browser"),
  executable: z.string().optional().describe("Chromium's path; else it is looked for on PATH"),
  sandbox: z.boolean().default(true).describe("Chromium's own sandbox. It cannot be used as root"),
  endpoints: z
    .array(endpoint)
    .default([])
    .describe("Machines that run `hilo browser`; windows then open only there"),
  cookies: z.enum(["conversation", "user"]).default("conversation").describe("Who shares cookies"),
  click_hosts: hosts.describe("Trusted hosts on which a click that submits nothing needs no release"),
  max_windows: z.int().min(1).default(6).describe("Windows that are open at once"),
  idle_minutes: z.number().positive().default(10).describe("An unused window closes after this long"),
  login_minutes: z.number().positive().default(10).describe("How long a person has for a login"),
});

export const outsideShape = {
  web: web.prefault({}).describe("Fetching and searching the web"),
  connectors: z.record(nameSchema, connector).default({}).describe("MCP servers and HTTP APIs, by name"),
  browser: browser.prefault({}).describe("Chromium, for sites that have no API"),
};

export type OutsideOptions = z.output<z.ZodObject<typeof outsideShape>>;
export type WebOptions = OutsideOptions["web"];
export type SearchOptions = z.output<typeof search>;
export type ConnectorOptions = z.output<typeof connector>;
export type RemoteOptions = z.output<typeof remote>;
export type BrowserOptions = OutsideOptions["browser"];

/** A credential in a header, as `hilo connect --token` sets it up. */
export function usesStoredToken(options: ConnectorOptions): boolean {
  if (options.kind === "stdio" || signInOf(options)) return false;
  return Object.values(options.headers).some((header) => header.includes("$secret("));
}

export function signInOf(options: ConnectorOptions): RemoteOptions["sign_in"] {
  return options.kind === "mcp" ? options.sign_in : undefined;
}
