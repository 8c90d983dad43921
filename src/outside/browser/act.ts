import { z } from "zod";
import type { Executor } from "../../agent/feature.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { attempt } from "../../delivery/attempt.ts";
import { OPEN } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { matchesHost, parseWebUrl } from "../network/hosts.ts";
import { type WorkspaceBrowser, ownWindow, pageAfter, seenWindow } from "./workspace-browser.ts";
import { type CheckedStep, describeStep, findSteps, stepsSchema, takeStep } from "./steps.ts";

/** An approver must be able to read them all. */
const MAX_UNRELEASED_CHARS = 20_000;

interface Act {
  readonly kind: "browser_act";
  readonly address: string;
  readonly revision: number;
  readonly isLoggedIn: boolean;
  /** What a submitted form may carry beside what these steps type. */
  readonly earlier: readonly string[];
  readonly steps: readonly CheckedStep[];
}

export function actTool(browser: WorkspaceBrowser): Tool {
  return defineTool({
    name: "browser_act",
    description:
      "Act on the page, and get a snapshot. Use follow for links. A click or enter needs a release, so fill in a whole form and click in one call.",
    isUnrepeatable: true,
    schema: z.object({
      steps: stepsSchema,
      submit: z.boolean().default(false).describe("true if the steps book, buy, send or change anything"),
    }),
    async run({ steps: asked, submit }, run) {
      const window = seenWindow(browser, run);
      const found = await browser.windows.use(run.id, run.signal, () => findSteps(window, asked));
      const effect: Act = {
        kind: "browser_act",
        address: window.address,
        revision: window.revision,
        isLoggedIn: window.login !== undefined,
        earlier: window.unreleasedSteps,
        steps: found.map(({ step }) => step),
      };
      if (browser.answers.holdsCredential(JSON.stringify(effect))) {
        throw new RequestError("This page shows a credential, so it cannot be acted on.");
      }
      const trusted = browser.permits.trustedHosts(run.origin, run.label);
      const isFree =
        !submit &&
        // A page can watch which of its frames is used, even one that it cannot read.
        isOn(trusted, effect.address) &&
        describeAct(effect).length <= MAX_UNRELEASED_CHARS &&
        effect.steps.every((step) => needsNoRelease(step, trusted, browser.options.click_hosts));
      return attempt(run, { effect, destination: OPEN, rule: isFree ? "trusted" : "confirm" });
    },
  });
}

/**
 * The model's word that a step is harmless counts for nothing. Any step tells the site something, if only by
 * the choice of it; and no code can tell what a click will do.
 */
function needsNoRelease(
  step: CheckedStep,
  trusted: readonly string[],
  clickHosts: readonly string[],
): boolean {
  if (!isOn(trusted, step.frame)) return false;
  if (step.action === "click" || step.action === "enter") return isOn(clickHosts, step.frame);
  return step.target === undefined || isOn(trusted, step.target);
}

function isOn(hosts: readonly string[], address: string): boolean {
  const url = parseWebUrl(address);
  return url !== undefined && matchesHost(hosts, url);
}

export function actExecutor(browser: WorkspaceBrowser): Executor<Act> {
  return {
    kind: "browser_act",
    title: ({ isLoggedIn }) => (isLoggedIn ? "act on a page in the requester's session" : "act on a page"),
    content: (effect) => ({ text: describeAct(effect) }),
    async perform({ effect, proposal }, origin, signal) {
      const window = ownWindow(browser, origin);
      if (!window) throw new RequestError("The window has closed meanwhile, so nothing was done.");
      window.taint(proposal.label);

      return pageAfter(browser, { window, origin, signal }, async () => {
        const found = await findSteps(window, effect.steps);
        const isAsAdmitted =
          window.revision === effect.revision &&
          window.address === effect.address &&
          JSON.stringify(found.map(({ step }) => step)) === JSON.stringify(effect.steps);
        if (!isAsAdmitted) throw new RequestError("The page has changed meanwhile, so nothing was done.");

        const isReleased = proposal.release !== undefined;
        const hosts = isReleased ? "any" : browser.permits.trustedHosts(origin, proposal.label);
        const typed = effect.steps.filter(({ action }) => action !== "follow").map(describeStep);
        window.unreleasedSteps = isReleased ? [] : [...effect.earlier, ...typed];
        window.allow(hosts, { mayWrite: isReleased });
        for (const step of found) await takeStep(step, (url) => window.load(url, hosts));
      });
    },
  };
}

function describeAct({ address, earlier, steps }: Act): string {
  const lines = [`On ${address}`];
  if (earlier.length > 0) lines.push("", "Done before, and not yet submitted:", ...earlier, "", "Now:");
  for (const step of steps) {
    lines.push(describeStep(step) + (step.frame === address ? "" : ` (in a frame from ${step.frame})`));
  }
  return lines.join("\n");
}
