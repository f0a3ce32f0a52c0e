// What the hub needs of rhea and its public interface lacks: single frames, and flow state.

import { createRequire } from "node:module";

const frames = createRequire(import.meta.url)("rhea/lib/frames.js");

/**
 * @typedef {import("rhea").Session} Session
 * @typedef {import("rhea").Sender} Sender
 * @typedef {{channel: number, performative: Record<string, any>}} Frame
 */

/**
 * @param {object} endpoint
 * @returns {any}
 */
const inside = (endpoint) => endpoint;

/**
 * Shows each incoming frame of that kind to `watcher`, before rhea acts on it.
 * @param {import("rhea").Connection | Session} endpoint
 * @param {"begin" | "attach" | "flow" | "detach" | "end" | "close"} kind
 * @param {(frame: Frame) => void} watcher
 */
export function watch(endpoint, kind, watcher) {
  const act = inside(endpoint)[`on_${kind}`].bind(endpoint);
  inside(endpoint)[`on_${kind}`] = (/** @type {Frame} */ frame) => {
    watcher(frame);
    act(frame);
  };
}

/**
 * Writes only the transfer frames that `admit` allows.
 * @param {Session} session
 * @param {(deliveryId: number, payload: Buffer, more: boolean) => boolean} admit
 */
export function gateTransfers(session, admit) {
  const output = inside(session).output.bind(session);
  inside(session).output = (/** @type {any} */ frame, /** @type {Buffer=} */ payload) => {
    if (!payload || admit(frame.delivery_id, payload, frame.more)) output(frame, payload);
  };
}

/**
 * Must come before rhea answers the peer's `begin`.
 * @param {Session} session
 * @param {number} handleMax
 */
export function announceHandleMax(session, handleMax) {
  inside(session).local.begin.handle_max = handleMax;
}

/**
 * Must come before rhea answers the peer's `attach`.
 * @param {Sender} sender
 * @param {boolean} settled
 */
export function announceSettleMode(sender, settled) {
  inside(sender).local.attach.snd_settle_mode = settled ? 1 : 0;
}

/**
 * Sends a `flow` that asks for the state of the link, or of its session only.
 * @param {Sender} sender
 * @param {"link" | "session"} scope
 */
export function askForEcho(sender, scope) {
  const { session, local, delivery_count, credit } = inside(sender);
  const ofLink = { handle: local.handle, delivery_count, link_credit: Math.max(0, credit) };
  const flow = frames.flow({
    next_incoming_id: session.incoming.next_transfer_id,
    incoming_window: session.incoming.window,
    next_outgoing_id: session.outgoing.next_transfer_id,
    outgoing_window: session.outgoing.window,
    echo: true,
    ...(scope === "link" ? ofLink : {}),
  });
  session.output(flow);
}
