// A partition's events. Bodies are computed as they are sent.

import rhea from "rhea";

const { message, types } = rhea;
/** A prime, so that no frame is a whole number of periods and a misplaced one shows. */
const BODY_PERIOD = 251;
const OFFSET_STEP = 8;

/**
 * @typedef {"detach" | "end" | "close" | "drop"} Interruption
 *
 * @typedef {object} Event
 * @property {number} bodyBytes
 * @property {string[]} [without] Annotations to leave out.
 * @property {string} [mistyped] An annotation to give another type.
 * @property {Interruption} [interruption] Follows the event's first frame, once.
 */

export class Partition {
  /** @type {(Event & {enqueued: Date})[]} */
  events = [];

  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }

  /** @param {Event[]} events */
  append(events) {
    const enqueued = new Date();
    for (const event of events) this.events.push({ ...event, enqueued });
  }

  /**
   * The sequence number at which a reader begins, if the selector is one that a hub takes.
   * @param {string} selector
   */
  start(selector) {
    const [, field, text] =
      /^amqp\.annotation\.x-opt-([a-z-]+) ?> ?'(-?\d+)'$/.exec(selector) ?? [];
    /** @type {Record<string, (sequence: number) => number>} */
    const fields = {
      offset: (sequence) => sequence * OFFSET_STEP,
      "sequence-number": (sequence) => sequence,
      "enqueued-time": (sequence) => this.events[sequence].enqueued.getTime(),
    };
    if (!(field in fields)) return undefined;
    return this.events.filter((_, sequence) => fields[field](sequence) <= Number(text)).length;
  }

  /** @param {number} sequence */
  encode(sequence) {
    const { bodyBytes, enqueued, without = [], mistyped } = this.events[sequence];
    const offset = sequence * OFFSET_STEP;
    /** @type {[name: string, right: unknown, wrong: unknown][]} */
    const annotations = [
      ["x-opt-sequence-number", types.wrap_long(sequence), String(sequence)],
      ["x-opt-offset", String(offset), types.wrap_long(offset)],
      ["x-opt-enqueued-time", enqueued, enqueued.toISOString()],
    ];
    const entries = annotations
      .filter(([name]) => !without.includes(name))
      .map(([name, right, wrong]) => [name, name === mistyped ? wrong : right]);
    const period = `${this.id}:${sequence}:`.padEnd(BODY_PERIOD, ".");
    return message.encode({
      message_annotations: entries.length > 0 ? Object.fromEntries(entries) : undefined,
      body: message.data_section(Buffer.alloc(bodyBytes, period)),
    });
  }

  describe() {
    const last = this.events.length - 1;
    return {
      partition: String(this.id),
      begin_sequence_number: types.wrap_long(Math.min(0, last)),
      last_enqueued_sequence_number: types.wrap_long(last),
      last_enqueued_offset: String(Math.max(-1, last * OFFSET_STEP)),
      last_enqueued_time_utc: this.events.at(-1)?.enqueued ?? new Date(0),
      is_partition_empty: last < 0,
    };
  }
}
