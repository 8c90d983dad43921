import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { drawPictures, partOfText } from "../../src/files/documents/index.ts";
import { PAGE_JOB } from "../../src/outside/web/content.ts";
import { MINUTE_MS } from "../../src/support/clock.ts";
import { signIn, wordsOn } from "../console/visitor.ts";
import { call } from "../fakes/model.ts";
import { callerFor } from "../files/do-job.ts";
import { pdf } from "../files/documents/samples.ts";
import { callInTurn, runTask, shell, upload } from "../files/scene.ts";
import { descendantsOf, isRunning } from "../files/shell/sandboxes.ts";
import { type Hilo, startHilo } from "../harness.ts";
import { runHilo, spawnRunner } from "../process.ts";
import { finish, reaches, startWithTasks } from "../tasks/setup.ts";
import { startCore } from "./core.ts";
import { hasPostgres, startPostgres, type TestPostgres } from "./postgres.ts";

describe.runIf(hasPostgres())("Hilo with runners", () => {
  let postgres: TestPostgres;
  let env: Record<string, string>;
  beforeAll(async () => {
    postgres = await startPostgres();
    env = { HILO_QUEUE_URL: postgres.url };
  });
  afterAll(() => postgres.remove());

  function startRunner() {
    const runner = spawnRunner({ env });
    onTestFinished(() => runner.kill("SIGTERM").then(() => {}));
    return runner;
  }
  const connected = (hilo: Hilo) => expect.poll(() => hilo.services.jobs.queue).toMatchObject({ runners: 1 });
  const jobStates = () => postgres.query("SELECT state FROM hilo.job");

  /** A Task's goal is its command, and its result is the output. */
  function startCommanding(options?: object) {
    return startWithTasks("slack", {
      env,
      options,
      speed: 1,
      worker({ prompt, calls, last }) {
        const command = /RUN (.*) END/.exec(prompt)?.[1];
        return command && calls.length === 0 ? shell(command) : finish(command ? last : "No command");
      },
    });
  }

  test("the console shows the runners, and their load to owners alone", async () => {
    const hilo = await startHilo("slack", { env });
    const pageOf = async (person: string) =>
      wordsOn(
        await (await signIn(await hilo.chat.command(person, hilo.general, "console"))).text("/runners"),
      );
    await expect.poll(() => hilo.services.jobs.queue).toMatchObject({ runners: 0 });
    expect(await pageOf(hilo.bob)).toContain("No runner is connected");
    startRunner();
    await connected(hilo);
    expect(await pageOf(hilo.chat.owner)).toMatch(/1Connected.*0Jobs waiting/);
    expect(await pageOf(hilo.bob)).toMatch(/1Connected *$/);
  });

  test("a Worker reads a PDF, computes and makes a file, and nothing stays in Postgres", async () => {
    const runner = startRunner();
    const hilo = await startHilo("slack", { env });
    await connected(hilo);

    const results = await runTask(hilo, {
      files: [upload("terms.pdf", pdf("VAT is 19 percent"))],
      steps: [
        shell("grep -o 'VAT.*' terms.pdf.txt > vat.md"),
        call("make_file", { name: "vat.txt", from: "vat.md" }),
        shell("cat vat.txt"),
      ],
    });

    expect(results[2]).toContain("> VAT is 19 percent");
    await expect.poll(postgres.rows).toBe(0);
    expect(runner.output + hilo.logs.join("")).not.toContain("VAT");
    const metrics = await (await fetch(`${hilo.app.url}/metrics`)).text();
    expect(metrics).toMatch(/^hilo_runners 1$.*^hilo_jobs_oldest_wait_seconds 0$/ms);
    expect((await runHilo(["doctor"], { env })).stdout).toMatch(/^ok +Runners: 1 connected/m);
  });

  test("a runner reads a page, draws a PDF's page and searches a long text", async () => {
    startRunner();
    const core = await startCore(postgres.url);
    onTestFinished(() => core.stop());
    await core.untilRunners(1);
    const doJob = core.jobs.for(callerFor("alice"));

    const page = {
      name: "https://example.com/",
      mediaType: "text/html",
      bytes: Buffer.from("<h1>Grüße</h1>"),
    };
    const drawing = { name: "a.pdf", mediaType: "", bytes: pdf("VAT"), pictures: [1] };
    const text = `${"hay ".repeat(200_000)}needle`;

    expect((await doJob(PAGE_JOB, page)).text).toContain("Grüße");
    expect(await drawPictures(drawing, doJob)).toMatchObject([{ kind: "image" }]);
    expect(await partOfText("Header", text, { page: 1, find: "needle" }, doJob)).toContain("hay needle");
    await expect.poll(postgres.rows).toBe(0);
  });

  test("with no runner a Task waits and says so once, and other work goes on", async () => {
    const hilo = await startCommanding({ tasks: { concurrency: 1 } });
    await expect.poll(() => hilo.services.jobs.queue).toMatchObject({ runners: 0 });
    const said = await hilo.startTask("RUN echo $((6 * 7)) END");
    await expect.poll(jobStates).toBe("created");
    hilo.clock.advance(MINUTE_MS);
    await reaches(hilo, "T-1", "waiting");

    await hilo.startTask("Think");
    await reaches(hilo, "T-2", "done");
    await hilo.passTime(90 * MINUTE_MS, 30 * MINUTE_MS);
    expect(await hilo.command("tasks")).toContain("waiting for a runner");
    expect(hilo.services.health.problems.get("runners")).toContain("No runner is connected");
    expect((await runHilo(["doctor"], { env })).stdout).toMatch(/^FIX +Runners: No runner/m);
    await hilo.restart();
    hilo.clock.advance(MINUTE_MS);
    startRunner();

    await expect.poll(() => hilo.reportsIn(said)).toEqual([expect.stringContaining("42")]);
    expect(hilo.repliesTo(said).filter((text) => text.includes("no runner is free"))).toHaveLength(1);
  });

  test("without Postgres Hilo starts, and a turn that reads a file is told and goes on", async () => {
    await postgres.stop();
    onTestFinished(() => postgres.start());
    const hilo = await startHilo("slack", { env });
    hilo.clock.advance(MINUTE_MS);

    const files = [upload("a.txt", "Hi")];
    const read = await callInTurn(hilo, hilo.bob, hilo.general, ([ref]) => call("read", { ref }), files);

    expect(read.result).toContain("No runner is free");
    expect(await hilo.chat.command(hilo.bob, hilo.general, "status")).toContain("queue cannot be reached");
  });

  test("cancelling a Task ends its command, and takes its job out of Postgres", async () => {
    const runner = startRunner();
    const hilo = await startCommanding();
    await connected(hilo);
    await hilo.startTask("RUN sleep 50 END");
    await expect.poll(() => descendantsOf(runner.pid)).not.toEqual([]);
    const processes = descendantsOf(runner.pid);
    expect(await postgres.query("SELECT job::text FROM hilo.job")).not.toContain("sleep");

    await hilo.command("cancel T-1");

    await expect.poll(() => processes.filter(isRunning)).toEqual([]);
    await expect.poll(postgres.rows).toBe(0);
  });

  test("a restarted core finds the result that came while it was away", async () => {
    const runner = startRunner();
    const hilo = await startCommanding();
    await connected(hilo);
    const said = await hilo.startTask("RUN sleep 3; echo $((6 * 7)) END");
    await expect.poll(jobStates).toBe("active");

    await hilo.stop();
    await expect.poll(jobStates).toBe("completed");
    await runner.kill("SIGTERM");
    await hilo.start();

    await expect.poll(() => hilo.reportsIn(said)).toEqual([expect.stringContaining("42")]);
    await expect.poll(postgres.rows).toBe(0);
  });
});
