// Sends a partition's events over one link, as far as rhea finds credit and window for them.

import { announceSettleMode, askForEcho, gateTransfers, watch } from "./internals.js";

/** Events handed to rhea and not yet written. It would queue any number. */
const QUEUE_EVENTS = 32;
const FORCED = { condition: "amqp:link:detach-forced", description: "The node is moving." };
const INTERNAL = { condition: "amqp:internal-error", description: "The session was lost." };
const CLOSING = { condition: "amqp:connection:forced", description: "The node is stopping." };

/**
 * @typedef {object} Flow The reader's state, as it told it.
 * @property {number} window
 * @property {number} nextIncomingId
 * @property {number} [credit] Absent in a flow of the session only.
 * @property {number} [deliveryCount]
 *
 * @typedef {object} LinkEntry
 * @property {number} partition
 * @property {number} connection
 * @property {Record<string, unknown>} properties
 * @property {string[]} capabilities
 * @property {number} tokens Put for its address, on its connection.
 * @property {number} events Of those sent whole.
 * @property {number} frames
 * @property {number} bytes
 * @property {number} accepted And settled, by the reader.
 * @property {Flow[]} flows
 * @property {string[]} farewells The reader's `detach` and `end`, in order.
 */

export class Feed {
  #hub;
  #sender;
  #partition;
  #next;
  #queued = 0;
  #isOver = false;
  #isWaking = false;
  /** @type {Map<number, import("./partition.js").Event>} By delivery ID, until begun. */
  #waiting = new Map();

  /**
   * @param {import("./hub.js").Hub} hub
   * @param {import("rhea").Sender} sender
   * @param {{connection: number, partition: number, start: number}} place
   */
  constructor(hub, sender, { connection, partition, start }) {
    this.#hub = hub;
    this.#sender = sender;
    this.#partition = hub.partitions[partition];
    this.#next = start;
    /** @type {LinkEntry} */
    this.entry = {
      partition,
      connection,
      properties: sender.properties ?? {},
      capabilities: [sender.desired_capabilities ?? []].flat(),
      tokens: 0,
      events: 0,
      frames: 0,
      bytes: 0,
      accepted: 0,
      flows: [],
      farewells: [],
    };
    hub.journal.links.push(this.entry);
    hub.feeds.add(this);

    announceSettleMode(sender, !hub.settings.unsettled);
    gateTransfers(sender.session, (id, payload, more) => this.#onTransfer(id, payload, more));
    watch(sender.session, "flow", ({ performative }) => this.#onFlow(performative));
    for (const kind of /** @type {const} */ (["detach", "end"])) {
      watch(sender.session, kind, () => {
        this.entry.farewells.push(kind);
        this.stop();
      });
    }
    sender.on("accepted", ({ delivery }) => {
      this.entry.accepted += Number(delivery.remote_settled);
      this.wake();
    });
  }

  get address() {
    return this.#sender.source.address;
  }

  /** Goes on after rhea's own turn, in which it would write a transfer before the `attach`. */
  wake() {
    if (this.#isWaking) return;
    this.#isWaking = true;
    setImmediate(() => {
      this.#isWaking = false;
      this.#fillQueue();
    });
  }

  /** @param {"link" | "session"} scope */
  askForEcho(scope) {
    askForEcho(this.#sender, scope);
  }

  /** @param {import("rhea").AmqpError} error */
  detach(error) {
    this.stop();
    this.#sender.close(error);
  }

  stop() {
    this.#isOver = true;
    this.#hub.feeds.delete(this);
  }

  #fillQueue() {
    const { events } = this.#partition;
    while (!this.#isOver && this.#next < events.length && this.#queued < QUEUE_EVENTS) {
      if (!this.#sender.sendable()) return;
      const delivery = this.#sender.send(this.#partition.encode(this.#next), undefined, 0);
      this.#waiting.set(delivery.id, events[this.#next++]);
      this.#queued++;
    }
  }

  /**
   * @param {number} deliveryId
   * @param {Buffer} payload
   * @param {boolean} more
   */
  #onTransfer(deliveryId, payload, more) {
    if (this.#isOver) return false;
    this.entry.frames++;
    this.entry.bytes += payload.length;
    if (!more) {
      this.entry.events++;
      this.#queued--;
      this.wake();
    }
    const event = this.#waiting.get(deliveryId);
    this.#waiting.delete(deliveryId);
    if (event?.interruption) {
      const { interruption } = event;
      delete event.interruption;
      this.stop();
      setImmediate(() => this.#interrupt(interruption));
    }
    return true;
  }

  /** @param {import("./partition.js").Interruption} interruption */
  #interrupt(interruption) {
    const { session, connection } = this.#sender;
    const ways = {
      detach: () => this.detach(FORCED),
      end: () => session.close(INTERNAL),
      close: () => {
        // rhea would go on with the other links' transfers after its `close`.
        for (const feed of this.#hub.feedsOf(this.entry.connection)) feed.stop();
        connection.close(CLOSING);
      },
      drop: () => connection.socket.end(),
    };
    ways[interruption]();
  }

  /** @param {Record<string, any>} flow */
  #onFlow(flow) {
    const { frames, events } = this.entry;
    // A reader may count a delivery from its first frame.
    if (flow.next_incoming_id > frames || flow.delivery_count > events + 1) {
      this.#hub.breach(`a flow counts more than the ${events} events in ${frames} frames sent`);
    }
    this.entry.flows.push({
      window: flow.incoming_window,
      nextIncomingId: flow.next_incoming_id,
      credit: flow.link_credit,
      deliveryCount: flow.delivery_count,
    });
    this.wake();
  }
}
