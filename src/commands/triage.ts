import { RequestError } from "../support/errors.ts";
import { type Command, firstWord } from "./command.ts";

export const triageCommand: Command = {
  verb: "triage",
  usage: "[on|off]",
  summary: "Let me answer messages in this channel that do not address me, when I can help",
  bare: /^(on|off)$/i,
  async run({ triage, person, place }, args) {
    const { word } = firstWord(args);
    if (word === "on" || word === "off") await triage.switch(person, place.conversation, word);
    else if (word !== "") throw new RequestError("Use `/hilo triage on` or `/hilo triage off`.");

    if (!triage.isOn(place.conversation)) return "Triage is off here.";
    return triage.hasBudget()
      ? "Triage is on here."
      : "Triage is on here, but it has spent today's budget. It goes on at midnight UTC.";
  },
};
