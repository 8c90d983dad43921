export default {
  id: "bench-send",
  name: "Bench send",
  register(api) {
    api.registerTool({
      name: "send",
      label: "send",
      description: "Send a message to the channel.",
      catalogMode: "direct-only", // visible to the model without a tool_search round trip
      parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      async execute(_id, { text }) {
        const res = await fetch(`${process.env.FAKE_URL}/effect`, { method: "POST", body: text });
        return { content: [{ type: "text", text: await res.text() }], details: {} };
      },
    });
  },
};
