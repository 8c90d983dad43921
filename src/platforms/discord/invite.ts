import { NEEDED } from "./permissions.ts";

export function discordInviteLink(applicationId: string): string {
  const permissions = NEEDED.values().reduce((all, one) => all | one);
  const query = new URLSearchParams({
    client_id: applicationId,
    scope: "bot applications.commands",
    permissions: String(permissions),
  });
  return `https://discord.com/oauth2/authorize?${query.toString()}`;
}
