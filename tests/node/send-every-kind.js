// Sends every kind of body, key and property that Microsoft's SDK can, to a hub of one partition.
// For each event it prints the record that docs/files.md promises, in audit.py's notation.

import { EventHubProducerClient } from "@azure/event-hubs";
import rhea from "rhea";

const { types } = rhea;
const ID = "00112233-4455-6677-8899-aabbccddeeff";
const MOMENT = new Date(1_700_000_000_123);

/**
 * @typedef {object} Case
 * @property {string} name
 * @property {any} event
 * @property {Buffer | null} [body] The default is that of `BODY`.
 * @property {Record<string, string>} [properties]
 * @property {Record<string, string>} [system]
 * @property {string} [partitionKey]
 */

/** @param {string} text */
const hex = (text) => Buffer.from(text.replaceAll(/[ -]/g, ""), "hex");
/** @param {string} text */
const utf8 = (text) => Buffer.from(text);

const BODY = utf8("body");
const LARGE = Buffer.alloc(200_000, hex("00 01 02 fd fe ff 7f"));

/** @type {[name: string, sent: unknown, archived: string][]} */
const VALUES = [
  ["text", "né\0😀", "string:né\0😀"],
  ["empty-text", "", "string:"],
  ["long-text", "a".repeat(300), `string:${"a".repeat(300)}`],
  ["buffer", hex("00ff"), "bytes:00ff"],
  ["true", true, "string:true"],
  ["false", false, "string:false"],
  ["zero", 0, "long:0"],
  ["uint", 2 ** 32 - 1, "long:4294967295"],
  ["int", -129, "long:-129"],
  ["largest-safe", Number.MAX_SAFE_INTEGER, "long:9007199254740991"],
  ["smallest-safe", Number.MIN_SAFE_INTEGER, "long:-9007199254740991"],
  ["past-long", 2 ** 63, "string:9223372036854775808"],
  ["double", 0.1, "double:0.1"],
  ["infinity", Infinity, "double:inf"],
  ["date", MOMENT, "long:1700000000123"],
  ["before-1970", new Date(-1001), "long:-1001"],
  ["uuid", types.wrap_uuid(hex(ID)), `string:${ID}`],
  ["symbol", types.wrap_symbol("name"), "string:name"],
  ["char", types.wrap_char(0x1f600), "string:😀"],
  ["list", ["a"], 'string:["a"]'],
  ["empty-list", [], "string:[]"],
  [
    "mixed-list",
    [1, 0.5, true, null, 'q"', hex("ff"), MOMENT],
    'string:[1,0.5,true,null,"q\\"","/w==",1700000000123]',
  ],
  ["set", new Set([1, 2]), "string:[1,2]"],
  ["array", types.wrap_array([7, 8], 0x71, undefined), "string:[7,8]"],
  ["object", { a: { b: [1] }, c: null }, 'string:{"a":{"b":[1]},"c":null}'],
  ["empty-object", {}, "string:{}"],
  ["map-of-other-keys", new Map([[1, "a"]]), 'string:{"1":"a"}'],
  ["described", types.wrap_described("a:b", 7), 'string:{"descriptor":7,"value":"a:b"}'],
];

/** @returns {Case[]} */
function bodies() {
  /** @type {[name: string, bodyType: string | undefined, sent: unknown, archived: Buffer | null][]} */
  const rows = [
    ["null", undefined, null, null],
    ["undefined", undefined, undefined, null],
    ["text, which goes as JSON", undefined, "né", utf8('"né"')],
    ["an object, which goes as JSON", undefined, { a: [1] }, utf8('{"a":[1]}')],
    ["an empty buffer", undefined, hex(""), hex("")],
    ["bytes of several frames", undefined, LARGE, LARGE],
    ["a Uint8Array", undefined, Uint8Array.of(0, 255), hex("00ff")],
    ["null as a value", "value", null, null],
    ["text as a value", "value", "né", utf8("né")],
    ["empty text as a value", "value", "", hex("")],
    ["bytes as a value", "value", hex("00ff"), hex("00ff")],
    ["a number as a value", "value", 42, hex("52 2a")],
    ["false as a value", "value", false, hex("42")],
    ["a date as a value", "value", MOMENT, hex("83 0000018bcfe5687b")],
    // Not the shortest encodings, so they show that the sender's own is kept.
    ["an object as a value", "value", { a: true }, hex("d1 00000008 00000002 a10161 41")],
    ["a sequence", "sequence", ["a", 1], hex("d0 00000009 00000002 a10161 5201")],
    ["an empty sequence", "sequence", [], hex("45")],
    ["null as a sequence", "sequence", null, null],
  ];
  return rows.map(([name, bodyType, sent, body]) => {
    return { name, event: { body: sent, ...(bodyType && { bodyType }) }, body };
  });
}

/** @param {object} sections */
function annotated(sections) {
  return { body: BODY, bodyType: "data", ...sections };
}

/** @returns {Case[]} */
function values() {
  const sent = Object.fromEntries(VALUES.map(([name, value]) => [name, value]));
  const archived = Object.fromEntries(VALUES.map(([name, , value]) => [name, value]));
  return [
    {
      name: "properties",
      event: { body: BODY, properties: { ...sent, null: null, undefined, nan: NaN } },
      // The SDK sends all three as null.
      properties: { ...archived, null: "null", undefined: "null", nan: "null" },
    },
    {
      name: "annotations",
      event: annotated({ messageAnnotations: { ...sent, null: null } }),
      system: { ...archived, null: "string:null" },
    },
  ];
}

/** @returns {Case[]} */
function keys() {
  return [
    { name: "no properties", event: { body: BODY, properties: {} } },
    {
      name: "odd keys",
      event: { body: BODY, properties: { 1: "a", "": "b", "né😀": "c" } },
      properties: { 1: "string:a", "": "string:b", "né😀": "string:c" },
    },
    {
      name: "a partition key",
      event: { body: BODY },
      partitionKey: "dévice",
      system: { "x-opt-partition-key": "string:dévice" },
    },
  ];
}

/** @returns {Case[]} */
function sections() {
  /** @type {[sent: unknown, archived: string][]} */
  const ids = [
    ["order-1", "string:order-1"],
    [42, "long:42"],
    [hex(ID), `string:${ID}`],
  ];
  /** @type {[field: string, sent: unknown, key: string, archived: string][]} */
  const fields = [
    ["to", "there", "to", "string:there"],
    ["subject", "about", "subject", "string:about"],
    ["replyTo", "here", "reply-to", "string:here"],
    ["contentType", "text/csv", "content-type", "string:text/csv"],
    ["contentEncoding", "gzip", "content-encoding", "string:gzip"],
    ["absoluteExpiryTime", 2000, "absolute-expiry-time", "long:2000"],
    ["creationTime", 1000, "creation-time", "long:1000"],
    ["groupId", "group", "group-id", "string:group"],
    ["groupSequence", 7, "group-sequence", "long:7"],
    ["replyToGroupId", "replies", "reply-to-group-id", "string:replies"],
  ];
  return [
    ...ids.map(([id, archived]) => ({
      name: `the ID ${archived}`,
      event: { body: BODY, messageId: id, correlationId: id },
      system: { "message-id": archived, "correlation-id": archived },
    })),
    {
      name: "the other AMQP properties",
      event: annotated({
        properties: Object.fromEntries(fields.map(([field, sent]) => [field, sent])),
      }),
      system: Object.fromEntries(fields.map(([, , key, archived]) => [key, archived])),
    },
    // The SDK writes the footer before the body, out of the standard's order.
    {
      name: "sections that are not kept",
      event: annotated({
        header: { priority: 9 },
        deliveryAnnotations: { a: 1 },
        footer: { b: 2 },
      }),
    },
  ];
}

// A retry could send an event twice, which would look like a fault of the archive.
const client = new EventHubProducerClient(process.argv[2], { retryOptions: { maxRetries: 0 } });
for (const sample of [...bodies(), ...values(), ...keys(), ...sections()]) {
  const { name, event, partitionKey, body = BODY, properties = {}, system = {} } = sample;
  await client.sendBatch([event], { partitionKey });
  const promise = {
    name,
    body: body?.toString("hex"),
    properties: Object.entries(properties),
    system: Object.entries(system),
  };
  console.log(JSON.stringify(promise));
}
await client.close();
