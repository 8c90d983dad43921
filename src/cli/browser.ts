import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findChromium } from "../outside/browser/chromium.ts";
import { serveBrowsers } from "../outside/browser/remote/serve.ts";
import { ENDPOINT_SECRET } from "../outside/options.ts";
import { SetupError } from "../support/errors.ts";

interface Flags {
  readonly host: string;
  readonly port: number;
  readonly executable?: string;
}

/** It reads no .env, hilo.yaml or data folder. */
export async function browser({ host, port, executable }: Flags): Promise<void> {
  const secret = process.env.HILO_BROWSER_SECRET ?? "";
  if (!ENDPOINT_SECRET.test(secret)) {
    throw new SetupError(
      "Set HILO_BROWSER_SECRET to 24 or more letters, digits, - and _, such as the output of `openssl rand -hex 24`.",
    );
  }
  const executablePath = findChromium(executable);
  if (!executablePath) throw new SetupError("Chromium was not found. Install it, or give --executable.");

  const onFailure = (error: unknown): void => console.error(`hilo: Chromium did not start. ${String(error)}`);
  const server = await serveBrowsers({ host, port, secret, executablePath, onFailure }).catch(({ code }) => {
    throw new SetupError(`Cannot listen on ${host}:${port} (${code}). Give another --host or --port.`);
  });
  try {
    useOwnTemporaryFolder(`hilo-${host}-${server.port}`);
    console.log(`Serving browsers on ${host}:${server.port}.`);
    await Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
  } finally {
    server.stop();
  }
}

/** Only the process that holds the address uses this name, so what lies there was left by one that was killed. */
function useOwnTemporaryFolder(name: string): void {
  const folder = join(tmpdir(), name);
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    remove();
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    throw new SetupError(`Cannot make ${folder} anew. Remove it, or set TMPDIR to another folder.`);
  }
  process.env.TMPDIR = folder;
  process.once("exit", remove);
}
