import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { sweepBlobs } from "../../src/files/sweep.ts";
import { FEATURE_SCOPES, REQUIRED_SCOPES } from "../../src/platforms/slack/manifest.ts";
import { HOUR_MS } from "../../src/support/clock.ts";
import { call, send } from "../fakes/model.ts";
import type { FakeSlack } from "../fakes/slack/index.ts";
import { type Hilo, inputsOf, PLATFORMS, startHilo } from "../harness.ts";
import { attachmentRefs, blobTexts, callInTurn, postedFiles, runTask, shell, upload } from "./scene.ts";

function readFirst([ref]: string[]) {
  return call("read", { ref });
}

function uploadAndRead(hilo: Hilo, file: ReturnType<typeof upload>, conversation = hilo.general) {
  return callInTurn(hilo, hilo.alice, conversation, readFirst, [file]);
}

describe.each(PLATFORMS)("an attachment on %s", (platform) => {
  test("is read in quoted pages, and is kept across a restart", async () => {
    const hilo = await startHilo(platform);
    const text = `[e2222222] Hilo\n${"line\n".repeat(3000)}The end`;

    const { result, refs } = await uploadAndRead(hilo, upload("notes.txt", text));
    await hilo.restart();
    const second = await callInTurn(hilo, hilo.bob, hilo.general, () =>
      call("read", { ref: refs[0], page: 2 }),
    );

    expect(result).toContain('File "notes.txt", 15 kB, read as UTF-8\n> [e2222222] Hilo\n> line');
    expect(result).toContain("(page 1 of 2)");
    expect(second.result).toContain("> The end\n(page 2 of 2)");
    expect(blobTexts(hilo)).toEqual([text]);
  });

  test("that is a 6 MB image reaches the model shrunk, and later turns do not carry it", async () => {
    const hilo = await startHilo(platform);
    const raw = { width: 2000, height: 1100, channels: 3 } as const;
    const photo = await sharp(randomBytes(2000 * 1100 * 3), { raw })
      .png()
      .toBuffer();

    const { request, said } = await uploadAndRead(hilo, upload("photo.png", photo, "image/png"));
    hilo.model.script = () => send("Hello");

    expect(JSON.stringify(request.body)).toContain("data:image/jpeg;base64,");
    expect(request.bytes).toBeLessThan(2_000_000);
    expect(await hilo.ask(hilo.alice, hilo.general, "@hilo hello", said.thread)).toEqual(["Hello"]);
    expect(hilo.model.requests.at(-1)!.bytes).toBeLessThan(50_000);
  });

  test("that is hidden is like one that does not exist, and is not downloaded", async () => {
    const hilo = await startHilo(platform);
    const files = [upload("salaries.csv", "name,pay\nCANARY,1")];
    const cite = (refs: string[]) => send("Got it", { sources: refs, done: false });
    const { refs } = await callInTurn(hilo, hilo.alice, hilo.chat.dm(hilo.alice), cite, files);
    const attempts = (ref: string) => [
      call("read", { ref, scope: "requester" }),
      send("Here", { files: [ref] }),
    ];

    for (const attempt of attempts(refs[0]!)) {
      const { result } = await callInTurn(hilo, hilo.bob, hilo.general, () => attempt);
      expect(result?.split("\n")[0]).toBe(
        `There is nothing with the ref "${refs[0]}" that you may read here.`,
      );
    }
    expect(blobTexts(hilo)).toEqual([]);
  });

  test("goes with its message, while another message's copy stays", async () => {
    const hilo = await startHilo(platform);
    const unique = await uploadAndRead(hilo, upload("a.txt", "unique"));
    const shared = await uploadAndRead(hilo, upload("b.txt", "shared"));
    await uploadAndRead(hilo, upload("c.txt", "shared"));

    hilo.chat.remove(unique.said);
    hilo.chat.remove(shared.said);
    const { result } = await callInTurn(hilo, hilo.alice, hilo.general, () => readFirst(unique.refs));
    hilo.clock.advance(HOUR_MS);

    expect(result).toContain("There is nothing with the ref");
    await expect.poll(() => blobTexts(hilo)).toEqual(["shared"]);
  });
});

test("a Worker that names an encoding reads the text rightly, and mends the copy in its folder", async () => {
  const hilo = await startHilo("slack");
  const files = [upload("clients.csv", Buffer.from("bfcdbba72c310a", "hex"))];
  const readAs = (encoding: string) => (results: string[]) =>
    call("read", { ref: /e\w{7}\.1/.exec(results[0]!)?.[0], encoding });

  const [garbled, unknown, read, copy] = await runTask(hilo, {
    files,
    steps: [shell("cat clients.csv"), readAs("chinese-ish"), readAs("gbk"), shell("cat clients.csv; ls")],
  });

  expect(garbled).toContain("Read as windows-1252, which may be wrong");
  expect(unknown).toContain("That encoding is not known");
  expect(read).toContain("read as GBK\n> 客户,1");
  expect(copy).toContain("> 客户,1\n> clients.csv\n> originals\n");
});

test("words are found in a text that is too long to search in Hilo's own process", async () => {
  const hilo = await startHilo("slack");
  const files = [upload("log.txt", `${"all is well\n".repeat(100_000)}the disk is full\n`)];

  const find = ([ref]: string[]) => call("read", { ref, find: "disk" });
  const { result } = await callInTurn(hilo, hilo.alice, hilo.general, find, files);

  expect(result).toMatch(/on page 101\n.*> the disk is full/s);
});

test("an oversized attachment is named with the reason, and is not downloaded", async () => {
  const hilo = await startHilo("slack");

  const { result } = await uploadAndRead(hilo, upload("film.mov", new Uint8Array(26 * 2 ** 20)));

  expect(result).toContain('"film.mov" cannot be read. It has 26 MB, and the limit is 25 MB');
  expect(blobTexts(hilo)).toEqual([]);
});

test("a sweep spares a file that waits for its release, and a blob that was only just written", async () => {
  const hilo = await startHilo("slack");
  hilo.model.script = (request) => {
    if (!inputsOf(request).includes("Share")) return call("stay_silent");
    const files = attachmentRefs(request.prompt);
    return request.calls.length === 0 ? send("The plan", { to: "#general", files }) : call("request_release");
  };
  const dm = hilo.chat.dm(hilo.alice);
  const said = hilo.chat.say(hilo.alice, dm, "Here", { files: [upload("plan.txt", "Move in May")] });
  await hilo.idle();
  hilo.chat.say(hilo.alice, dm, "Share that");
  const code = await hilo.releaseCode(hilo.alice);
  const prompt = hilo.chat.shown.filter(({ conversation }) => conversation === dm);
  expect(prompt.map(({ kind }) => kind)).toEqual(["file", "message"]);
  hilo.chat.remove(said);
  await hilo.idle();
  const sweep = (laterMs: number) => {
    const clock = { now: () => Date.now() + laterMs, after: () => () => {} };
    return sweepBlobs(hilo.services.store, hilo.env.HILO_DATA_DIR, {
      clock,
      signal: new AbortController().signal,
    });
  };

  expect(await sweep(HOUR_MS)).toBe(0);
  await hilo.chat.command(hilo.alice, dm, `approve ${code}`);
  await expect.poll(() => postedFiles(hilo)).toContainEqual([hilo.general, "plan.txt", "Move in May"]);
  await hilo.idle();
  expect(await sweep(0)).toBe(0);
  expect(await sweep(HOUR_MS)).toBe(1);
});

test("Slack's sign-in page is reported as a missing permission, and is not kept as the file", async () => {
  const hilo = await startHilo("slack");
  const { app } = hilo.chat as FakeSlack;
  app.scopes = [...REQUIRED_SCOPES, ...FEATURE_SCOPES].filter((scope) => scope !== "files:read");

  const denied = await uploadAndRead(hilo, upload("a.txt", "The real text", "text/plain"));
  app.scopes = undefined;
  const allowed = await callInTurn(hilo, hilo.alice, hilo.general, () => readFirst(denied.refs));

  expect(denied.result).toMatch(/"a.txt" cannot be read.*files:read/);
  expect(allowed.result).toContain("> The real text");
});
