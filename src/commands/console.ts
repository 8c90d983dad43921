import { LINK_MINUTES } from "../store/sign-ins.ts";
import { RequestError } from "../support/errors.ts";
import { type Command, firstWord } from "./command.ts";

export const consoleCommand: Command = {
  verb: "console",
  usage: "[sign-out]",
  summary: "Get a one-time link to the web console, or sign out of it everywhere",
  bare: /^(sign-out)?$/i,
  async run({ store, signIns, person, consoleUrl }, args) {
    const identity = { workspace: store.workspace, person };
    const { word } = firstWord(args);
    if (word === "sign-out") {
      await signIns.endAllOf(identity);
      return "You are signed out of the console in every browser.";
    }
    if (word !== "") throw new RequestError("Use `/hilo console` or `/hilo console sign-out`.");

    const link = await signIns.link(consoleUrl(), identity);
    const caution = `It works once, for ${LINK_MINUTES} minutes, and signs in as you: do not pass it on.`;
    return `[Open the console](${link}). ${caution}`;
  },
};
