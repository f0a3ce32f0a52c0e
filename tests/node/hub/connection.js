// One client's connection: admits its links, and holds it to the limits that were announced.

import rhea from "rhea";

import { Feed } from "./feed.js";
import { announceHandleMax, watch } from "./internals.js";
import { Requests } from "./requests.js";

const NODES = ["$cbs", "$management"];
const PARTITION_ADDRESS = /\/ConsumerGroups\/[^/]+\/Partitions\/(\d+)$/;
const SELECTOR = "apache.org:selector-filter:string";
const EMPTY_FRAME = Buffer.from("0000000802000000", "hex");
const TOKEN_CHECK_MS = 100;
const UNAUTHORISED = { condition: "amqp:unauthorized-access", description: "No valid token." };

/**
 * @typedef {object} ConnectionEntry
 * @property {number} [idleTimeOutMs] As the client announced it.
 * @property {number} heartbeats
 * @property {boolean} saidClose
 * @property {boolean} isOpen
 */

/**
 * @param {import("./hub.js").Hub} hub
 * @param {import("node:net").Socket} socket
 */
export function serve(hub, socket) {
  const { idleTimeOutMs, channelMax } = hub.settings;
  const container = rhea.create_container({ require_sasl: true });
  container.sasl_server_mechanisms.enable_anonymous();
  const options = { max_frame_size: 65536, channel_max: channelMax, idle_time_out: idleTimeOutMs };
  const connection = container.create_connection(/** @type {any} */ (options));
  const client = new Client(hub, connection);
  socket.on("data", (chunk) => (client.entry.heartbeats += Number(chunk.equals(EMPTY_FRAME))));
  socket.on("close", () => client.forget());
  if (idleTimeOutMs) {
    afterSilence(socket, idleTimeOutMs, () => {
      hub.breach(`connection ${client.id} was silent for the whole idle time-out`);
      socket.destroy();
    });
  }
  connection.accept(socket);
}

/**
 * rhea itself would allow twice the time-out that it announces.
 * @param {import("node:net").Socket} socket
 * @param {number} milliseconds
 * @param {() => void} action
 */
function afterSilence(socket, milliseconds, action) {
  const timer = setTimeout(() => {
    // If this process was the one held up, bytes are waiting to be read.
    const { bytesRead } = socket;
    setImmediate(() => socket.bytesRead === bytesRead && action());
  }, milliseconds);
  socket.on("data", () => timer.refresh());
  socket.on("close", () => clearTimeout(timer));
}

class Client {
  /** @type {ConnectionEntry} */
  entry = { heartbeats: 0, saidClose: false, isOpen: true };
  #hub;
  #requests;
  #tokenChecks = setInterval(() => this.#checkTokens(), TOKEN_CHECK_MS);

  /**
   * @param {import("./hub.js").Hub} hub
   * @param {import("rhea").Connection} connection
   */
  constructor(hub, connection) {
    this.#hub = hub;
    this.#requests = new Requests(hub);
    this.id = hub.journal.connections.push(this.entry) - 1;

    const { channelMax = Infinity, handleMax } = hub.settings;
    watch(connection, "begin", ({ channel }) => {
      if (channel > channelMax) hub.breach(`channel ${channel} is past channel-max`);
    });
    watch(connection, "attach", ({ performative: { handle } }) => {
      if (handle > (handleMax ?? Infinity)) hub.breach(`handle ${handle} is past handle-max`);
    });
    watch(connection, "close", () => (this.entry.saidClose = true));
    connection.on("connection_open", () => {
      this.entry.idleTimeOutMs = connection.idle_time_out;
      const refusal = hub.refusalOf("open");
      if (refusal) connection.close(refusal);
    });
    connection.on("session_open", ({ session }) => {
      if (handleMax !== undefined) announceHandleMax(session, handleMax);
    });
    connection.on("receiver_open", ({ receiver }) => {
      receiver.set_source({ address: receiver.source?.address });
      receiver.set_target({ address: receiver.target.address });
    });
    connection.on("sender_open", ({ sender }) => this.#admit(sender));
    connection.on("message", ({ receiver, message }) => this.#answer(receiver, message));
    connection.on("protocol_error", (error) => hub.breach(error));
    connection.on("error", (error) => hub.breach(error.stack));
    // Without a listener, rhea takes these for errors of the whole process.
    for (const event of ["sender_error", "receiver_error", "session_error", "connection_error"]) {
      connection.on(event, () => console.error(`connection ${this.id}: ${event}`));
    }
    connection.on("disconnected", () => this.forget());
  }

  forget() {
    this.entry.isOpen = false;
    clearInterval(this.#tokenChecks);
    for (const feed of this.#hub.feedsOf(this.id)) feed.stop();
  }

  /**
   * A refusal is an `attach` with no source, and then a `detach`.
   * @param {import("rhea").Sender} sender
   */
  #admit(sender) {
    const { address, filter } = sender.source;
    sender.set_target({ address: sender.target?.address });
    if (NODES.includes(address)) return sender.set_source({ address });

    const id = PARTITION_ADDRESS.exec(address)?.[1] ?? "none";
    const selector = filter?.[SELECTOR]?.value;
    const start = this.#hub.partitions[Number(id)]?.start(selector);
    if (start === undefined || !this.#requests.authorises(address)) {
      this.#hub.breach(`an attach with no token, or no such place: ${address} from ${selector}`);
      return sender.close(UNAUTHORISED);
    }
    const refusal = this.#hub.refusalOf(id);
    if (refusal) return sender.close(refusal);
    sender.set_source({ address, filter });
    new Feed(this.#hub, sender, { connection: this.id, partition: Number(id), start });
  }

  /**
   * @param {import("rhea").Receiver} receiver
   * @param {import("rhea").Message} request
   */
  #answer(receiver, request) {
    const node = receiver.target.address ?? "";
    const back = receiver.session.find_sender(
      (/** @type {import("rhea").Sender} */ sender) =>
        sender.source.address === node && sender.target?.address === request.reply_to,
    );
    if (!back) return this.#hub.breach(`no link from ${node} to ${request.reply_to}`);
    const reply = this.#requests.reply(node, request);
    setImmediate(() => back.is_open() && back.send(reply));
  }

  #checkTokens() {
    for (const feed of this.#hub.feedsOf(this.id)) {
      feed.entry.tokens = this.#requests.tokensFor(feed.address);
      if (!this.#requests.authorises(feed.address)) feed.detach(UNAUTHORISED);
    }
  }
}
