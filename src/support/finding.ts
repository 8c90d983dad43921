/** The outcome of one check of the set-up. */
export interface Finding {
  readonly check: string;
  readonly ok: boolean;
  /** What was found and, if it is not right, how to mend it. It holds no secret. */
  readonly detail: string;
}
