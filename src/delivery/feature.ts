import { z } from "zod";
import type { Executor, Feature } from "../agent/feature.ts";
import { defineTool } from "../agent/tool.ts";
import type { Workspace } from "../agent/workspace.ts";
import { labelName } from "../directory/names.ts";
import { markdownOf, type Post, type Reaction } from "./effects.ts";
import { Outbox } from "./outbox.ts";
import { Releases } from "./releases.ts";
import { sendTool } from "./send.ts";

export interface Delivery extends Feature {
  readonly outbox: Outbox;
  readonly releases: Releases;
}

export function createDelivery(workspace: Workspace, options: { releaseLifetimeMs: number }): Delivery {
  const outbox = new Outbox(workspace);
  const releases = new Releases(workspace, outbox, options.releaseLifetimeMs);

  const requestRelease = defineTool({
    name: "request_release",
    description: "Ask a person to approve, exactly as it was, the call that was just refused.",
    schema: z.object({}),
    run: (_, run) => releases.request(run),
  });

  const post: Executor<Post> = {
    kind: "post",
    title: (_, destination) => `post in ${labelName(workspace.directory, destination)}`,
    content: (effect) => ({ text: markdownOf(effect), files: effect.files }),
    apply(admitted, origin) {
      const entry = outbox.enqueue(admitted, origin);
      return entry ? `Sent as ${entry.ref}.` : "Sent.";
    },
  };

  const reaction: Executor<Reaction> = {
    kind: "reaction",
    title: (_, destination) => `react in ${labelName(workspace.directory, destination)}`,
    content: ({ emoji }) => ({ text: emoji }),
    apply(admitted, origin) {
      outbox.enqueue(admitted, origin);
      return "Reacted.";
    },
  };

  return {
    outbox,
    releases,
    tools: { turn: [sendTool, requestRelease], worker: [sendTool, requestRelease], triage: [sendTool] },
    executors: [post, reaction],
    start: () => releases.start(),
    async stop() {
      await Promise.all([releases.stop(), outbox.stop()]);
    },
  };
}
