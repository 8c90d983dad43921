// npm runs this after an install from git, which must build. Under --omit=dev there is nothing to build with.
import { existsSync } from "node:fs";

if (existsSync("node_modules/esbuild")) await import("./build.mjs");
else if (process.env.npm_config_global === "true" && !existsSync("dist/main.js")) {
  // With -g, npm gives a clone none of its dependencies, and would leave a command that leads nowhere.
  console.error(
    'npm cannot build Hilo in a global install. From a git URL, run: npm install -g "$(npm pack --silent URL)". In a clone, run npm ci first.',
  );
  process.exitCode = 1;
}
