import { z } from "zod";
import type { Feature, Origin } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type ToolResult } from "../../agent/tool.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { type ConversationId, UNTHREADED } from "../../chat/types.ts";
import { attempt } from "../../delivery/attempt.ts";
import type { Post } from "../../delivery/effects.ts";
import { fenced } from "../../delivery/release-prompt.ts";
import { OPEN } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { strictestPolicy } from "../../ifc/release.ts";
import { Background } from "../../support/background.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { parseWebUrl } from "../network/hosts.ts";
import { type WorkspaceBrowser, seenWindow } from "./workspace-browser.ts";
import type { Handoffs, Outcome } from "./handoffs.ts";
import { soleRequester } from "./jars.ts";
import type { BrowserWindow } from "./window.ts";

const NEWS: Record<Outcome | "lost", string> = {
  returned:
    "The requester gave the window back. That proves nothing: take a snapshot and check that the login worked. It authorises no booking or change.",
  declined: "The requester declined to log in. You are not logged in, and the window has closed.",
  expired: "The login link expired. You are not logged in, and the window has closed.",
  lost: "The window was lost during the login, by a restart or a crash. You are not logged in, and the link is dead.",
};

const WAITING: ToolResult = {
  text: "The requester has been sent a link.",
  end: { kind: "waiting", for: "login" },
};

interface Login {
  readonly window: BrowserWindow;
  readonly origin: Origin;
  readonly person: PersonId;
  readonly dm: ConversationId;
}

export function loginFeature(
  browser: WorkspaceBrowser,
  handoffs: Handoffs,
  publicUrl: () => string,
): Feature {
  const { workspace, options } = browser;
  const { store } = workspace;
  const background = new Background(workspace.clock, workspace.logger);

  const tell = (run: string, outcome: keyof typeof NEWS): void =>
    background.insist("ending a login", () => store.commit(() => wake(workspace, run, NEWS[outcome])));

  async function end(login: Login, outcome: Outcome): Promise<void> {
    const isKept = outcome === "returned" && (await takeBack(browser, login, background.signal));
    if (!isKept) background.run("closing a window", () => browser.windows.close(login.origin.run));
    tell(login.origin.run, outcome === "returned" && !isKept ? "lost" : outcome);
  }

  workspace.runs.onRetire((run) => {
    forgetHandoff(workspace, run);
    store.afterCommit(() => {
      handoffs.withdraw(run);
      if (browser.windows.of(run)) background.run("closing a window", () => browser.windows.close(run));
    });
  });

  const tool = defineTool({
    name: "browser_login",
    description:
      "Give your window, open at a login page, to the requester to log in. You wait until it is back.",
    schema: z.object({}),
    async run(_, run) {
      if (browser.windows.of(run.id)?.isHandedOver) return WAITING;
      const login = await prepare(browser, run);
      const token = handoffs.newToken();
      const link = `${publicUrl().replace(/\/$/, "")}/handoff/open#${token}`;
      const effect = invitation(login, link, options.login_minutes);

      const done = (): ToolResult => {
        store.run(store.db.replaceInto("handoffs").values({ run: run.id, workspace: workspace.id }));
        if (run.place.conversation !== login.dm) {
          browser.delivery.outbox.notice(
            run.place,
            "This needs a login first. I have sent you a link by DM.",
          );
        }
        store.afterCommit(() => {
          login.window.isHandedOver = true;
          const lifetimeMs = options.login_minutes * MINUTE_MS;
          handoffs.offer(token, {
            run: run.id,
            window: login.window,
            lifetimeMs,
            onEnd: (outcome) => end(login, outcome),
          });
        });
        return WAITING;
      };
      return attempt(run, { effect, destination: [login.dm] }, { done });
    },
  });

  return { tools: { worker: [tool] }, stop: () => background.stop() };
}

/** Wakes the Workers whose windows ended with the last process, whether or not there is still a browser. */
export function lostLogins(workspace: Workspace): Feature {
  const { store, id } = workspace;
  const background = new Background(workspace.clock, workspace.logger);
  const rows = store.all(store.db.selectFrom("handoffs").select("run").where("workspace", "=", id));
  return {
    start() {
      for (const { run } of rows) {
        background.insist("ending a login", () => store.commit(() => wake(workspace, run, NEWS.lost)));
      }
    },
    stop: () => background.stop(),
  };
}

function wake(workspace: Workspace, run: string, text: string): void {
  forgetHandoff(workspace, run);
  workspace.runs.notify(run, { text, label: OPEN });
}

function forgetHandoff({ store }: Workspace, run: string): void {
  store.run(store.db.deleteFrom("handoffs").where("run", "=", run));
}

async function prepare(browser: WorkspaceBrowser, run: Run): Promise<Login> {
  const { directory } = run.workspace;
  const window = seenWindow(browser, run);
  const person = soleRequester(run.origin);
  if (!person) throw new RequestError("A login needs a Task that one person asked for alone.");
  if (!parseWebUrl(window.page.url())) throw new RequestError("Open the login page first.");
  // In a person's hands the window reaches any host, and it may hold what the model put there.
  if (strictestPolicy(window.label, directory) !== "requester") {
    throw new RequestError(
      "This window has content that the requester cannot release alone. Tell them to ask by DM.",
    );
  }
  // From here on the Task uses its requester's own access, and nobody else may steer it.
  run.reader("requester");
  return { window, origin: run.origin, person, dm: await directory.conversations.dmWith(person) };
}

function invitation({ window, origin, dm }: Login, link: string, minutes: number): Post {
  const paragraphs = [
    `**${origin.task ?? "A Task"} needs you to log in** at:`,
    fenced(window.address),
    `[Open the browser window](<${link}>), log in and give it back. The link works once, for ${minutes} min; do not share it. The model does not see what you type, and a booking or a change still needs your approval.`,
  ];
  return {
    kind: "post",
    role: "aside",
    place: { conversation: dm, thread: UNTHREADED },
    text: paragraphs.join("\n\n"),
  };
}

/** Returns whether the window is fit to be used. */
async function takeBack(
  browser: WorkspaceBrowser,
  { window, origin, person, dm }: Login,
  signal: AbortSignal,
): Promise<boolean> {
  window.taint([dm]);
  window.login = person;
  window.unreleasedSteps = [];
  try {
    await browser.windows.use(origin.run, signal, async () => {
      await window.settle();
      await window.passwords.emptyFields(window.page);
      await browser.jars.save(window, origin);
    });
  } catch {
    return false;
  }
  window.isHandedOver = false;
  return true;
}
