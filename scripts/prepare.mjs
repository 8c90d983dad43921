// npm runs this after an install from git, which must build. Under --omit=dev there is nothing to build with.
import { existsSync } from "node:fs";

if (existsSync("node_modules/esbuild")) await import("./build.mjs");
