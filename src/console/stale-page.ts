// All tabs of a browser share one session, so switching person, signing in or starting the tour changes it under the
// other tabs. Each page therefore says what it shows, and sends that back with every form and live update.
import { personName } from "../directory/names.ts";
import { inline } from "../support/inline.ts";
import { onceField } from "./once.ts";
import { type PageContext, scriptAsks } from "./visit.ts";

const IN_TOUR = "tour:";

export function identityOf({ var: { asker, local } }: PageContext): string {
  return (local?.tour ? IN_TOUR : "") + encodeURIComponent(`${asker.store.workspace}:${asker.person}`);
}

/** Applied to a whole page, so that no form can be forgotten. Text from people is escaped and holds no tags. */
export function withHiddenFields(page: string, context: PageContext): string {
  // A live update must be the same as long as nothing has changed, so it has no key.
  const once = scriptAsks(context) ? "" : onceField();
  const field = `<input type="hidden" name="viewer" value="${identityOf(context)}" />${once}`;
  return page.replaceAll(/<form [^>]*method="post".*?(?=<\/form>)/gs, (form) => form + field);
}

/** What to tell a page that shows another person or workspace than the session's. Undefined for any other. */
export async function whyStale(context: PageContext): Promise<string | undefined> {
  const { req } = context;
  const { asker, local } = context.var;
  // The switch names the person that it wants, whoever the page shows.
  if (req.path === "/person") return undefined;
  const form = req.method === "POST" ? await req.parseBody().catch(() => undefined) : undefined;
  const shown = form?.viewer ?? req.header("x-viewer");
  if (typeof shown !== "string" || shown === identityOf(context)) return undefined;

  if (shown.startsWith(IN_TOUR) && !local?.tour) return "The tour has ended. Reload this page.";
  if (!shown.startsWith(IN_TOUR) && local?.tour)
    return "Another tab is playing the tour. Leave the tour there, and this page goes on where it was.";
  const name = inline(personName(asker.directory, asker.person));
  return `Another tab has switched to ${name}. This page shows someone else, so it can do nothing. Reload it, or switch back.`;
}
