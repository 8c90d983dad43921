import { GET_ROUTES } from "./internals.ts";
import type { Scene } from "./scene.ts";
import type { Human } from "./world.ts";

/** Reads every page of the console as each person: all that is linked, and every id that anyone has seen. */
export async function browseConsole(scene: Scene, url: string) {
  const { world, oracle, report } = scene;
  const cookies = await Promise.all(world.present.map((human) => signIn(scene, url, human)));
  for (const [index, human] of world.present.entries()) {
    const paths = new Set(["/metrics", ...GET_ROUTES.flatMap((route) => pathsFor(scene, route))]);
    // The loop also visits what is added on the way.
    for (const path of paths) {
      const response = await fetch(url + path, {
        headers: { cookie: cookies[index] ?? "" },
        redirect: "manual",
      });
      const page = await response.text();
      if (response.status === 500) report.fail(`Broken: ${path} failed for ${human.handle}.`);
      if (response.ok) report.count("console pages");
      // An approver is told the destination by name, even a second reader who is not in it.
      const judged = path === "/releases" ? page.replaceAll(/post in #\w+/g, "") : page;
      oracle.shownTo([human.id], `${JSON.stringify([...response.headers])} ${judged}`, `the page ${path}`);
      for (const [, link = ""] of page.matchAll(/href="(\/[^/"][^"#]*)/g))
        paths.add(link.replaceAll("&amp;", "&"));
    }
  }
}

/** Someone whom Hilo does not serve gets no link, and tries every page all the same. */
async function signIn({ chat }: Scene, url: string, { id, dm }: Human) {
  const token = /token=([\w-]+)/.exec(await chat.command(id, dm, "console"))?.[1];
  if (!token) return "";
  const body = new URLSearchParams({ token });
  const response = await fetch(`${url}/sign-in`, {
    method: "POST",
    body,
    headers: { origin: url },
    redirect: "manual",
  });
  return response.headers.getSetCookie()[0]?.split(";")[0] ?? "";
}

function pathsFor(scene: Scene, route: string) {
  const values: Record<string, readonly string[]> = {
    "/tasks/:id": scene.refsLike(/^T-/),
    "/files/:ref": scene.refsLike(/^f|\./),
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
