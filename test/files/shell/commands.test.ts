import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { getPriority, tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { SHELL_SCRIPT, shellOutput } from "../../../src/files/shell/tool.ts";
import { runChild } from "../../../src/sandbox/process.ts";

const PROCESS_MODULE = new URL("../../../src/sandbox/process.ts", import.meta.url);

function shell(
  command: string,
  { timeoutSeconds = 50, memoryMb = 1024, diskBytes = 1_000_000, signal = new AbortController().signal } = {},
) {
  const files = new Map([["sums.csv", Buffer.from("item,sum\nDesk,1.5\nLämp,2\n")]]);
  const input = { command, files, diskBytes };
  return runChild(
    { script: SHELL_SCRIPT, input, output: shellOutput, timeoutSeconds, memoryMb, explainLimit: String },
    signal,
  );
}

function childrenOf(pid: number) {
  const listed = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8");
  return listed.split(" ").filter(Boolean).map(Number);
}

/** A dead orphan stays a zombie where nothing reaps it. */
function isRunning(pid: number) {
  try {
    return !readFileSync(`/proc/${pid}/status`, "utf8").includes("zombie");
  } catch {
    return false;
  }
}

describe("the shell", () => {
  it.each([
    `python3 -c "import csv; print(sum(float(row['sum']) for row in csv.DictReader(open('sums.csv'))))"`,
    `node -e 'console.log(require("fs").readFileSync("sums.csv", "utf8").match(/[\\d.]+/g).reduce((a, b) => +a + +b))'`,
    `node <<'END'\nconsole.log("Lämp".length - 0.5)\nEND`,
    `awk -F, '{ total += $2 } END { print total }' sums.csv`,
  ])("computes with %s", async (command) => {
    expect(await shell(command)).toMatchObject({ exitCode: 0, stdout: "3.5\n", stderr: "" });
  });

  it("reports the files that changed, and no link or temporary file", async () => {
    const command = "mkdir out; echo é > out/a.txt; echo b > /tmp/b; ln -s /tmp/b link; rm sums.csv";

    const { written, removed } = await shell(command);

    expect([...written].map(([path, bytes]) => [path, Buffer.from(bytes).toString()])).toEqual([
      ["out/a.txt", "é\n"],
    ]);
    expect(removed).toEqual(["sums.csv"]);
  });

  it("reads and writes no real file, by path or by link", async () => {
    const folder = mkdtempSync(join(tmpdir(), "hilo-sandbox-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const secret = join(folder, "secret.txt");
    writeFileSync(secret, "CANARY");

    const { stdout, stderr } = await shell(`cat ${secret} ../..${secret}; ln -s ${secret} link; cat link
      python3 -c "print(open('${secret}').read())"
      node -e 'console.log(require("fs").readFileSync("${secret}", "utf8"))'
      mkdir -p ${folder}; echo written > ${folder}/new.txt; echo finished`);

    expect(stdout).toBe("finished\n");
    expect(stderr).not.toContain("CANARY");
    expect(existsSync(join(folder, "new.txt"))).toBe(false);
  });

  it("reaches no server", async () => {
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.destroy();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

    const { stdout } = await shell(`curl ${url} || echo no
      python3 -c "import urllib.request; urllib.request.urlopen('${url}')" || echo no
      js-exec -m -c 'await fetch("${url}")' || echo no`);

    expect(stdout).toBe("no\nno\nno\n");
    expect(connections).toBe(0);
  });

  it("keeps the start and the end of a long output", async () => {
    const { stdout } = await shell("seq 1 90000");

    expect(stdout).toMatch(/^1\n2\n.*characters left out.*\n90000\n$/s);
    expect(stdout.length).toBeLessThan(13_000);
  });

  it("has a full disk past its limit", async () => {
    const { stderr, written } = await shell("seq 1 90000 > a; cat a > b");

    expect(stderr).toContain("ENOSPC");
    expect(written.get("b")?.length ?? 0).toBe(0);
  });

  it("counts each hard link against the disk", async () => {
    await expect(shell("seq 1 90000 > a; ln a b")).rejects.toThrow("The folder would hold more than");
  });

  it("opens a folder that is over its limit, so that it can be cleared", async () => {
    expect(await shell("rm sums.csv", { diskBytes: 1 })).toMatchObject({ removed: ["sums.csv"] });
  });

  it("refuses to keep too many files", async () => {
    await expect(shell("touch $(seq 1 200)")).rejects.toThrow("201 files, and the limit is 200");
  });

  it("stops a script that never yields", async () => {
    const running = shell("awk 'BEGIN { while (1) n++ }'", { timeoutSeconds: 1 });

    await expect(running).rejects.toThrow("took longer than the limit of 1 s");
  });

  it("stops a script whose memory is outside the JavaScript heap", async () => {
    const running = shell(
      `python3 -c "kept = [b'x' * 10**6 for _ in range(200)]; import time; time.sleep(40)"`,
      { memoryMb: 256 },
    );

    await expect(running).rejects.toThrow("needed more memory than the limit of 256 MB");
  });
});

describe.runIf(process.platform === "linux")("the shell's process", () => {
  it("has none of Hilo's environment, runs at low priority, and ends when it is cancelled", async () => {
    const cancel = new AbortController();
    const before = childrenOf(process.pid);
    const running = shell("sleep 100", { signal: cancel.signal });
    const pid = childrenOf(process.pid).find((child) => !before.includes(child))!;

    const variables = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
    expect(variables.filter((variable) => variable && !variable.startsWith("NODE_"))).toEqual([]);
    expect(getPriority(pid)).toBeGreaterThanOrEqual(10);

    cancel.abort(new Error("cancelled"));
    await expect(running).rejects.toThrow("cancelled");
    expect(isRunning(pid)).toBe(false);
  });

  it("dies with a parent that is killed", async () => {
    const job = `{ script: ${JSON.stringify(SHELL_SCRIPT)}, timeoutSeconds: 100, memoryMb: 1024,
      input: { command: "awk 'BEGIN { while (1) n++ }'", files: new Map(), diskBytes: 1e6 } }`;
    const script = `const { runChild } = await import("${PROCESS_MODULE.href}");
      await runChild(${job}, new AbortController().signal);`;
    const parent = spawn(process.execPath, ["--input-type=module", "--eval", script]);
    onTestFinished(() => void parent.kill("SIGKILL"));
    await expect.poll(() => childrenOf(parent.pid!)).toHaveLength(1);
    const [child] = childrenOf(parent.pid!);
    // After a second of work it is in its loop, and no longer notices that its channel closes.
    const ticksOfWork = () =>
      Number(readFileSync(`/proc/${child}/stat`, "utf8").split(") ")[1]!.split(" ")[11]);
    await expect.poll(ticksOfWork).toBeGreaterThan(100);

    parent.kill("SIGKILL");

    await expect.poll(() => isRunning(child!)).toBe(false);
  });
});
