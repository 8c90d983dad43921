#!/usr/bin/env node
// An older Node fails while it loads the libraries, so nothing is imported before this check.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 20)) {
  console.error(
    `hilo: Node 22.20 or later is needed, and this is ${process.versions.node}. Install a newer Node.`,
  );
  process.exit(1);
}

process.getBuiltinModule("node:module").enableCompileCache();
const { runProgram } = await import("./cli/program.ts");
await runProgram();

export {};
