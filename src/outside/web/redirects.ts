import { RequestError } from "../../support/errors.ts";
import type { Scrubber } from "../credentials/scrubber.ts";
import { parseWebUrl } from "../network/hosts.ts";
import type { HttpResponse } from "../network/http.ts";

const MAX_REDIRECTS = 8;

export interface Route {
  send(url: URL): Promise<HttpResponse>;
  mayFollow(url: URL): boolean;
  readonly scrubber: Scrubber;
}

/** The answer at the end of a chain of redirects, each of which is checked before it is requested. */
export async function followRedirects(start: URL, route: Route): Promise<HttpResponse & { url: URL }> {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await route.send(url);
    if (response.location === undefined) return { ...response, url };

    const next = parseWebUrl(response.location, url);
    if (!next) throw new RequestError("It redirects to something that is not a web address.");
    if (next.origin !== url.origin && route.scrubber.finds(response.location)) {
      throw new RequestError(
        "It redirects to another host with a credential in the URL, so that was not followed.",
      );
    }
    if (!route.mayFollow(next)) {
      throw new RequestError(`It redirects to another host, which needs a call of its own: ${next.href}`);
    }
    url = next;
  }
  throw new RequestError(`It redirects more than ${MAX_REDIRECTS} times.`);
}
