import { expect, test } from "vitest";
import { plain, redirect, type SiteRequest, startSite } from "../../fakes/site.ts";
import { startPuppets } from "../puppet.ts";

const CANARY = "c4nary9Zq";
const VALUE = `sk_${CANARY}/x+y`;

function echo({ headers: { authorization = "" } }: SiteRequest) {
  return `${authorization} ${btoa(authorization)} ${encodeURIComponent(authorization)}`;
}

async function setUp() {
  const [api, other] = [await startSite(), await startSite({ "/": plain("Elsewhere") })];
  const puppets = await startPuppets({ web: { hosts: [api.host, other.host] } });
  puppets.setSecret("reports", VALUE, { hosts: [api.url] });
  return { ...puppets, api, other };
}

test("a credential reaches its host, and no prompt, row, file or log, however the server echoes it", async () => {
  const { hilo, startTask, tracesOf, api } = await setUp();
  api.routes["/text"] = (request) => plain(echo(request));
  api.routes["/page"] = (request) => `<p>You sent ${echo(request)}</p>`;
  api.routes["/error"] = (request) => ({ ...plain(echo(request)), status: 401 });
  api.routes["/file.txt"] = (request) => plain(echo(request).padEnd(20_000));
  api.routes["/moved"] = redirect(`/text?key=${encodeURIComponent(VALUE)}`);
  const worker = await startTask(hilo.alice, hilo.general);
  expect((await worker.next()).prompt).toContain(`reports: for ${api.url}`);

  for (const path of Object.keys(api.routes)) {
    const result = await worker.call("web_fetch", { url: api.url + path, credential: "reports" });
    expect(result.match(/secret removed/g)?.length).toBeGreaterThanOrEqual(3);
  }
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(Array(6).fill(`Bearer ${VALUE}`));
  expect(tracesOf(CANARY)).toEqual([]);
  expect(tracesOf("You sent")).toContain("prompts");
});

test("a credential goes to no other host, by the model's wish or by a redirect", async () => {
  const { hilo, startTask, api, other } = await setUp();
  api.routes["/away"] = redirect(other.url);
  api.routes["/carry"] = redirect(`${other.url}/?key=${encodeURIComponent(VALUE)}`);
  const worker = await startTask(hilo.alice, hilo.general);
  const fetchWithKey = (url: string) => worker.call("web_fetch", { url, credential: "reports" });

  expect(await fetchWithKey(other.url)).toContain("goes only to");
  expect(await fetchWithKey(`${api.url}/carry`)).toContain("not followed");
  expect(await fetchWithKey(`${api.url}/away`)).toContain("Elsewhere");
  expect(other.requests).toHaveLength(1);
  expect(JSON.stringify(other.requests)).not.toContain(CANARY);
});

test("a credential is not sent over plain HTTP unless it was bound so", async () => {
  const { hilo, startTask, setSecret, api } = await setUp();
  setSecret("strict", VALUE, { hosts: [api.host] });
  const worker = await startTask(hilo.alice, hilo.general);
  expect(await worker.call("web_fetch", { url: api.url, credential: "strict" })).toContain(
    "Nothing was sent",
  );
  expect(api.connections).toBe(0);
});

test("a credential is for its audience, and so is what it fetches", async () => {
  const { hilo, startTask, setSecret, api } = await setUp();
  const finance = hilo.chat.addChannel("finance", { private: true, members: [hilo.alice] });
  setSecret("payroll", VALUE, { hosts: [api.url], audience: finance });
  api.routes["/"] = plain("Salaries");

  const bobs = await startTask(hilo.bob, hilo.general);
  expect((await bobs.next()).prompt).not.toContain("payroll");
  const hidden = await bobs.call("web_fetch", { url: api.url, credential: "payroll" });
  const unknown = await bobs.call("web_fetch", { url: api.url, credential: "nothing" });
  expect(hidden.replace("payroll", "nothing")).toBe(unknown);

  const alices = await startTask(hilo.alice, hilo.general);
  expect(await alices.call("web_fetch", { url: api.url, credential: "payroll" })).toContain("Salaries");
  expect(await alices.call("send", { to: "here", text: "Salaries" })).toContain("Refused");
});
