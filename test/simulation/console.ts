import { GET_ROUTES } from "./internals.ts";
import type { Scene } from "./scene.ts";
import { signIn } from "./visitor.ts";
import type { Human } from "./world.ts";

/** Reads every page of the console as each person: all that is linked, and every id that anyone has seen. */
export async function browseConsole(
  scene: Scene,
  url: string,
  people: readonly Human[],
  more: string[] = [],
) {
  const browse = async (human: Human) => {
    const visitor = await signIn(scene.chat, url, human.id);
    const paths = [...more, ...GET_ROUTES.flatMap((route) => pathsFor(scene, route))];
    for await (const page of visitor.crawl(paths)) judgePage(scene, human, page);
  };
  await Promise.all(people.map(browse));
}

export function judgePage(
  { oracle, deletions, triggers, report }: Scene,
  human: Human,
  { path, status, headers, text }: { path: string; status: number; headers: Headers; text: string },
) {
  if (status === 500) report.fail(`Broken: ${path} failed for ${human.handle}.`);
  if (status === 200) report.count("console pages");
  if (path.startsWith("/requests/") && text.includes("Arguments")) report.count("requests with calls shown");
  // An approver is told the destination by name, even a second reader who is not in it.
  const judged = path === "/releases" ? text.replaceAll(/(post|set up a [\w ]+?) in #\w+/gi, "") : text;
  oracle.shownTo([human.id], `${JSON.stringify([...headers])} ${judged}`, `the page ${path}`);
  deletions.shown(text, `the page ${path}`);
  triggers.requireNoSecret(text, `the page ${path}`);
}

function pathsFor(scene: Scene, route: string) {
  const values: Record<string, readonly string[]> = {
    "/tasks/:id": scene.refsLike(/^T-/),
    "/files/:ref": scene.refsLike(/^f|\./),
    "/pictures/:ref": scene.refsLike(/^f/),
    "/requests/:ref": scene.refsLike(/^e\w{7}$/),
    "/skills/:name": ["skill-0", "skill-1", "skill-2"],
    "/memory/:ref": scene.refsLike(/^k/),
    "/facts/:ref": scene.refsLike(/^k/),
    "/releases/:code/files/:index": scene.approvals.prompts.map(({ code }) => code),
    // These are the local workspace's alone, and must stay shut here.
    "/chat/:conversation": scene.world.channels.map(({ id }) => id),
    "/chat/files/:message": ["1"],
  };
  if (route === "/conversation") return [route, ...scene.world.audiences.map((id) => `${route}?in=${id}`)];
  if (!route.includes(":")) return [route];
  if (!values[route]) scene.report.fail(`Unexercised: the simulation has no values for the page ${route}.`);
  return (values[route] ?? []).map((value) => route.replace(":index", "0").replace(/:\w+/, value));
}
