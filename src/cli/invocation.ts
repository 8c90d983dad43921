/** A verb as its reader can type it. Someone who came through `npm start` may have no `hilo` on their PATH. */
export function invocation(verb: string): string {
  if (process.env.npm_package_name !== "hilo-agent") return `hilo ${verb}`;
  return verb === "start" ? "npm start" : `npm run hilo -- ${verb}`;
}
