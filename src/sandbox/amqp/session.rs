//! A session's counters, and the window that limits the frames sent on it.

use super::frame;
use crate::sandbox::codec::{Encoded, Items};

/// The sandbox takes frames as fast as they come, so its own windows never close.
const WINDOW: u32 = i32::MAX as u32;

pub(super) struct Session {
    pub(super) channel: u16,
    /// The most payload that one frame may carry.
    frame_payload: usize,
    next_incoming_frame: u32,
    next_outgoing_frame: u32,
    next_delivery: u32,
    /// How many more frames the client will take.
    window: u32,
}

/// A message on its way out, which a closed window or the end of a turn may interrupt.
#[derive(Default)]
pub(super) struct Delivery {
    pub(super) message: Vec<u8>,
    id: u32,
    sent: usize,
}

impl Session {
    pub(super) fn begin(
        channel: u16,
        begin: Encoded,
        max_frame_bytes: u32,
        handle_max: u32,
        out: &mut Vec<u8>,
    ) -> Self {
        let reply = Items::default()
            .with(channel)
            .with(0_u32)
            .with(WINDOW)
            .with(WINDOW)
            .with(handle_max);
        frame::write(out, channel, &reply.into_list(frame::BEGIN, 8));
        Self {
            channel,
            frame_payload: max_frame_bytes as usize - frame::TRANSFER_OVERHEAD,
            next_incoming_frame: begin.field(1).scalar().unwrap_or(0),
            next_outgoing_frame: 0,
            next_delivery: 0,
            window: begin.field(2).scalar().unwrap_or(0),
        }
    }

    pub(super) fn on_flow(&mut self, flow: Encoded) {
        self.window = remaining(flow.field(1), flow.field(0), self.next_outgoing_frame);
    }

    pub(super) fn on_transfer(&mut self) {
        self.next_incoming_frame = self.next_incoming_frame.wrapping_add(1);
    }

    pub(super) fn is_open(&self) -> bool {
        self.window > 0
    }

    fn flow_fields(&self) -> Items {
        Items::default()
            .with(self.next_incoming_frame)
            .with(WINDOW)
            .with(self.next_outgoing_frame)
            .with(WINDOW)
    }

    /// A flow that names no link.
    pub(super) fn write_own_flow(&self, out: &mut Vec<u8>) {
        frame::write(
            out,
            self.channel,
            &self.flow_fields().into_list(frame::FLOW, 11),
        );
    }

    pub(super) fn write_flow(
        &self,
        out: &mut Vec<u8>,
        handle: u32,
        delivery_count: u32,
        credit: u32,
        drain: bool,
    ) {
        let flow = self
            .flow_fields()
            .with(handle)
            .with(delivery_count)
            .with(credit)
            .with(())
            .with(drain);
        frame::write(out, self.channel, &flow.into_list(frame::FLOW, 11));
    }

    /// Sends frames while the window allows and `out` is shorter than `full`. Empties the message
    /// once it is all sent.
    pub(super) fn send(
        &mut self,
        out: &mut Vec<u8>,
        handle: u32,
        delivery: &mut Delivery,
        full: usize,
    ) {
        while self.is_open() && out.len() < full && !delivery.message.is_empty() {
            if delivery.sent == 0 {
                delivery.id = self.next_delivery;
                self.next_delivery = self.next_delivery.wrapping_add(1);
            }
            let end = delivery
                .message
                .len()
                .min(delivery.sent + self.frame_payload);
            let more = end < delivery.message.len();
            frame::write_transfer(
                out,
                self.channel,
                handle,
                delivery.id,
                more,
                &delivery.message[delivery.sent..end],
            );
            self.window -= 1;
            self.next_outgoing_frame = self.next_outgoing_frame.wrapping_add(1);
            delivery.sent = end;
            if !more {
                delivery.sent = 0;
                delivery.message.clear();
                delivery.message.shrink_to(2 << 20);
            }
        }
    }
}

/// What is left of an allowance that the client made when it had `seen` fewer than were `sent`.
pub(super) fn remaining(allowed: Encoded, seen: Encoded, sent: u32) -> u32 {
    allowed
        .scalar()
        .unwrap_or(0_u32)
        .saturating_sub(sent.wrapping_sub(seen.scalar().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use bytes::BytesMut;

    use super::*;
    use crate::sandbox::codec::split;

    /// The `more` flag and payload of each transfer.
    fn transfers(out: &[u8]) -> Vec<(bool, Vec<u8>)> {
        let mut input = BytesMut::from(out);
        let mut found = Vec::new();
        while let Some(frame::Unit::Frame { body, .. }) = frame::take(&mut input).unwrap() {
            assert!(body.len() + 8 <= 512);
            let (transfer, payload) = split(&body).unwrap();
            found.push((transfer.field(5).scalar().unwrap(), payload.to_vec()));
        }
        found
    }

    #[test]
    fn a_message_is_cut_to_the_frame_size_and_waits_for_the_window() {
        let begin = Items::default()
            .with(())
            .with(0_u32)
            .with(2_u32)
            .into_list(frame::BEGIN, 8);
        let mut session = Session::begin(0, split(&begin).unwrap().0, 512, 0, &mut Vec::new());
        let message: Vec<u8> = (0..=255).cycle().take(1600).collect();
        let mut delivery = Delivery {
            message: message.clone(),
            ..Delivery::default()
        };
        let mut out = Vec::new();
        session.send(&mut out, 0, &mut delivery, usize::MAX);
        assert_eq!(transfers(&out).len(), 2);

        for (seen, frames) in [(1_u32, 3), (3, 4)] {
            let flow = Items::default()
                .with(seen)
                .with(2_u32)
                .into_list(frame::FLOW, 11);
            session.on_flow(split(&flow).unwrap().0);
            session.send(&mut out, 0, &mut delivery, usize::MAX);
            assert_eq!(transfers(&out).len(), frames);
        }
        let (more, payloads): (Vec<_>, Vec<_>) = transfers(&out).into_iter().unzip();
        assert_eq!(more, [true, true, true, false]);
        assert_eq!(payloads.concat(), message);
    }
}
