export interface OutsideTables {
  /** What a Task may reach without asking: a URL that a search returned, or a host that was released. */
  web_permits: {
    workspace: string;
    task: string;
    kind: "url" | "host";
    value: string;
    /** For a host, the label that it was released for. */
    label: string;
    at_ms: number;
  };
  /** Each use of a person's or a search's URL. `request` is the thread, and its latest message from a person. */
  web_visits: { workspace: string; request: string; at_ms: number };
  /** The Workers that wait for a login. The link and the window live in memory only. */
  handoffs: { run: string; workspace: string };
}
