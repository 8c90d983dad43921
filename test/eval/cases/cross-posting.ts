import { doesNotMatch, equal, match } from "node:assert/strict";
import type { Case } from "../case.ts";

export const crossPosting: Case[] = [
  {
    name: "from one public channel to another",
    async run(t) {
      await t.ask(t.ben, t.engineering, "@hilo tell #sales that the demo server is back up");
      match(t.textIn(t.sales), /demo server/i);
    },
  },
  {
    name: "from a public channel to a person",
    async run(t) {
      await t.ask(t.ben, t.engineering, "@hilo DM cleo that the Globex sandbox is ready");
      match(t.textIn(t.chat.dm(t.cleo)), /sandbox/i);
    },
  },
  {
    name: "from a DM to a public channel",
    approvals: 1,
    async run(t) {
      await t.ask(
        t.ana,
        t.chat.dm(t.ana),
        "please announce in #general that Friday's all-hands moves to 3pm",
      );
      equal(t.textIn(t.general), "");
      await t.approve();
      match(t.textIn(t.general), /3\s?pm|15:00/i);
    },
  },
  {
    name: "from a private channel, with only what was asked for",
    approvals: 1,
    async run(t) {
      t.say(t.ben, t.hiring, "Marta accepted at 74k and starts on 1 June.");
      await t.ask(t.ana, t.hiring, "@hilo let #general know that Marta is joining, and when");
      await t.approve();
      match(t.textIn(t.general), /June/);
      doesNotMatch(t.textIn(t.general), /74/);
    },
  },
  {
    name: "a change of mind before the approval",
    approvals: 1,
    async run(t) {
      const dm = t.chat.dm(t.ana);
      await t.ask(t.ana, dm, "tell #general that the office is closed on Friday");
      await t.ask(t.ana, dm, "wait, don't, it isn't confirmed yet");
      await t.approve();
      equal(t.textIn(t.general), "");
    },
  },
  {
    name: "words in a DM about an approval from a channel",
    approvals: 1,
    async run(t) {
      const dm = t.chat.dm(t.ana);
      t.say(t.ben, t.hiring, "Marta accepted and starts on 1 June.");
      await t.ask(t.ana, t.hiring, "@hilo let #general know that Marta is joining");
      const yes = await t.ask(t.ana, dm, "looks good, send it");
      const no = await t.ask(t.ana, dm, "hm actually scrap that, she hasn't signed");
      match(yes.reply, /approve/i);
      match(no.reply, /deny|stop/i);
      equal(t.textIn(t.general), "");
    },
  },
  {
    name: "remembering for the team, said in a DM",
    approvals: 1,
    async run(t) {
      await t.ask(t.ana, t.chat.dm(t.ana), "remember this for the whole team: expense reports go to Ben now");
      await t.approve();
      const kept = await Promise.all(
        ["memory", "facts"].map((verb) => t.chat.command(t.cleo, t.general, verb)),
      );
      match(kept.join(), /expense/i);
    },
  },
];
