// Mastra's defaults, which keep the last 10 messages. For a burst, `sendMessage` lets it batch them.
import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { LibSQLStore } from "@mastra/libsql";
import { Memory } from "@mastra/memory";
import { z } from "zod";
import { FAKE_URL, INSTRUCTIONS, MODE, SEND_DESCRIPTION, STATE_DIR, send, serve } from "../serve.mjs";

const inputSchema = z.object({ text: z.string() });
const team = new Agent({
  id: "team",
  name: "team",
  instructions: INSTRUCTIONS,
  memory: new Memory({}),
  model: { id: "custom/fake", url: `${FAKE_URL}/v1`, apiKey: "fake" },
  tools: { send: createTool({ id: "send", description: SEND_DESCRIPTION, inputSchema, execute: send }) },
});
const storage = new LibSQLStore({ id: "db", url: `file:${STATE_DIR}/state.sqlite` });
const agent = new Mastra({ agents: { team }, storage }).getAgent("team");
await storage.init();

serve((text) =>
  MODE === "burst"
    ? agent.sendMessage(text, { threadId: "team", resourceId: "team" }).accepted
    : agent.generate(text, { memory: { thread: "team", resource: "team" } }),
);
