// All tabs of a browser share one session, so switching person or signing in changes it under the other tabs.
// Each page therefore names the person whom it shows, and sends that name back with every form and live update.
import type { Asker } from "../commands/asker.ts";
import type { PageContext } from "./visit.ts";

export function identityOf({ store, person }: Asker): string {
  return encodeURIComponent(`${store.workspace}:${person}`);
}

/** Applied to a whole page, so that no form can be forgotten. Text from people is escaped and holds no tags. */
export function withIdentityInForms(page: string, asker: Asker): string {
  const field = `<input type="hidden" name="viewer" value="${identityOf(asker)}" />`;
  return page.replaceAll(/<form [^>]*method="post".*?(?=<\/form>)/gs, (form) => form + field);
}

/** Whether the request comes from a page that shows someone other than the session's person. */
export async function isFromStalePage({ req, var: { asker } }: PageContext): Promise<boolean> {
  // The switch names the person that it wants, whoever the page shows.
  if (req.path === "/person") return false;
  const form = req.method === "POST" ? await req.parseBody().catch(() => undefined) : undefined;
  const shown = form?.viewer ?? req.header("x-viewer");
  return shown !== undefined && shown !== identityOf(asker);
}
