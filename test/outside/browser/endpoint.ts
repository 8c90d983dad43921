import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { listenOnLoopback, splice } from "../../../src/outside/browser/remote/line.ts";

const MAIN = join(import.meta.dirname, "../../../src/main.ts");
const ISOLATION = [
  "--dev-bind",
  "/",
  "/",
  "--unshare-net",
  "--unshare-pid",
  "--proc",
  "/proc",
  "--die-with-parent",
];
/** The namespace has no route at all. Its one door is a Unix socket that leads in, to the endpoint's port. */
const DOOR = `import { connect, createServer } from "node:net"; import { pipeline } from "node:stream";
  createServer((socket) => pipeline(socket, connect(4457, "127.0.0.1"), socket, () => {})).listen("door").unref();`;

export const canIsolate = spawnSync("bwrap", [...ISOLATION, "true"]).status === 0;

/** The real `hilo browser`, as on another machine: in a network namespace from which no test site can be reached. */
export async function startEndpoint(folder = mkdtempSync(join(tmpdir(), "hilo-"))) {
  rmSync(join(folder, "door"), { force: true });
  const secret = randomBytes(16).toString("hex");
  const node = [process.execPath, "--import", `data:text/javascript,${encodeURIComponent(DOOR)}`];
  const child = spawn("bwrap", [...ISOLATION, ...node, MAIN, "browser"], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, HILO_BROWSER_SECRET: secret },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(child, "close");
  const sockets: Socket[] = [];
  const { server, port } = await listenOnLoopback((socket) => {
    const onward = connect(join(folder, "door"));
    sockets.push(socket, onward);
    splice(socket, onward);
  });
  async function kill() {
    child.kill("SIGKILL");
    await ended;
  }
  onTestFinished(async () => {
    server.close();
    await kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  await once(child.stdout, "data");

  const files = () => readdirSync(join(folder, "hilo-127.0.0.1-4457"));
  return {
    folder,
    secret,
    address: `ws://hilo:${secret}@127.0.0.1:${port}`,
    kill,
    /** No more bytes pass on the lines that are open, and neither end is told. */
    cutOff() {
      for (const socket of sockets) socket.unpipe();
    },
    files,
    /** Each running Chromium has one profile on the endpoint's disk. */
    profiles: () => files().filter((name) => name.includes("profile")).length,
  };
}
