import type { Frame, Locator, Page } from "playwright-core";
import { z } from "zod";
import { RequestError } from "../../support/errors.ts";
import { type AllowedHosts, parseWebUrl } from "../network/hosts.ts";
import { loadedFrames } from "./frames.ts";
import { PASSWORD_FIELDS } from "./passwords.ts";
import type { BrowserWindow } from "./window.ts";

/** These can submit a form or leave the page, after which no ref holds. */
const isFinal = ({ action }: Step): boolean => ["follow", "click", "enter"].includes(action);

const stepSchema = z.object({
  action: z.enum(["fill", "select", "check", "uncheck", "follow", "click", "enter"]),
  ref: z.string().regex(/^(f\d+)?e\d+$/, "Use a ref from the latest snapshot, such as e12."),
  text: z.string().max(4000).optional().describe("For fill and select"),
});

export const stepsSchema: z.ZodType<Step[]> = z
  .array(stepSchema)
  .min(1)
  .max(20)
  .refine((steps) => !steps.slice(0, -1).some(isFinal), "Only the last step can be follow, click or enter.");

export type Step = z.output<typeof stepSchema>;

/** A step, and what the runtime found at its ref. */
export interface CheckedStep extends Step {
  /** Its role and name. */
  readonly element: string;
  /** The address of the frame that holds it. */
  readonly frame: string;
  /** Where a link leads. */
  readonly target?: string | undefined;
}

/** The effect of `browser_act`: steps on one page, as that page stood when they were checked. */
export interface Act {
  readonly kind: "browser_act";
  readonly address: string;
  readonly revision: number;
  readonly isLoggedIn: boolean;
  /** Steps that were taken earlier without a release. A form that is submitted now may carry what they typed. */
  readonly earlier: readonly string[];
  readonly steps: readonly CheckedStep[];
}

interface FoundStep {
  readonly step: CheckedStep;
  readonly locator: Locator;
  /** As `step.target`, with no password removed. */
  readonly href: string | undefined;
}

/**
 * An approver is shown what the page calls each element, and never what the model says of it.
 *
 * This runs before the gate, so the page must not learn which elements were chosen. Playwright's handles and
 * `evaluate` run among the page's scripts, and even `getAttribute` sends its element an event. So all that depends
 * on the steps is read from the snapshot or with `count`, which a page cannot notice.
 */
export async function findSteps(window: BrowserWindow, steps: readonly Step[]): Promise<FoundStep[]> {
  const { page, passwords } = window;
  // An error page hides the address that failed, so an approver could not tell where its Reload button leads.
  if (!parseWebUrl(page.url())) throw new RequestError("No page has loaded. Use browser_open.");
  const unscrubbed = await page.ariaSnapshot({ mode: "ai" });
  const snapshot = await passwords.scrubSnapshot(unscrubbed, page);
  const bases = new Map(await Promise.all(loadedFrames(page).map(withBase)));
  const found: FoundStep[] = [];
  for (const { action, ref, text } of steps) {
    const element = elementIn(snapshot, ref);
    if (!element) throw new RequestError(`The page has no ${ref} now. Nothing was done. Take a snapshot.`);
    const locator = page.locator(`aria-ref=${ref}`);
    const owner = await frameOf(page, ref);
    if (action === "fill" && (await isAmong(owner, PASSWORD_FIELDS, ref))) {
      throw new RequestError("Only a person types a password. Use browser_login.");
    }
    const href = action === "follow" ? targetIn(unscrubbed, ref, bases.get(owner)) : undefined;
    const target = href && passwords.scrub(href);
    const frame = passwords.scrub(owner.url());
    found.push({ step: { action, ref, text, element, frame, target }, locator, href });
  }
  return found;
}

/** A line reads `- button "Book" [active] [ref=e5]`. The name is the page's, and may itself hold `[ref=…]`. */
function lineOf(ref: string): string {
  const roleAndName = String.raw`\w+(?: "(?:\\.|[^"\\])*")?`;
  return String.raw`^ *- '?(${roleAndName})(?: \[[\w=]+\])* \[ref=${ref}\]`;
}

function elementIn(snapshot: string, ref: string): string | undefined {
  return new RegExp(lineOf(ref), "m").exec(snapshot)?.[1];
}

/** Under a link's line stands `- /url: /rooms`, in quotes where YAML needs them. */
function targetIn(snapshot: string, ref: string, base: string | undefined): string {
  const written = new RegExp(String.raw`${lineOf(ref)}.*\n *- /url: (.*)`, "m").exec(snapshot)?.[2];
  const href = written?.startsWith('"') ? String(JSON.parse(written)) : written;
  const url = href !== undefined && parseWebUrl(URL.parse(href, base)?.href ?? "");
  if (!url) throw new RequestError("That is not a link to a web page. Use click.");
  return url.href;
}

/** The address that a frame's relative links start from. A frame can go away at any moment. */
async function withBase(frame: Frame): Promise<[Frame, string | undefined]> {
  const read = (roots: { baseURI: string }[]): string | undefined => roots[0]?.baseURI;
  return [
    frame,
    await frame
      .locator(":root")
      .evaluateAll(read)
      .catch(() => undefined),
  ];
}

async function frameOf(page: Page, ref: string): Promise<Frame> {
  for (const frame of loadedFrames(page)) if (await isAmong(frame, "*", ref)) return frame;
  throw new RequestError(`The page has no ${ref} now. Nothing was done. Take a snapshot.`);
}

async function isAmong(frame: Frame, css: string, ref: string): Promise<boolean> {
  const both = frame.locator(css).and(frame.locator(`aria-ref=${ref}`));
  return (await both.count()) > 0;
}

/** What an approver is shown. */
export function describeAct({ address, earlier, steps }: Act, quote?: (text: string) => string): string {
  const lines = [`On ${address}`];
  if (earlier.length > 0) lines.push("", "Done before, and not yet submitted:", ...earlier, "", "Now:");
  for (const step of steps) {
    lines.push(
      describeStep(step, quote) + (step.frame === address ? "" : ` (in a frame from ${step.frame})`),
    );
  }
  return lines.join("\n");
}

export function describeStep(
  { action, element, text = "", target }: CheckedStep,
  quote: (text: string) => string = JSON.stringify,
): string {
  const quoted = action === "fill" || action === "select" ? quote(text) : "";
  const descriptions = {
    fill: `Type ${quoted} into ${element}`,
    select: `Select ${quoted} in ${element}`,
    check: `Tick ${element}`,
    uncheck: `Untick ${element}`,
    follow: `Follow ${element} to ${target}`,
    click: `Click ${element}`,
    enter: `Press Enter in ${element}`,
  };
  return descriptions[action];
}

export async function takeStep(window: BrowserWindow, hosts: AllowedHosts, found: FoundStep): Promise<void> {
  const { step, locator, href = "" } = found;
  const actions = {
    fill: () => locator.fill(step.text ?? ""),
    select: () => locator.selectOption(step.text ?? ""),
    check: () => locator.check(),
    uncheck: () => locator.uncheck(),
    // Following a link loads its address and runs none of its scripts, which is why it counts as reading.
    follow: () => window.load(href, hosts),
    click: () => locator.click(),
    enter: () => locator.press("Enter"),
  };
  await actions[step.action]();
}
