// What the command line needs. Importing it does not load discord.js.
import type { Finding } from "../../support/finding.ts";
import type { DiagnosisOptions } from "./diagnose.ts";

export { discordInviteLink } from "./invite.ts";

/** A bot's token starts with its id, which is its application's too. Undefined if it is no such token. */
export function applicationIdOf(token: string): string | undefined {
  const id = Buffer.from(token.split(".")[0] ?? "", "base64url").toString();
  return /^\d{17,20}$/.test(id) ? id : undefined;
}

/** Only reads, and only through the REST API, so it can run beside a Hilo that is serving. */
export async function diagnoseDiscord(options: DiagnosisOptions): Promise<Finding[]> {
  const { diagnose } = await import("./diagnose.ts");
  return diagnose(options);
}
