// The HTTP port through which a test directs the hub, and reads its journal.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** @param {import("./hub.js").Hub} hub */
export function controlServer(hub) {
  /** @type {Record<string, (body: any) => void>} */
  const actions = {
    "/events": ({ partition, events }) => {
      hub.partitions[partition].append(events);
      hub.feeds.forEach((feed) => feed.wake());
    },
    "/refusals": (refusals) => (hub.refusals = refusals),
    "/echo": ({ scope }) => hub.feeds.forEach((feed) => feed.askForEcho(scope)),
  };
  return createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify(hub.journal));
    actions[request.url ?? ""](await json(request));
    response.end();
  });
}
