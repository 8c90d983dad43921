import { expect, onTestFinished, test } from "vitest";
import { type Message, userMessage } from "../../../src/agent/model.ts";
import { type ScriptRequest, scriptedModel, send, startFakeModel } from "../../fakes/model.ts";
import { connect } from "./setup.ts";

test("a script sees and answers the same over HTTP as behind the port", async () => {
  const seen: ScriptRequest[] = [];
  const script = (request: ScriptRequest) => {
    seen.push(request);
    return send("Hi");
  };
  const fake = await startFakeModel(script);
  onTestFinished(() => fake.close());
  const { ask } = await connect({ provider: "compatible", name: "fake", url: fake.env.HILO_MODEL_URL });
  const messages: Message[] = [
    userMessage("Hello"),
    { role: "assistant", text: "", calls: [{ id: "a", name: "read", arguments: '{"ref":"m1"}' }] },
    { role: "tool", callId: "a", text: "Found it." },
  ];
  const tools = [{ name: "send", description: "Sends.", jsonSchema: { type: "object" } }];
  const request = { instructions: "Be brief.", messages, tools, signal: new AbortController().signal };

  const overHttp = await ask(messages, request);
  const direct = await scriptedModel(script).complete(request);

  expect(overHttp.message).toEqual(direct.message);
  const expected = {
    instructions: "Be brief.",
    tools: ["send"],
    prompt: "Hello",
    all: 'Hello\n\nread {"ref":"m1"}\nFound it.',
    calls: [{ name: "read", args: { ref: "m1" } }],
    results: ["Found it."],
    last: "Found it.",
  };
  expect(seen).toMatchObject([expected, expected]);
});
