// What all connections share: the events, the refusals, and the journal that tests read.

import { Partition } from "./partition.js";

/**
 * @typedef {object} Settings
 * @property {number} partitions
 * @property {boolean} [unsettled] Leaves each delivery for the reader to settle.
 * @property {number} [idleTimeOutMs]
 * @property {number} [channelMax]
 * @property {number} [handleMax]
 *
 * @typedef {object} Refusal
 * @property {string} of `open`, `$cbs`, `$management`, or a partition's ID.
 * @property {string} condition
 * @property {string} description
 * @property {number} [status] For the two nodes.
 */

export class Hub {
  created = new Date();
  /** @type {Refusal[]} */
  refusals = [];
  /** @type {Set<import("./feed.js").Feed>} */
  feeds = new Set();
  journal = {
    /** @type {string[]} What a client did against the protocol. */
    breaches: [],
    /** @type {import("./connection.js").ConnectionEntry[]} */
    connections: [],
    /** @type {import("./feed.js").LinkEntry[]} */
    links: [],
  };

  /** @param {Settings} settings */
  constructor(settings) {
    this.settings = settings;
    this.partitions = Array.from({ length: settings.partitions }, (_, id) => new Partition(id));
  }

  /** @param {number} connection */
  feedsOf(connection) {
    return [...this.feeds].filter((feed) => feed.entry.connection === connection);
  }

  /** @param {string} subject */
  refusalOf(subject) {
    return this.refusals.find((refusal) => refusal.of === subject);
  }

  /** @param {unknown} what */
  breach(what) {
    this.journal.breaches.push(String(what));
  }
}
