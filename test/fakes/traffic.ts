import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";

/** Watches the HTTP requests that a fake serves. */
export class Traffic {
  /** The requests that have arrived and are not yet answered. */
  inFlight = 0;
  /** Rises whenever a request arrives or ends, so two equal readings mean that nothing happened between them. */
  changes = 0;

  constructor(server: Server) {
    server.prependListener("request", (_, response) => {
      this.inFlight++;
      this.changes++;
      response.once("close", () => {
        this.inFlight--;
        this.changes++;
      });
    });
  }
}

let doorman: Promise<number> | undefined;

/**
 * Resolves once all that this process had begun to send on loopback has arrived. It opens a connection of its own
 * and waits for it to be closed, which takes more turns of the event loop than a request takes to arrive. A busy
 * machine slows both alike, so unlike a fixed delay this cannot end too early.
 */
async function roundTrip() {
  doorman ??= (async () => {
    const server = createServer((socket) => socket.end()).unref();
    await once(server.listen(0, "127.0.0.1"), "listening");
    return (server.address() as AddressInfo).port;
  })();
  await once(connect(await doorman, "127.0.0.1").resume(), "close");
}

/** One for an answer to reach Hilo, one for the commit that follows, and one for its next request to arrive. */
const ROUND_TRIPS_PER_STEP = 3;

/** Resolves when a Hilo in this process has had the time for a further step, and `read` has stayed the same. */
export async function untilSteady(read: () => unknown) {
  for (let steady = 0; steady < ROUND_TRIPS_PER_STEP; ) {
    const before = read();
    await roundTrip();
    steady = read() === before ? steady + 1 : 0;
  }
}
