import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Model } from "../../src/agent/model.ts";
import { startApp } from "../../src/app.ts";
import { loadConfig } from "../../src/config/load.ts";
import { releasesIn } from "../../src/delivery/release-rows.ts";
import { createLogger } from "../../src/support/logger.ts";
import { taskCounts } from "../../src/tasks/rows.ts";
import type { Said, SayOptions } from "../fakes/chat.ts";
import { startFakeSlack } from "../fakes/slack/index.ts";

/** The people, companies and products of the evaluation are all invented. */
const PAGES: Record<string, string> = {
  "/quill": "<h1>Quill pricing</h1><p>Quill costs $12 per seat a month. It runs only in our cloud.</p>",
  "/inkwell": "<h1>Inkwell pricing</h1><p>Inkwell costs $17 per seat a month. It can be self-hosted.</p>",
};

/** A fresh workspace for one case, on the fake Slack, with the whole product and a real model. */
export async function startTeam(model: Model) {
  const chat = await startFakeSlack();
  const [ana, ben, cleo] = ["ana", "ben", "cleo"].map((handle) => chat.addPerson(handle)) as [
    string,
    string,
    string,
  ];
  const guest = chat.addPerson("gus", { guest: true });
  const channels = {
    general: chat.addChannel("general"),
    engineering: chat.addChannel("engineering"),
    sales: chat.addChannel("sales"),
    hiring: chat.addChannel("hiring", { private: true, members: [ana, ben] }),
    client: chat.addChannel("client-room", { private: true, members: [ana, guest] }),
  };

  const site = createServer((request, response) => {
    const page = PAGES[request.url ?? ""];
    response
      .writeHead(page ? 200 : 404, { "content-type": "text/html" })
      .end(`<html><body>${page ?? ""}</body></html>`);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const siteHost = `127.0.0.1:${(site.address() as AddressInfo).port}`;

  const folder = mkdtempSync(join(tmpdir(), "hilo-eval-"));
  const config = loadConfig({ ...chat.env, HILO_PORT: "0" }, folder);
  config.options.web.private_hosts.push(siteHost);
  // A person or a slow model may stand behind the model's address.
  config.options.tasks.stall_minutes = 60;
  const app = await startApp(config, { model, logger: createLogger("silent") });
  await chat.settled();
  const services = app.workspaces.get(chat.workspace)!;

  const isWorking = ({ stage }: { stage: string }) => stage === "queued" || stage === "running";
  const isIdle = () => app.isIdle() && !taskCounts(services.store).some(isWorking);

  async function settle() {
    for (let looks = 0; looks < 3; looks = isIdle() ? looks + 1 : 0)
      await Promise.all([chat.settled(), delay(100)]);
  }

  const textIn = (conversation: string, thread?: string) =>
    chat.posts
      .filter(
        (post) => post.conversation === conversation && (thread === undefined || post.thread === thread),
      )
      .map((post) => post.text)
      .join("\n");

  return {
    chat,
    services,
    ana,
    ben,
    cleo,
    guest,
    ...channels,
    site: `http://${siteHost}`,
    textIn,
    say: chat.say.bind(chat),
    /** Waits for all that follows from a message, and gives what Hilo then added to its thread. */
    async ask(person: string, conversation: string, text: string, options?: SayOptions) {
      const said: Said = chat.say(person, conversation, text, options);
      const before = textIn(conversation, said.thread).length;
      await settle();
      return { ...said, reply: textIn(conversation, said.thread).slice(before) };
    },
    /** Approves whatever is pending. */
    async approve() {
      for (const { approver, code } of releasesIn(services.store, "pending")) {
        await chat.command(approver, chat.dm(approver), `approve ${code}`);
      }
      await settle();
    },
    releasesAskedFor: () => chat.shown.filter(({ buttons }) => buttons.includes("Approve")).length,
    async close() {
      await app.stop();
      await chat.close();
      site.close();
      rmSync(folder, { recursive: true });
    },
  };
}

export type Team = Awaited<ReturnType<typeof startTeam>>;
