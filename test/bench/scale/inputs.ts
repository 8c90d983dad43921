// What each command, tool and page is given. `user.ts` fills in each `{name}`, and whatever has `{text}` or
// `{words}` is timed with a small one and a large one.

/** The arguments to try, by verb. */
export const COMMAND_INPUTS: Record<string, string[]> = {
  help: [""],
  status: [""],
  stop: [""],
  mute: [""],
  unmute: [""],
  why: [""],
  approve: ["{code}"],
  deny: ["{code}"],
  tasks: [""],
  task: ["{task}", "{task} change {text}"],
  cancel: ["{task}"],
  retry: ["{failedTask}"],
  schedules: ["", "pause {schedule}", "delete {schedule}"],
  triggers: [""],
  search: ["{words}", "from:person1"],
  memory: ["", "{words}", "{memory}", "correct {memory} {text}"],
  forget: ["{memory}"],
  facts: ["", "add {name}", "correct {fact} {name}", "delete {fact}"],
  skills: ["", "{skill}", "copy {skill} {name}", "delete {skill}"],
  audience: [""],
  policy: ["", "requester"],
  guests: [""],
  triage: ["", "off"],
  research: ["", "ask"],
  console: [""],
  login: ["ABCDEFG2"],
  connections: [""],
  pings: [""],
  home: [""],
};

const REFS = ["{memory}", "{task}", "here", "#channel2", "#channel2 members", "@person1"];
const LISTS = ["channels", "mentions", "people", "groups", "facts", "skills", "help"];

/** A tool that both have is timed as the Router's. */
export const ROUTER_INPUTS: Record<string, object[]> = {
  send: [{ to: "here", text: "{text}" }],
  act: [{ ref: "{message}", do: "react", text: "👍" }],
  stay_silent: [{}],
  withdraw: [{}],
  request_release: [{ why: "They asked" }],
  read: [...REFS, ...LISTS].map((ref) => ({ ref })),
  search: [{ query: "{words}" }, { query: "{words}", also: ["{words}", "{words}"], scope: "requester" }],
  memory_write: [{ kind: "general", subject: "{name}", text: "{text}" }],
  facts_update: [{ add: ["{name}"] }],
  skill_write: [{ name: "{name}", description: "How we report", instructions: "{text}" }],
  task_start: [{ goal: "{text}" }],
  task_update: [{ task: "{task}", change: "{text}" }],
  task_cancel: [{ task: "{task}" }],
  task_list: [{}, { scope: "requester" }],
  schedule: [{ goal: "{text}", when: "0 9 31 12 *", zone: "UTC" }, { do: "list" }],
  trigger: [{ on: "message", goal: "{text}", words: ["zeppelin"] }],
};

export const WORKER_INPUTS: Record<string, object[]> = {
  task_progress: [{ text: "{name}" }],
  task_ask: [{ question: "Which?" }],
  task_finish: [{ summary: "{text}" }],
  shell: [{ command: "echo {name} > note.txt" }],
  make_file: [{ name: "note.docx", content: "{text}" }],
  web_fetch: [{ url: "{site}/{name}" }],
  read_more: [{ answer: "gone", page: 2 }],
};

/** The addresses to try, for the routes that take more than their path. The local chat has no large workspace. */
export const PAGE_INPUTS: Record<string, string[]> = {
  "/requests/:ref": ["/requests/{message}"],
  "/tasks/:id": ["/tasks/{task}"],
  "/facts/:ref": ["/facts/{fact}"],
  "/memory": ["/memory", "/memory?words={words}"],
  "/memory/:ref": ["/memory/{memory}"],
  "/skills/:name": ["/skills/{skill}"],
  "/chat": [],
  "/chat/:conversation": [],
  "/chat/files/:message": [],
  "/files/:ref": [],
  "/pictures/:ref": [],
  "/releases/:code/files/:index": [],
};

export const FORM_INPUTS: Record<string, Record<string, string>> = {
  "/tasks/{task}/change": { text: "{text}" },
  "/tasks/{task}/cancel": {},
  "/releases/{code}/approve": {},
  "/schedules/{schedule}/pause": {},
  "/facts": { text: "{name}" },
  "/facts/{fact}/delete": {},
  "/memory/{memory}": { text: "{text}" },
  "/memory/{memory}/forget": {},
  "/skills/{skill}/forget": {},
};
