import { describe, expect, test } from "vitest";
import { call, type Script, send } from "../fakes/model.ts";
import { gatedScript, inputsOf, isTurn, isWorker, linkTo, PLATFORMS, refOf, setUpHilo } from "../harness.ts";

const RULED_OUT = "March 3 is ruled out: the audit ends on March 10";

describe.each(PLATFORMS)("a customer proposal on %s", (platform) => {
  async function start(script: Script) {
    const hilo = await setUpHilo(platform, { script });
    const engineering = hilo.chat.addChannel("engineering");
    const sales = hilo.chat.addChannel("sales");
    return { hilo: await hilo.start(), engineering, sales };
  }

  test("the draft sees what engineering ruled out elsewhere, and two Workers bring findings with sources", async () => {
    const { hilo, engineering, sales } = await start((request) => {
      const { prompt, all, calls } = request;
      const sources = [refOf(prompt, RULED_OUT)];
      if (isWorker(request)) {
        const text = prompt.includes("Check the price") ? "FINDING price" : "FINDING date";
        return call("task_finish", { summary: "Checked", findings: [{ text, sources }] });
      }
      if (!inputsOf(request).includes("draft") || calls.length > 0) {
        const fresh = all.slice(all.indexOf("# Answer now")).match(/FINDING \w+/g);
        return fresh ? send(fresh.join(", "), { sources }) : call("stay_silent");
      }
      const goals = ["Check the price", "Check the date"];
      return {
        calls: goals.map((goal) => ({
          name: "task_start",
          args: { goal, context: "", deliverable: "", sources },
        })),
      };
    });
    const ruling = hilo.chat.say(hilo.bob, engineering, `@hilo ${RULED_OUT}`);
    await hilo.idle();

    const asked = hilo.chat.say(hilo.alice, sales, "@hilo draft the proposal");
    const findings = () =>
      hilo
        .repliesTo(asked)
        .join()
        .match(/FINDING \w+/g)
        ?.sort();
    await expect.poll(findings).toEqual(["FINDING date", "FINDING price"]);

    const briefs = hilo.model.requests.filter(isWorker).map(({ prompt }) => prompt);
    expect(briefs).toEqual([expect.stringContaining(RULED_OUT), expect.stringContaining(RULED_OUT)]);
    expect(hilo.repliesTo(asked).find((text) => text.includes("FINDING"))).toContain(linkTo(hilo, ruling));
  });

  test("a date that is ruled out while the draft is being written holds the draft", async () => {
    const drafting = gatedScript(({ all }) =>
      send(all.includes("ruled out") ? "We deliver on March 17" : "We deliver on March 3"),
    );
    const { hilo, engineering, sales } = await start((request) => {
      if (!isTurn(request)) return { text: "" };
      if (inputsOf(request).includes("draft")) return drafting.script(request);
      return request.calls.length === 0 ? call("facts_update", { add: [RULED_OUT] }) : send("Noted.");
    });
    const asked = hilo.chat.say(hilo.alice, sales, "@hilo draft the proposal");
    await drafting.reached;
    const ruling = hilo.chat.say(hilo.bob, engineering, "@hilo we cannot make the third");
    await expect.poll(() => hilo.repliesTo(ruling)).toEqual(["Noted."]);

    drafting.open();
    await expect.poll(() => hilo.repliesTo(asked)).toEqual(["We deliver on March 17"]);
  });
});
