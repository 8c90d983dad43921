import type { MessageLinks } from "../../chat/port.ts";
import type { DmBook } from "./dm-book.ts";
import type { Places } from "./places.ts";

const MESSAGE_LINK =
  /^https:\/\/(?:(?:ptb|canary)\.)?discord(?:app)?\.com\/channels\/(@me|\d+)\/(\d+)\/(\d+)\/?$/;

export function linksOf(guild: string, places: Places, dms: DmBook): MessageLinks {
  const ownerOf = (channel: string): string => (dms.personIn(channel) === undefined ? guild : "@me");
  return {
    link(place, message) {
      const channel = places.holding(place, message);
      return `https://discord.com/channels/${ownerOf(channel)}/${channel}/${message}`;
    },
    messageAt(link) {
      const [, owner, channel = "", message = ""] = MESSAGE_LINK.exec(link) ?? [];
      if (owner !== ownerOf(channel)) return undefined;
      // A link names a thread but not its parent, so one that Hilo has not seen stands for itself.
      return { conversation: places.of(channel).conversation, message };
    },
  };
}
