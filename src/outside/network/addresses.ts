import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { RequestError } from "../../support/errors.ts";
import { bareHostname } from "./hosts.ts";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export class PrivateAddressError extends RequestError {
  constructor() {
    super("That is a private address. Only the owner can allow its host, in hilo.yaml; no release can.");
  }
}

/** Mapped, translated and tunnelled forms of IPv4 are not public, whatever address they carry. */
function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.parse(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(GLOBAL_IPV6));
}

/** Whether the host is a private IP address. No DNS lookup is made for one, so `lookupPublic` would miss it. */
export function isPrivateLiteral(url: URL): boolean {
  const name = bareHostname(url);
  return isIP(name) !== 0 && !isPublicAddress(name);
}

/** The socket connects to the very addresses that were checked, so a name cannot change in between. */
export const lookupPublic: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, { ...options, all: true }, (error, found) => {
    if (error) return callback(error, "");
    const [first] = found;
    if (!first || !found.every(({ address }) => isPublicAddress(address))) {
      return callback(new PrivateAddressError(), "");
    }
    return options.all ? callback(null, found) : callback(null, first.address, first.family);
  });
};
