import type { Feature } from "../../agent/feature.ts";
import type { Workspace } from "../../agent/workspace.ts";
import { OPEN } from "../../ifc/label.ts";
import { Background } from "../../support/background.ts";
import type { Outcome } from "./handoffs.ts";

/** For each way in which a login ends, what the audit trail says and what the Worker is told. */
const ENDINGS: Record<Outcome | "lost", { readonly detail: string; readonly news: string }> = {
  returned: {
    detail: "A login window was given back.",
    news: "The requester gave the window back. That proves nothing: take a snapshot and check that the login worked. It authorises no booking or change.",
  },
  declined: {
    detail: "A login was declined.",
    news: "The requester declined to log in. You are not logged in, and the window has closed.",
  },
  expired: {
    detail: "A login expired.",
    news: "The time for the login ran out. You are not logged in, and the window has closed.",
  },
  lost: {
    detail: "A login window was lost in a restart or a crash.",
    news: "The window was lost during the login, by a restart or a crash. You are not logged in, and the link is dead.",
  },
};

/** Records how a login ended, and wakes its Worker with the news. */
export function endLogin(workspace: Workspace, run: string, ending: keyof typeof ENDINGS): Promise<void> {
  const { detail, news } = ENDINGS[ending];
  return workspace.store.commit(() => {
    if (forgetLogin(workspace, run, detail)) workspace.runs.notify(run, { text: news, label: OPEN });
  });
}

/** Inside a commit. Returns whether the run was waiting for a login; only then is `detail` recorded. */
export function forgetLogin(workspace: Workspace, run: string, detail: string): boolean {
  const { store } = workspace;
  const wasWaiting = store.run(store.db.deleteFrom("handoffs").where("run", "=", run)).changes > 0;
  if (wasWaiting) auditLogin(workspace, run, detail);
  return wasWaiting;
}

/** Inside a commit. The Worker chose to ask for the login, so the record carries the Worker's label. */
export function auditLogin({ runs, audit }: Workspace, run: string, detail: string): void {
  const state = runs.load(run)?.state;
  if (state) audit.record({ event: "changed", detail, run, label: state.label, person: state.requesters[0] });
}

/** Wakes the Workers whose windows ended with the last process, whether or not there is still a browser. */
export function lostLogins(workspace: Workspace): Feature {
  const { store, id } = workspace;
  const background = new Background(workspace.clock, workspace.logger);
  const rows = store.all(store.db.selectFrom("handoffs").select("run").where("workspace", "=", id));
  return {
    start() {
      for (const { run } of rows) background.insist("ending a login", () => endLogin(workspace, run, "lost"));
    },
    stop: () => background.stop(),
  };
}
