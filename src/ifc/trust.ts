/**
 * Marks a destination outside the chat that may be told anything. No cast can forge a symbol, and the linter
 * lets only the gate and outside/policy.ts import this one.
 */
export const TRUSTED: unique symbol = Symbol("trusted");
