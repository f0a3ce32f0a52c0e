// An event hub on rhea, an AMQP stack that shares no code with the product or its sandbox.
// It takes its settings as one JSON argument, and prints its two addresses.

import { once } from "node:events";
import { createServer } from "node:net";

import { serve } from "./connection.js";
import { controlServer } from "./control.js";
import { Hub } from "./hub.js";

/** @param {import("node:net").Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { address, port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `${address}:${port}`;
}

const hub = new Hub(JSON.parse(process.argv[2]));
const amqp = createServer({ noDelay: true }, (socket) => serve(hub, socket));
console.log(`amqp: ${await listen(amqp)}`);
console.log(`control: http://${await listen(controlServer(hub))}`);
