// The `$cbs` and `$management` nodes of one connection.

import rhea from "rhea";

const { types } = rhea;
const STRING_32 = 0xb1;

/**
 * @typedef {import("rhea").Message} Message
 * @typedef {{status?: number, description: string, condition?: string, body?: object}} Answer
 */

export class Requests {
  /** @type {Map<string, number[]>} For each address, when each of its tokens expires. */
  #expiries = new Map();
  #hub;

  /** @param {import("./hub.js").Hub} hub */
  constructor(hub) {
    this.#hub = hub;
  }

  /** @param {string} address */
  tokensFor(address) {
    return this.#expiries.get(address)?.length ?? 0;
  }

  /** @param {string} address */
  authorises(address) {
    return Date.now() < (this.#expiries.get(address)?.at(-1) ?? 0);
  }

  /**
   * @param {string} node
   * @param {Message} request
   * @returns {Message}
   */
  reply(node, request) {
    /** @type {Answer} */
    const { status, description, condition, body } =
      this.#hub.refusalOf(node) ?? (node === "$cbs" ? this.#put(request) : this.#read(request));
    return {
      correlation_id: request.message_id,
      application_properties: {
        "status-code": types.wrap_int(status ?? 500),
        "status-description": description,
        ...(condition ? { "error-condition": types.wrap_symbol(condition) } : {}),
      },
      body,
    };
  }

  /** @param {Message} request */
  #put(request) {
    const { operation, type, name } = request.application_properties ?? {};
    const expiry = /^SharedAccessSignature .*\bse=(\d+)/.exec(request.body)?.[1];
    if (operation !== "put-token" || type !== "servicebus.windows.net:sastoken" || !expiry) {
      return this.#badRequest(request);
    }
    this.#expiries.set(name, [...(this.#expiries.get(name) ?? []), Number(expiry) * 1000]);
    return { status: 202, description: "Accepted" };
  }

  /** @param {Message} request */
  #read(request) {
    const { operation, type, name, partition, security_token } =
      request.application_properties ?? {};
    const about = this.#describe(type, partition);
    if (operation !== "READ" || !security_token || !about) return this.#badRequest(request);
    return { status: 200, description: "OK", body: { name, type, ...about } };
  }

  /**
   * @param {string} type
   * @param {string} partition
   */
  #describe(type, partition) {
    const { partitions, created } = this.#hub;
    if (type === "com.microsoft:partition") return partitions[Number(partition)]?.describe();
    if (type !== "com.microsoft:eventhub") return undefined;
    const ids = partitions.map(({ id }) => String(id));
    return {
      created_at: created,
      partition_count: types.wrap_int(ids.length),
      partition_ids: types.wrap_array(ids, STRING_32, undefined),
    };
  }

  /** @param {Message} request */
  #badRequest(request) {
    this.#hub.breach(`a bad request: ${JSON.stringify(request.application_properties)}`);
    return { status: 400, description: "Bad request" };
  }
}
