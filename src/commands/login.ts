import { RequestError } from "../support/errors.ts";
import { type Command, firstWord } from "./command.ts";
import { CODE } from "./releases.ts";

export const loginCommands: Command[] = [
  {
    verb: "login",
    usage: "CODE",
    summary: "Open a Task's login window in the browser that shows you this code",
    bare: CODE,
    async run({ store, person, handoffs }, args) {
      const code = firstWord(args).word.toUpperCase();
      if (handoffs.confirm({ workspace: store.workspace, person }, code)) {
        return "Confirmed. Go back to the page that shows this code, and log in there.";
      }
      // Another person's code gets the same answer as one that does not exist.
      throw new RequestError(
        "No login of yours is waiting for that code. Open the link in our DM, and send the command that its page shows.",
      );
    },
  },
];
