import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { call, type ScriptAnswer, type ScriptRequest } from "../fakes/model.ts";
import { type Hilo, inputsOf, isTurn, isWorker } from "../harness.ts";

/** A Worker's step. A function gets the results so far. */
type Step = ScriptAnswer | ((results: string[]) => ScriptAnswer | Promise<ScriptAnswer>);

export function upload(name: string, content: string | Uint8Array, mediaType = "application/octet-stream") {
  return { name, mediaType, bytes: Buffer.from(content) };
}

export function shell(command: string, files?: string[]) {
  return call("shell", { command, files });
}

export function attachmentRefs(text: string) {
  return [...text.matchAll(/\(file (e\w{7}\.\d+):/g)].map(([, ref]) => ref!);
}

export function savedRef(result: string | undefined) {
  return /^Saved .* as (f\w{7})\.$/m.exec(result ?? "")?.[1] ?? "nothing was saved";
}

export function postedFiles(hilo: Hilo) {
  const files = hilo.chat.posts.filter((post) => post.kind === "file");
  return files.map(({ conversation, text, bytes }) => [conversation, text, Buffer.from(bytes!).toString()]);
}

export function blobTexts(hilo: Hilo) {
  const folder = join(hilo.env.HILO_DATA_DIR, "blobs");
  return existsSync(folder)
    ? readdirSync(folder).map((blob) => readFileSync(join(folder, blob), "utf8"))
    : [];
}

export interface TaskScene {
  conversation?: string;
  files?: ReturnType<typeof upload>[];
  context?: string;
  steps: Step[];
}

/** alice asks for a Task that cites her files. Resolves to its Worker's results, once it has taken its steps. */
export async function runTask(
  hilo: Hilo,
  { conversation = hilo.general, files, context = "None", steps }: TaskScene,
) {
  const goal = `Job ${hilo.model.requests.length}.`;
  const earlierScript = hilo.model.script;
  const { promise: finished, resolve } = Promise.withResolvers<string[]>();

  const delegate = (request: ScriptRequest) => {
    if (request.calls.length > 0) return call("stay_silent");
    const sources = attachmentRefs(inputsOf(request));
    return call("task_start", { goal, context, deliverable: "A file", sources });
  };
  const work = ({ calls, results }: ScriptRequest) => {
    const step = steps[calls.length];
    if (step) return typeof step === "function" ? step(results) : step;
    resolve(results);
    return call("task_finish", { summary: "Finished", findings: [] });
  };
  hilo.model.script = (request) => {
    if (isWorker(request) && request.prompt.includes(goal)) return work(request);
    if (isTurn(request) && inputsOf(request).includes(`Do ${goal}`)) return delegate(request);
    if (isTurn(request) && inputsOf(request).includes("Finished")) return call("stay_silent");
    return earlierScript(request);
  };

  hilo.chat.say(hilo.alice, conversation, `@hilo Do ${goal}`, { files });
  const results = await finished;
  await hilo.idle();
  return results;
}

/** Has a turn make one call, and resolves to its result. `makeCall` gets the refs of the attached files. */
export async function callInTurn(
  hilo: Hilo,
  person: string,
  conversation: string,
  makeCall: (refs: string[]) => ScriptAnswer,
  files?: ReturnType<typeof upload>[],
) {
  let refs: string[] = [];
  let answered: ScriptRequest | undefined;
  hilo.model.script = (request) => {
    refs = attachmentRefs(inputsOf(request));
    if (request.calls.length === 0) return makeCall(refs);
    answered = request;
    return call("stay_silent");
  };
  const said = hilo.chat.say(person, conversation, "@hilo look", { files });
  await expect.poll(() => answered).toBeDefined();
  await hilo.idle();
  return { said, refs, result: answered!.results[0]!, request: answered! };
}
