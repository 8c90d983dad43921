import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { createProgram } from "../../src/cli/program.ts";
import { COMMANDS } from "../../src/commands/table.ts";
import { environmentSchema } from "../../src/config/environment.ts";
import { fileSchema } from "../../src/config/file.ts";

function read(path: string) {
  return readFileSync(join(import.meta.dirname, "../..", path), "utf8");
}

/** The first two cells of each table row that starts with code. */
function rowsOf(path: string) {
  const rows = read(path).matchAll(/^\| `(.+?)` \| `?(.*?)`? \|/gm);
  return [...rows].map(([, name = "", second = ""]) => [name.replaceAll("\\|", "|"), second] as const);
}

function defaultsOfKeys(schema: z.core.JSONSchema.BaseSchema, prefix = ""): [string, string][] {
  return Object.entries(schema.properties ?? {}).flatMap(([key, value]): [string, string][] => {
    if (typeof value === "boolean") return [];
    if (value.properties) return defaultsOfKeys(value, `${prefix}${key}.`);
    return [[prefix + key, JSON.stringify(value.default) ?? ""]];
  });
}

function verbsOf(command: Command): string[] {
  if (command.commands.length === 0) return [command.name()];
  return command.commands.flatMap(verbsOf).map((verb) => `${command.name()} ${verb}`);
}

const variableDefaults = Object.entries(environmentSchema.shape).map(
  ([name, schema]) => [name, String(schema.parse(undefined) ?? "")] as const,
);

test("docs/configuration.md has every variable and key, with its default, and no other", () => {
  const documented = rowsOf("docs/configuration.md").filter(([name]) => !name.startsWith("hilo.yaml"));
  const keyDefaults = defaultsOfKeys(z.toJSONSchema(fileSchema, { io: "input" }));
  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries([...variableDefaults, ...keyDefaults]));
});

test(".env.example has every variable, and the true defaults", () => {
  const uncommented = parseEnv(read(".env.example").replaceAll(/^# (?=\w+=)/gm, ""));
  expect(Object.keys(uncommented).sort()).toEqual(Object.keys(environmentSchema.shape).sort());
  expect(uncommented).toMatchObject(Object.fromEntries(variableDefaults.filter(([, value]) => value !== "")));
});

test("hilo.example.yaml changes no default, and its commented settings are valid", () => {
  const example = read("hilo.example.yaml");
  expect(fileSchema.parse(parse(example))).toEqual(fileSchema.parse({}));
  const uncommented = example.replaceAll(/# (?= *[\w"]+:( |$))/gm, "");
  expect(fileSchema.parse(parse(uncommented))).toMatchObject({
    retention_days: 365,
    connectors: { tracker: {} },
  });
});

test("docs/commands.md has every command of the chat and the terminal, and no other", () => {
  const documented = rowsOf("docs/commands.md").map(([name]) => name);
  const inChat = documented.filter((name) => name.startsWith("/"));
  const inTerminal = documented
    .filter((name) => !name.startsWith("/"))
    .map((name) => name.replace(/ [A-Z[].*/, ""));
  expect(inChat.sort()).toEqual(COMMANDS.map(({ verb, usage }) => `/hilo ${verb} ${usage}`.trim()).sort());
  expect(inTerminal.sort()).toEqual(verbsOf(createProgram()).sort());
});
