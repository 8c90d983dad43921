import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Executor, Feature } from "../../agent/feature.ts";
import type { ToolResult } from "../../agent/result.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { Effects } from "../../delivery/effects.ts";
import { outline, withTextsApart } from "../../delivery/exact-text.ts";
import type { Directory } from "../../directory/directory.ts";
import type { Viewer } from "../../directory/viewer.ts";
import { type Label, union } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { openForUse, openUsable } from "../credentials/audience.ts";
import type { Answers } from "../network/answers.ts";
import { signInOf } from "../options.ts";
import { approversOf, type Call, connectorIntent, type PersonalAccount, personalIntent } from "../policy.ts";
import { SignedOut } from "./account.ts";
import type { Connector, Connectors } from "./connector.ts";
import { mayUseOwnAccount, type PersonalConnections } from "./personal.ts";
import { listOf } from "./tool-list.ts";
import type { Waits } from "./waits.ts";

/** An approver must be able to read all of it. */
const MAX_ARGUMENT_CHARS = 20_000;

const WAITING: ToolResult = {
  text: "The call was not made: the connector needs a sign-in, which has been asked for. You wait for it.",
  end: { kind: "waiting", for: "login" },
};

interface Needs {
  readonly connectors: Connectors;
  readonly personal: PersonalConnections;
  readonly waits: Waits;
  readonly directory: Directory;
  readonly effects: Effects;
  readonly answers: Answers;
}

/** Two tools serve every connector, so that all Workers have the same tools and none learns of a hidden one. */
export function connectorsFeature(needs: Needs): Feature {
  const executor = callExecutor(needs);
  const tools = { worker: [listTool(needs), callTool(needs, executor)] };
  return {
    // Connectors come and go while Hilo runs.
    get tools() {
      return needs.connectors.all.length > 0 ? tools : undefined;
    },
    executors: [executor],
    async section(run) {
      const usable = run.state.kind !== "triage" && (await catalogue(needs, run, run.view));
      return usable ? `Connectors that a Task can use:\n${usable}` : undefined;
    },
  };
}

function callExecutor({ connectors, waits, directory, answers }: Needs): Executor<Call> {
  /** An approval for one's own account is none for the team's, nor the other way round. */
  const connectorOf = ({ connector: name, account }: Call): Connector | undefined => {
    const connector = connectors.get(name);
    return connector?.isPersonal === (account !== undefined) ? connector : undefined;
  };
  return {
    kind: "connector",
    title: ({ connector }) => `call the connector ${connector}`,
    subject: ({ tool }) => tool,
    caution: ({ connector, account }) =>
      `This tool may change something in ${account ? `the requester's own ${connector} account` : connector}.`,
    isOutdated({ effect, approvers }) {
      const rules = connectors.get(effect.connector)?.rules;
      return rules !== undefined && !isDeepStrictEqual(approversOf(effect.tool, rules), approvers);
    },
    content: (call) => ({
      deed: `run \`${call.tool}\` in ${call.connector}`,
      service: call.connector,
      ...withTextsApart((quote) => outline(quote, call.arguments).join("\n") || "(no arguments)"),
    }),
    async untilReady(effect, origin, signal) {
      const [connector, person] = [connectorOf(effect), effect.account?.person];
      if (!connector) return true;
      if (!signInOf(connector.rules))
        return (
          connector.connection(undefined).tokenState?.() !== "refused" || waits.holdRelease(origin, effect)
        );
      if (person && !directory.people.isServed(person)) return false;
      // A request that changes nothing finds a revocation before the call counts as under way.
      const error = await connector
        .connection(person)
        .tools(signal)
        .catch((error: unknown) => error);
      return !(error instanceof SignedOut) || waits.holdRelease(origin, effect);
    },
    async perform({ effect }, origin, signal) {
      const { account, tool } = effect;
      const connector = connectorOf(effect);
      if (!connector)
        throw new RequestError("That connector has been changed or removed, so nothing was done.");
      return answers.receive(origin.run, labelOf(connector, account), () =>
        connector.connection(account?.person).call(tool, effect.arguments, signal),
      );
    },
  };
}

function listTool(needs: Needs): Tool {
  return defineTool({
    name: "connector_tools",
    description:
      "List a connector's tools, or describe some with their arguments. Without a connector, list the connectors.",
    schema: z.object({
      connector: z.string().optional(),
      tools: z.array(z.string()).max(20).default([]).describe("The tools to describe in full"),
      scope: z
        .enum(["here", "requester"])
        .optional()
        .describe('"requester": also those that not everyone here has'),
    }),
    async run({ connector: name, tools, scope }, run) {
      if (name === undefined)
        return { text: (await catalogue(needs, run, run.viewer(scope))) || "There are no connectors." };
      return withConnector(needs, run, name, async (connector, account) => {
        const { text, isError } = await needs.answers.receive(run.id, labelOf(connector, account), async () =>
          listOf(name, await connector.connection(account?.person).tools(run.signal), tools, connector.rules),
        );
        return { text, isError };
      });
    },
  });
}

function callTool(needs: Needs, executor: Executor<Call>): Tool {
  return defineTool({
    name: "connector_call",
    description: "Call a tool of a connector. One that changes something may need a release.",
    isUnrepeatable: true,
    schema: z.object({
      connector: z.string(),
      tool: z.string().regex(/^[\w./-]{1,128}$/),
      arguments: z.record(z.string(), z.unknown()).default({}),
    }),
    async run(call, run) {
      if (JSON.stringify(call.arguments).length > MAX_ARGUMENT_CHARS) {
        throw new RequestError(`The arguments are over ${MAX_ARGUMENT_CHARS} characters. Nothing was done.`);
      }
      return withConnector(needs, run, call.connector, async (connector, account) => {
        await connector.requireApproversInPlace(call.tool, run.signal);
        const intent = connectorIntent({ kind: "connector", ...call, account }, connector.rules);
        return needs.effects.attempt(run, executor, personalIntent(intent, run.label, needs.directory));
      });
    },
  });
}

/** Gives `use` a connector that the run may use, with its account. The Worker waits if nobody is signed in. */
async function withConnector(
  { connectors, personal, waits, directory }: Needs,
  run: Run,
  name: string,
  use: (connector: Connector, account: PersonalAccount | undefined) => Promise<ToolResult>,
): Promise<ToolResult> {
  const connector = connectors.get(name);
  if (!connector || !(await openForUse(run, connector.listing)))
    throw new RequestError(`There is no connector ${JSON.stringify(name)} that you may use.`);
  const account = connector.isPersonal ? await personal.enter(run) : undefined;
  try {
    if (connectors.get(name) !== connector)
      throw new RequestError(
        `${name}'s settings have just changed, so nothing was done. Make the call again.`,
      );
    connector.requireSignIn(account?.person);
    return await use(connector, account);
  } catch (error) {
    if (!(error instanceof SignedOut)) throw error;
    await directory.resolve(run.label);
    return run.commit((tx) => {
      waits.holdWorker(tx, run.origin, { connector: name, account });
      return WAITING;
    });
  }
}

function labelOf({ listing }: Connector, account: PersonalAccount | undefined): Label {
  return account ? union(listing.label, [account.dm.conversation]) : listing.label;
}

async function catalogue({ connectors }: Needs, run: Run, viewer: Viewer): Promise<string> {
  const fitting = connectors.all.filter(({ isPersonal }) => !isPersonal || mayUseOwnAccount(run));
  const listings = await openUsable(
    run,
    viewer,
    fitting.map(({ listing }) => listing),
  );
  const own = " (the requester's own account; code has them sign in, and the answer goes by DM)";
  return listings
    .map(({ name, description, isPersonal }) => `- ${name}${isPersonal ? own : ""}: ${description}`)
    .join("\n");
}
