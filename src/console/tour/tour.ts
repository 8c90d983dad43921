import type { LocalChat } from "../../chat/local.ts";
import type { Services } from "../../commands/services.ts";
import { SECOND_MS, sleep } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { openTasks, withStaleCard } from "../../tasks/rows.ts";
import { ScriptedModel } from "./model.ts";
import { type Scene, STORY } from "./story.ts";

export { ScriptedModel };

export const TOUR_NOTICE =
  "The model is scripted and the people are invented. The Router, the gate and the store are the real ones, in a throwaway folder.";

const LOOK_EVERY_MS = 10;
const QUIET_LOOKS = 3;
const MAX_SCENE_MS = 40 * SECOND_MS;

/** A running Hilo, with the local workspace and the scripted model. */
export interface Theatre {
  readonly chat: LocalChat;
  readonly services: Services;
  readonly model: ScriptedModel;
  /** Also removes its folder. */
  stop(): Promise<void>;
}

/** The story, one scene at a time, for the browser and the terminal alike. */
export class Tour {
  readonly chat: LocalChat;
  readonly services: Services;
  readonly length: number = STORY.length;
  /** How many scenes have been played. */
  played = 0;
  /** The latest that was played. */
  scene: Scene = STORY[0];
  readonly #theatre: Theatre;
  #playing: Promise<void> | undefined;

  constructor(theatre: Theatre) {
    this.#theatre = theatre;
    this.chat = theatre.chat;
    this.services = theatre.services;
  }

  /** Plays the next scene. A call while one is being played only waits for it. */
  next(): Promise<void> {
    this.#playing ??= this.#play().finally(() => {
      this.#playing = undefined;
    });
    return this.#playing;
  }

  async stop(): Promise<void> {
    await this.#playing?.catch(() => {});
    await this.#theatre.stop();
  }

  async #play(): Promise<void> {
    const stage = { ...this.#theatre, settle: () => this.#settle() };
    // What the visitor has just done must have had its effects.
    await this.#settle();
    const planned = STORY[this.played];
    if (!planned) return;
    const scene = planned.detour?.(stage) ?? planned;
    await scene.play(stage);
    // A card is edited a moment after its Task has changed, and must not belie the narration.
    await this.#settle(() => withStaleCard(this.services.store).length === 0);
    this.scene = scene;
    this.played++;
    // One detour can stand for several scenes.
    while (STORY[this.played]?.detour?.(stage) === scene) this.played++;
  }

  /** It waits for quiet and not for an outcome, so a visitor who stops a Task cannot hang the tour. */
  async #settle(isReady = (): boolean => true): Promise<void> {
    const { clock } = this.services;
    const giveUpAtMs = clock.now() + MAX_SCENE_MS;
    for (let quietLooks = 0; quietLooks < QUIET_LOOKS; ) {
      if (clock.now() > giveUpAtMs) throw new RequestError("The tour is stuck. Start it again.");
      await sleep(clock, LOOK_EVERY_MS);
      quietLooks = this.#isQuiet() && isReady() ? quietLooks + 1 : 0;
    }
  }

  #isQuiet(): boolean {
    const { store, router, waitingPosts } = this.services;
    const isIdle = router.busy.length === 0 && waitingPosts() === 0;
    return isIdle && openTasks(store).length === this.#theatre.model.waitingWorkers;
  }
}
