import { z } from "zod";
import type { Feature, Origin } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type ToolResult } from "../../agent/tool.ts";
import { type ConversationId, UNTHREADED } from "../../chat/types.ts";
import { attempt } from "../../delivery/attempt.ts";
import type { Post } from "../../delivery/effects.ts";
import { fenced } from "../../delivery/release-prompt.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { strictestPolicy } from "../../ifc/release.ts";
import { Background } from "../../support/background.ts";
import { MINUTE_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { parseWebUrl } from "../network/hosts.ts";
import { type WorkspaceBrowser, seenWindow } from "./workspace-browser.ts";
import type { Handoffs, Outcome } from "./handoffs.ts";
import { soleRequester } from "./jars.ts";
import { auditLogin, endLogin, forgetLogin } from "./login-records.ts";
import type { BrowserWindow } from "./window.ts";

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

  function recordConfirmation(run: string): void {
    const detail = "A login was confirmed from the chat, and its window opened in one browser.";
    background.insist("auditing a login", () => store.commit(() => auditLogin(workspace, run, detail)));
  }

  async function end(login: Login, outcome: Outcome): Promise<void> {
    const isKept = outcome === "returned" && (await takeBack(browser, login, background.signal));
    if (!isKept) background.run("closing a window", () => browser.windows.close(login.origin.run));
    const ending = outcome === "returned" && !isKept ? "lost" : outcome;
    background.insist("ending a login", () => endLogin(workspace, login.origin.run, ending));
  }

  workspace.runs.onRetire((run) => {
    forgetLogin(workspace, run, "A login ended with its Task.");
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
        const detail = `A login at ${login.window.site} was offered by DM, for ${run.task}.`;
        const { id, label, place } = run;
        workspace.audit.record({ event: "changed", detail, run: id, label, place, person: login.person });
        if (run.place.conversation !== login.dm) {
          browser.delivery.outbox.notice(
            run.place,
            "This needs a login first. I have sent you a link by DM.",
          );
        }
        store.afterCommit(() => {
          login.window.isHandedOver = true;
          handoffs.offer({
            run: run.id,
            token,
            requester: { workspace: workspace.id, person: login.person },
            window: login.window,
            lifetimeMs: options.login_minutes * MINUTE_MS,
            onConfirm: () => recordConfirmation(run.id),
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
    `[Open the login page](<${link}>), and send me the command that it shows. You then get the browser window: log in and give it back, all within ${minutes} min. The model does not see what you type, and a booking or a change still needs your approval.`,
    "**Never type a code that someone else gives you:** they would get the window, with your cookies.",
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
