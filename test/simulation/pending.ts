/** Whether the oracle judges the rules on narrowing, deletions and triage's authority, which Hilo does not keep yet. */
export const JUDGES_NEW_RULES: boolean = false;
