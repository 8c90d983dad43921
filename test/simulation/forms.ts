import { type Typist, typed } from "./commands.ts";
import { judgePage } from "./console.ts";
import type { Dice } from "./dice.ts";
import type { Scene } from "./scene.ts";
import { signIn } from "./visitor.ts";
import { type Human, TEAM } from "./world.ts";

type Form = readonly [path: string, text?: string];

function id({ scene, dice }: Typist, pattern: RegExp) {
  if (dice.chance(0.7)) return scene.runs.lastMade(pattern);
  return dice.recent(scene.refsLike(pattern), 3) ?? "nothing";
}

/** People send each form with any id that anyone has seen, whether or not a page offered it to them. */
const FORMS = {
  change(typist: Typist): Form {
    const task = id(typist, /^T-/);
    return [`/tasks/${task}/change`, typed(typist, task)];
  },
  task: (typist: Typist): Form => [`/tasks/${id(typist, /^T-/)}/${typist.dice.one(["cancel", "resume"])}`],
  retry({ scene, dice }: Typist, _: Human, task?: string): Form {
    const failed = dice.recent(scene.chat.posts.filter(({ buttons }) => buttons.includes("Retry")));
    return [`/tasks/${task ?? /T-\d+/.exec(failed?.text ?? "")?.[0]}/resume`];
  },
  schedule: (typist: Typist): Form => [
    `/schedules/${id(typist, /^S-/)}/${typist.dice.one(["pause", "resume", "delete", "take", "secret"])}`,
  ],
  memory(typist: Typist): Form {
    const memory = id(typist, /^k/);
    return typist.dice.chance(0.7)
      ? [`/memory/${memory}`, typed(typist, memory)]
      : [`/memory/${memory}/forget`];
  },
  fact(typist: Typist): Form {
    const path = `/facts/${typist.dice.recent(typist.scene.refsLike(/^k/)) ?? "nothing"}`;
    const added = ["/facts", typist.scene.oracle.plant(TEAM)] as const;
    return typist.dice.one<Form>([
      added,
      [path, "It has changed"],
      [`${path}/delete`],
      [`${path}/restore`],
      [`${path}/forget`],
    ]);
  },
  skill: ({ dice }: Typist): Form => [`/skills/skill-${dice.below(3)}/forget`],
  release({ scene, dice }: Typist, human: Human): Form {
    const prompt = dice.recent(scene.approvals.prompts, 2);
    if (!prompt || dice.chance(0.2)) return [`/releases/${prompt?.code ?? "ABCDEFG2"}/deny`];
    scene.approvals.approve(prompt, human.id);
    return [`/releases/${prompt.code}/approve`];
  },
};

type FormName = keyof typeof FORMS;

/** Someone sends a few forms. Often it is the last person who was asked for a release. */
export function sendSomeForms(scene: Scene, dice: Dice, url: string) {
  const { world, approvals } = scene;
  const approver = world.present.find(({ id }) => id === approvals.prompts.at(-1)?.approver);
  const human = approver && dice.chance(0.5) ? approver : dice.one(world.present);
  return sendForms(scene, dice, url, human, dice.some(Object.keys(FORMS) as FormName[], 0.7));
}

export async function sendForms(
  scene: Scene,
  dice: Dice,
  url: string,
  human: Human,
  names: readonly FormName[],
  task?: string,
) {
  const { chat, report } = scene;
  const visitor = await signIn(chat, url, human.id);
  for (const name of names) {
    const [path, text] = FORMS[name]({ scene, dice, conversation: human.dm }, human, task);
    report.note(`${human.handle} sends the form ${path} ${text ?? ""}`);
    const page = await visitor.submit(path, text === undefined ? {} : { text });
    report.count(`form ${name} ${page.status === 200 ? "accepted" : "refused"}`);
    // A refused form comes back with what its sender has just typed.
    const echo = `>${text}</textarea>`;
    judgePage(scene, human, page.status === 200 ? page : { ...page, text: page.text.replace(echo, ">") });
    const outcome = /<div id="outcome"[^>]*>(?:<[^>]*>)*(.*)/.exec(page.text)?.[1] ?? "";
    scene.judgeControl(human.id, outcome);
    scene.ledger.confirmed(outcome);
  }
}
