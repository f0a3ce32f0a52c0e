// The JavaScript peer: what a user would write instead, on Microsoft's SDKs and avsc.
//
// It does the work of peer.py, and takes the same arguments.

import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";

import { earliestEventPosition, EventHubConsumerClient } from "@azure/event-hubs";
import { ContainerClient } from "@azure/storage-blob";
import avro from "avsc";

/** @import { ReceivedEventData } from "@azure/event-hubs" */

const BLOCK_BYTES = 4 << 20;
const SYNC_INTERVAL_BYTES = 128 << 10;
// For the record that crosses a limit: an event has up to 1 MB.
const SLACK_BYTES = 2 << 20;
const WINDOW_MS = 3_600_000;
const SCHEMA = readFileSync(new URL("capture.avsc", import.meta.url));
const RECORD = avro.Type.forSchema(JSON.parse(SCHEMA.toString()));
const METADATA = avro.Type.forSchema({ type: "map", values: "bytes" });
const LONG = avro.Type.forSchema("long");
const DATE = new Intl.DateTimeFormat("en-US", {
  timeZone: "UTC",
  year: "numeric",
  month: "numeric",
  day: "numeric",
  hour: "numeric",
  minute: "numeric",
  second: "numeric",
});

const [hub, partitions, events, prefetch, storage, containerName, codec] = process.argv.slice(2);
const container = new ContainerClient(storage, containerName);

/** @type {Map<number, string>} */
const dateTexts = new Map();

/** @param {number} second */
function dateText(second) {
  let text = dateTexts.get(second);
  if (text === undefined) {
    if (dateTexts.size >= 1024) dateTexts.clear();
    text = DATE.format(second * 1000).replace(/,?\s/g, " ");
    dateTexts.set(second, text);
  }
  return text;
}

/** @param {unknown} value */
function unionBranch(value) {
  if (value === null) return null;
  if (typeof value !== "number") {
    return Buffer.isBuffer(value) ? { bytes: value } : { string: String(value) };
  }
  return Number.isInteger(value) ? { long: value } : { double: value };
}

/** @param {Record<string, unknown> | undefined} properties */
function unionMap(properties) {
  /** @type {Record<string, ReturnType<typeof unionBranch>>} */
  const map = {};
  for (const key in properties) map[key] = unionBranch(properties[key]);
  return map;
}

/** @param {ReceivedEventData} event */
function record(event) {
  const enqueuedMs = event.enqueuedTimeUtc.getTime();
  const system = unionMap(event.systemProperties);
  system["x-opt-enqueued-time"] = { long: enqueuedMs };
  if (event.partitionKey) system["x-opt-partition-key"] = { string: event.partitionKey };
  return {
    SequenceNumber: event.sequenceNumber,
    Offset: event.offset,
    EnqueuedTimeUtc: dateText(Math.floor(enqueuedMs / 1000)),
    SystemProperties: system,
    Properties: unionMap(event.properties),
    Body: event.body,
  };
}

/** It frames the records itself, since avsc's stream allocates for every block that it writes. */
class File {
  #sync = randomBytes(16);
  #records = Buffer.allocUnsafe(SYNC_INTERVAL_BYTES + SLACK_BYTES);
  #recordBytes = 0;
  #recordCount = 0;
  // One fills while the other is sent.
  #block = Buffer.allocUnsafe(BLOCK_BYTES + SLACK_BYTES);
  #sentBlock = Buffer.allocUnsafe(BLOCK_BYTES + SLACK_BYTES);
  #blockBytes = 0;
  /** @type {string[]} */
  #blockIds = [];
  /** @type {Promise<unknown> | undefined} */
  #upload;
  #offset = "";

  /**
   * @param {string} partition
   * @param {number} window
   */
  constructor(partition, window) {
    const start = new Date(window * WINDOW_MS).toISOString().slice(0, 19).replace(/\D/g, "/");
    this.blob = container.getBlockBlobClient(`bench/telemetry/${partition}/${start}.avro`);
    this.checkpoint = container.getBlockBlobClient(`checkpoints/${partition}.json`);
    this.window = window;
    const metadata = { "avro.schema": SCHEMA, "avro.codec": Buffer.from(codec) };
    this.#append(Buffer.from("Obj\x01"), METADATA.toBuffer(metadata), this.#sync);
  }

  get hasFullBlock() {
    return this.#blockBytes >= BLOCK_BYTES;
  }

  /** @param {ReceivedEventData} event */
  write(event) {
    this.#recordBytes = RECORD.encode(record(event), this.#records, this.#recordBytes);
    if (this.#recordBytes < 0) throw new Error(`event ${event.sequenceNumber} is too large`);
    this.#recordCount += 1;
    this.#offset = event.offset;
    if (this.#recordBytes >= SYNC_INTERVAL_BYTES) this.#frameRecords();
  }

  async stage() {
    await this.#upload;
    const content = this.#block.subarray(0, this.#blockBytes);
    const id = btoa(String(this.#blockIds.length).padStart(8, "0"));
    const transactionalContentMD5 = createHash("md5").update(content).digest();
    this.#upload = this.blob.stageBlock(id, content, content.length, { transactionalContentMD5 });
    this.#blockIds.push(id);
    [this.#block, this.#sentBlock, this.#blockBytes] = [this.#sentBlock, this.#block, 0];
  }

  async commit() {
    if (this.#recordCount) this.#frameRecords();
    if (this.#blockBytes) await this.stage();
    await this.#upload;
    await this.blob.commitBlockList(this.#blockIds);
    const checkpoint = JSON.stringify({ offset: this.#offset });
    await this.checkpoint.upload(checkpoint, checkpoint.length);
  }

  #frameRecords() {
    const records = this.#records.subarray(0, this.#recordBytes);
    const data = codec === "deflate" ? deflateRawSync(records) : records;
    this.#append(LONG.toBuffer(this.#recordCount), LONG.toBuffer(data.length), data, this.#sync);
    this.#recordBytes = this.#recordCount = 0;
  }

  /** @param {Buffer[]} parts */
  #append(...parts) {
    for (const part of parts) this.#blockBytes += part.copy(this.#block, this.#blockBytes);
  }
}

/**
 * @param {EventHubConsumerClient} client
 * @param {string} partition
 * @returns {Promise<void>}
 */
function archive(client, partition) {
  /** @type {File | undefined} */
  let file;
  return new Promise((resolve, reject) => {
    /** @param {ReceivedEventData[]} batch */
    async function processEvents(batch) {
      for (const event of batch) {
        const window = Math.floor(event.enqueuedTimeUtc.getTime() / WINDOW_MS);
        if (!file || window > file.window) {
          await file?.commit();
          file = new File(partition, window);
        }
        file.write(event);
        if (file.hasFullBlock) await file.stage();
      }
      if (batch.at(-1)?.sequenceNumber === Number(events) - 1) resolve(file?.commit());
    }

    client.subscribe(
      partition,
      { processEvents, processError: async (error) => reject(error) },
      {
        startPosition: earliestEventPosition,
        skipParsingBodyAsJson: true,
        prefetchCount: Number(prefetch),
        maxBatchSize: Number(prefetch),
      },
    );
  });
}

const client = new EventHubConsumerClient("capture", hub);
await Promise.all(Array.from({ length: Number(partitions) }, (_, id) => archive(client, `${id}`)));
// Closing the client is no part of archiving.
process.exit(0);
