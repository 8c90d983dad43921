import { Agent, type Dispatcher, EnvHttpProxyAgent, setGlobalDispatcher } from "undici";

export const USES_PROXY: boolean = process.env.NODE_USE_ENV_PROXY === "1";

/** Connects directly or, if `NODE_USE_ENV_PROXY` is set, through the proxy that the environment names. */
export function createDispatcher(limits: Agent.Options = {}): Dispatcher {
  const options = { ...limits, allowH2: false };
  return USES_PROXY ? new EnvHttpProxyAgent({ ...options, proxyTunnel: true }) : new Agent(options);
}

// On Node 22, loading undici replaces the proxy that Node had set up for `fetch`. This puts it back.
if (USES_PROXY) setGlobalDispatcher(createDispatcher());
