import { z } from "zod";
import type { Executor, Origin } from "../../agent/feature.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { attempt } from "../../delivery/attempt.ts";
import { type Label, OPEN } from "../../ifc/label.ts";
import type { PersonId } from "../../ifc/readers.ts";
import { describeVisit, parseVisitUrl, type Visit, visitShape } from "../web/permits.ts";
import { type WorkspaceBrowser, ownWindow, pageAfter } from "./workspace-browser.ts";
import type { BrowserWindow } from "./window.ts";

interface Open extends Visit {
  readonly kind: "browser_open";
  /** Whose session is used. */
  readonly login: PersonId | undefined;
}

export function openTool(browser: WorkspaceBrowser): Tool {
  return defineTool({
    name: "browser_open",
    description:
      "Open a URL in your browser window and get a snapshot. Prefer a connector, an API or web_fetch: use the browser only for pages that need scripts, forms or a login.",
    isUnrepeatable: true,
    schema: z.object(visitShape),
    async run(args, run) {
      const url = parseVisitUrl(args.url);
      const window = ownWindow(browser, run.origin);
      if (window) run.see(window.label);
      const login = (window?.site === url.host && window.login) || (await browser.jars.choose(run, url.host));
      // A login is its person's own access, which nobody else may steer.
      if (login) run.reader("requester");

      const { visit, rule } = await browser.permits.plan(run, args);
      // In someone's session, an address that the model made up could be an order.
      const mayBeAnOrder = login && !visit.isVerbatim && url.href !== `${url.origin}/`;
      const effect: Open = { kind: "browser_open", ...visit, login };
      return attempt(run, { effect, destination: OPEN, rule: mayBeAnOrder ? "confirm" : rule });
    },
  });
}

export function openExecutor(browser: WorkspaceBrowser): Executor<Open> {
  return {
    kind: "browser_open",
    title: ({ login }) => (login ? "open a page in the requester's session" : "open a page in the browser"),
    content: (effect) => ({ text: describeVisit(effect) }),
    async perform({ effect, proposal }, origin, signal) {
      await browser.permits.keepReleasedHosts(proposal, origin);
      const window = await windowFor(browser, effect, origin, proposal.label);
      // An address with the model's own words in it must not travel on, by a redirect or in a referrer.
      const holdsNoSecret = effect.isVerbatim || proposal.release !== undefined;
      const hosts = holdsNoSecret ? "any" : browser.permits.trustedHosts(origin, proposal.label);
      return pageAfter(browser, { window, origin, signal }, () => window.load(effect.url, hosts));
    },
  };
}

/** Each site gets a profile of its own, so that no other site can act in a session or read what was typed. */
async function windowFor(
  browser: WorkspaceBrowser,
  effect: Open,
  origin: Origin,
  label: Label,
): Promise<BrowserWindow> {
  const { permits, delivery, windows, jars } = browser;
  const url = new URL(effect.url);
  const current = ownWindow(browser, origin);
  if (current?.site === url.host && current.login === effect.login) {
    current.taint(label);
    return current;
  }
  const window = await windows.open(origin.run, {
    site: url.host,
    // A page from the internet gets no way into the owner's network.
    mayBePrivate: (target) => permits.mayBePrivate(url) && permits.mayBePrivate(target),
    isAwaited: () => delivery.releases.pending().some((release) => release.origin.run === origin.run),
  });
  window.taint(label);
  await jars.fill(window, origin, effect.login);
  return window;
}
