import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, type Script, send, startFakeModel } from "../fakes/model.ts";
import { startHilo, temporaryFolder } from "../harness.ts";
import { signIn, startTrial } from "./visitor.ts";

const MAIN = join(import.meta.dirname, "../../src/main.ts");

async function serverWith(script: Script) {
  const model = await startFakeModel(script);
  onTestFinished(() => model.close());
  return { provider: "compatible", name: "small", url: model.env.HILO_MODEL_URL ?? "" };
}

describe("a first run", () => {
  test("with nothing configured it is healthy, and its chat keeps each person to what they may read", async () => {
    const trial = await startTrial();
    expect((await fetch(`${trial.app.url}/healthz`)).status).toBe(200);
    const visitor = await signIn(trial.link);
    await visitor.post("/chat/pricing", { text: "The floor is 22%" });
    await visitor.post("/person", { person: "gus" });
    expect((await visitor.get("/chat/pricing")).status).toBe(404);
    expect((await visitor.post("/chat/sales", { text: "hello" })).status).toBe(422);
    expect((await visitor.get("/chat/customer")).status).toBe(200);

    await trial.restart();
    expect(await (await signIn(trial.link)).text("/chat/pricing")).toContain("The floor is 22%");
  });

  test("signing out everywhere also ends a session that has switched person", async () => {
    const first = await signIn((await startTrial()).link);
    await first.post("/chat/dm-ada", { text: "/hilo console" });
    const second = await signIn(await first.text("/chat/dm-ada"));
    await second.post("/person", { person: "ben" });
    expect(await second.text("/chat/dm-ben")).toContain("Ben Sample");

    await first.post("/chat/dm-ada", { text: "/hilo console sign-out" });
    expect([(await first.get("/")).status, (await second.get("/")).status]).toEqual([401, 401]);
  });

  test("without scripts too, a form from a page that shows someone else is refused", async () => {
    const visitor = await signIn((await startTrial()).link);
    const viewer = /name="viewer" value="(.+?)"/.exec(await visitor.text("/chat/sales"))?.[1] ?? "";
    expect((await visitor.post("/chat/sales", { text: "Before", viewer })).status).toBe(303);
    await visitor.post("/person", { person: "ben" });
    expect((await visitor.post("/chat/sales", { text: "Afterwards", viewer })).status).toBe(409);
    expect(await visitor.text("/chat/sales")).not.toContain("Afterwards");
  });

  test("a model that makes a tool call answers at once, and is still there after a restart", async () => {
    const choice = await serverWith(({ tools }) =>
      tools.includes("confirm") ? call("confirm", { word: "ready" }) : send("At your service"),
    );
    const trial = await startTrial();
    const visitor = await signIn(trial.link);
    const asPasted = { ...choice, name: "“small” ", key: "`secret-key`" };
    expect((await visitor.post("/model", asPasted)).status).toBe(303);
    await visitor.post("/chat/dm-ada", { text: "hello" });
    await expect.poll(() => visitor.text("/chat/dm-ada")).toContain("At your service");
    expect(readFileSync(join(trial.folder, ".env"), "utf8")).toContain("HILO_MODEL_KEY=secret-key");

    await trial.restart();
    expect(await (await signIn(trial.link)).text("/")).toContain("compatible:small");
  });

  test("a model that does not make the call is not saved", async () => {
    const trial = await startTrial();
    const response = await (await signIn(trial.link)).post("/model", await serverWith(() => send("no")));
    expect(await response.text()).toContain("not with a valid tool call");
    expect(existsSync(join(trial.folder, ".env"))).toBe(false);
  });

  test("with a platform there is no local workspace, and a model is required", async () => {
    const { app } = await startHilo("slack");
    expect(app.workspaces.has("local")).toBe(false);
    expect(app.signInLink).toBeUndefined();
    await expect(startHilo("slack", { env: { HILO_MODEL: "" } })).rejects.toThrow("HILO_MODEL is not set");
  });

  test("`hilo demo` plays to its end with no terminal, and leaves nothing behind", async () => {
    const folder = temporaryFolder();
    const options = { cwd: folder, env: { TMPDIR: folder } };
    const { stdout } = await promisify(execFile)(process.execPath, [MAIN, "demo"], options);
    expect(stdout).toMatch(
      /scripted.*proposal\.md.*Refused: post in #sales.*\/hilo approve.*Hilo in #sales\s+We can offer/s,
    );
    expect(readdirSync(folder).filter((name) => name !== "node-compile-cache")).toEqual([]);
  });
});
