import { z } from "zod";
import type { PersonId } from "../../ifc/readers.ts";
import { SECOND_MS } from "../../support/clock.ts";
import { listMembers } from "./pages.ts";
import { Member } from "./payloads.ts";
import type { Session } from "./session.ts";

/** Discord lists a guild's members on the socket at most once in this time. */
const ASK_AGAIN_MS = 30 * SECOND_MS;

const CHUNK_SIZE = 1000;

const Chunk = z.object({
  members: z.array(Member),
  chunk_index: z.number().default(0),
  chunk_count: z.number().optional(),
  nonce: z.string().optional(),
});

/** One listing of all of a guild's members. It asks until the list is whole. */
export class MemberLoad {
  readonly #guild: string;
  readonly #session: Session;
  readonly #onComplete: (members: Member[]) => void;
  /** Changes that came during the listing, which override it. Undefined means that the person left. */
  readonly #changes = new Map<PersonId, Member | undefined>();
  readonly #chunks = new Map<number, Member[]>();
  readonly #over = new AbortController();
  #nonce = "";
  #cancelTimer = (): void => {};

  constructor(guild: string, session: Session, onComplete: (members: Member[]) => void) {
    this.#guild = guild;
    this.#session = session;
    this.#onComplete = onComplete;
    this.#ask();
  }

  addChunk(data: unknown): void {
    const chunk = Chunk.parse(data);
    if (chunk.nonce !== this.#nonce) return;
    this.#chunks.set(chunk.chunk_index, chunk.members);
    const isLast = chunk.members.length < CHUNK_SIZE;
    const count = chunk.chunk_count ?? (isLast ? chunk.chunk_index + 1 : undefined);
    if (this.#chunks.size === count) this.#complete([...this.#chunks.values()].flat());
    else this.#askAgainAfter(ASK_AGAIN_MS);
  }

  addChange(id: PersonId, member: Member | undefined): void {
    this.#changes.set(id, member);
  }

  /** After a quick restart the socket refuses. The REST API is slower, but has no such limit. */
  rateLimited(retryAfterMs: number): void {
    const { api, logger } = this.#session;
    this.#askAgainAfter(retryAfterMs);
    listMembers(api, this.#guild)
      .then((members) => this.#complete(members))
      .catch((err: unknown) => logger.warn({ err, retryAfterMs }, "Waiting for Discord's list of members"));
  }

  cancel(): void {
    this.#over.abort();
    this.#cancelTimer();
  }

  #ask(): void {
    this.#session.gateway.requestMembers(this.#guild, this.#over.signal, (nonce) => {
      this.#nonce = nonce;
      this.#chunks.clear();
      this.#askAgainAfter(ASK_AGAIN_MS);
    });
  }

  #askAgainAfter(delayMs: number): void {
    this.#cancelTimer();
    this.#cancelTimer = this.#session.clock.after(delayMs, () => this.#ask());
  }

  #complete(listed: Member[]): void {
    if (this.#over.signal.aborted) return;
    this.cancel();
    const unchanged = listed.filter(({ user }) => !this.#changes.has(user.id));
    const changed = [...this.#changes.values()].filter((member) => member !== undefined);
    this.#onComplete([...unchanged, ...changed]);
  }
}
