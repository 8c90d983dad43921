// deepagents' defaults with a SQLite checkpointer. Runs of one thread overwrite each other, so they queue.
import { tool } from "@langchain/core/tools";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ChatOpenAI } from "@langchain/openai";
import { createDeepAgent } from "deepagents";
import { z } from "zod";
import { FAKE_URL, INSTRUCTIONS, SEND_DESCRIPTION, STATE_DIR, send, serve } from "../serve.mjs";

const configuration = { baseURL: `${FAKE_URL}/v1` };
const agent = createDeepAgent({
  model: new ChatOpenAI({ model: "fake", apiKey: "fake", useResponsesApi: false, configuration }),
  systemPrompt: INSTRUCTIONS,
  tools: [
    tool(send, { name: "send", description: SEND_DESCRIPTION, schema: z.object({ text: z.string() }) }),
  ],
  checkpointer: SqliteSaver.fromConnString(`${STATE_DIR}/state.sqlite`),
});

let queue = Promise.resolve();
serve((text) => {
  const input = { messages: [{ role: "user", content: text }] };
  queue = queue.then(() => agent.invoke(input, { configurable: { thread_id: "team" } }));
  return queue;
});
