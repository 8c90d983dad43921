import { expect, test } from "vitest";
import { FakeDiscord } from "../../fakes/discord/index.ts";
import { call, send } from "../../fakes/model.ts";
import { startHilo } from "../../harness.ts";

test("earlier messages are not repeated where a viewer may not read history", async () => {
  const hilo = await startHilo("discord", {
    script: ({ calls }) => (calls.length === 0 ? call("search", { query: "password" }) : send("Here.")),
  });
  const { chat, alice, bob, general, model } = hilo;
  if (!(chat instanceof FakeDiscord)) throw new Error("The fake is not Discord.");
  const isSecretShown = async () => {
    expect(await hilo.ask(alice, general, "@hilo what is the password?")).toEqual(["Here."]);
    expect(model.requests.at(-1)?.prompt).toContain("what is the password?");
    return model.requests.at(-1)?.all.includes("swordfish");
  };
  await hilo.ask(alice, general, "@hilo the password is swordfish");
  expect(await isSecretShown()).toBe(true);

  const visitor = chat.guild.addRole("Visitor");
  chat.guild.setAccess(general, { [visitor]: { deny: ["readHistory"] } });
  expect(await isSecretShown()).toBe(true);
  chat.guild.updateMember(bob, { roles: [chat.guild.memberRole, visitor] });
  expect(await isSecretShown()).toBe(false);
  chat.guild.updateMember(bob, { roles: [chat.guild.memberRole] });
  expect(await isSecretShown()).toBe(true);

  chat.guild.setAccess(general, {
    [chat.addPerson("guest", { guest: true })]: { allow: ["view"], deny: ["readHistory"] },
  });
  expect(await isSecretShown()).toBe(false);
});
