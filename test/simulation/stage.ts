/** Where a simulation plays: in memory on a virtual clock, or on a real library against a fake server. */
export interface Stage {
  readonly opensFiles: boolean;
  now(): number;
  /** Lets about this much of Hilo's time go by. */
  pass(ms: number): Promise<void>;
  /** Lets faults happen, until the next rest. */
  unsettle(): void;
  /** Stops the faults, and waits until Hilo has done all that waits for no person. */
  rest(): Promise<void>;
}
