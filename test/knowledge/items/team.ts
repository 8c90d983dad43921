import { call, type Script, type ScriptAnswer, type ScriptRequest } from "../../fakes/model.ts";
import { type HiloOptions, isTurn, setUpHilo } from "../../harness.ts";

type Step = ScriptAnswer | ((request: ScriptRequest) => ScriptAnswer | Promise<ScriptAnswer>);

/** The first item id in a text. */
export function idIn(text: string | undefined) {
  return /\bk[2-9a-z]{7}\b/.exec(text ?? "")?.[0] ?? `no id in: ${text}`;
}

/** Beside #general: the private #board of alice and the owner, and #clients, which the guest carol reads too. */
export async function startTeam(options: HiloOptions = {}) {
  const hilo = await setUpHilo("slack", options);
  const { chat, alice, model } = hilo;
  const carol = chat.addPerson("carol", { guest: true });
  const board = chat.addChannel("board", { private: true, members: [alice, chat.owner] });
  const clients = chat.addChannel("clients", { members: [carol] });
  await hilo.start();

  const team = {
    hilo,
    chat,
    alice,
    bob: hilo.bob,
    owner: chat.owner,
    general: hilo.general,
    board,
    clients,
    /** Answers the relevance check. */
    check: (() => ({ text: "ACCEPT" })) as Script,

    /** One turn that takes these steps. Gives what the model was shown at the start, and each step's result. */
    async turn(person: string, conversation: string, steps: Step[], text = "please") {
      let last: ScriptRequest | undefined;
      model.script = (request) => {
        if (!isTurn(request)) return team.check(request);
        last = request;
        const step = steps[request.calls.length] ?? call("stay_silent", { reason: "done" });
        return typeof step === "function" ? step(request) : step;
      };
      const replies = await hilo.ask(person, conversation, `@hilo ${text}`);
      if (!last) throw new Error("No turn ran.");
      return { prompt: last.prompt, results: last.results, tools: last.tools, replies };
    },
    async use(person: string, conversation: string, tool: string, args: object) {
      const { results } = await team.turn(person, conversation, [call(tool, args)]);
      return results[0] ?? "";
    },
    async promptIn(person: string, conversation: string) {
      return (await team.turn(person, conversation, [])).prompt;
    },
    command: (person: string, text: string) => chat.command(person, hilo.general, text),
    async approve(person: string) {
      return team.command(person, `approve ${await hilo.releaseCode(person)}`);
    },
  };
  return team;
}
