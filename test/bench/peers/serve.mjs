// What the two libraries share: the prompt, the `send` effect, and a loopback front that takes messages.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const { FAKE_URL, STATE_DIR, PORT, MODE } = process.env;
export const INSTRUCTIONS = "You are a team assistant. Answer with the send tool.";
export const SEND_DESCRIPTION = "Send a message to the channel.";

export async function send({ text }) {
  const response = await fetch(`${FAKE_URL}/effect`, { method: "POST", body: text });
  return response.text();
}

export function serve(onMessage) {
  const server = createServer(async (request, response) => {
    if (request.url === "/message") await onMessage((await json(request)).text);
    response.end("{}");
  });
  server.listen(Number(PORT), "127.0.0.1");
}
