//! From bytes to messages, however they are cut and whatever they are.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::MIB;
use super::peer::*;
use crate::amqp::ending::{Ending, LARGEST_MESSAGE};

/// Which of two links a frame is for, whether more of its message follows, and its payload.
fn frames() -> impl Strategy<Value = Vec<(u16, bool, Vec<u8>)>> {
    vec((0..2_u16, any::<bool>(), vec(any::<u8>(), 0..40)), 0..30)
}

fn two_links() -> Peer {
    let mut peer = Peer::open(MIB, 0);
    assert_eq!([peer.attach([]), peer.attach([])], [0, 1]);
    peer
}

fn stream(frames: &[(u16, bool, Vec<u8>)]) -> Vec<u8> {
    let heartbeat = [0, 0, 0, 8, 2, 0, 0, 0];
    let frames = frames
        .iter()
        .zip(0..)
        .map(|((link, more, payload), id)| transfer(*link, id, *more, payload));
    Vec::from_iter(frames).join(&heartbeat[..])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_split_of_the_stream_gives_the_same_messages(frames in frames(), cuts in vec(1..90_usize, 1..20)) {
        let (mut peer, stream, mut input) = (two_links(), stream(&frames), Vec::new());
        let (mut rest, mut cuts) = (&stream[..], cuts.iter().cycle());
        while !rest.is_empty() {
            input.extend(rest.split_off(..rest.len().min(*cuts.next().unwrap())).unwrap());
            let used = peer.send(&input);
            input.drain(..used);
        }
        for channel in 0..2 {
            let mut expected = vec![Vec::<u8>::new()];
            for (_, more, payload) in frames.iter().filter(|frame| frame.0 == channel) {
                expected.last_mut().unwrap().extend(payload);
                expected.extend((!more).then(Vec::new));
            }
            expected.pop();
            prop_assert_eq!(peer.take(channel), Ok(expected));
        }
    }

    #[test]
    fn a_damaged_stream_leaves_nothing_held(frames in frames(), damage in vec(any::<(usize, u8)>(), 1..6)) {
        let (mut peer, mut stream) = (two_links(), stream(&frames));
        stream.push(0);
        for (at, byte) in damage {
            let at = at % stream.len();
            stream[at] = byte;
        }
        peer.send(&stream);
        for channel in 0..2 {
            peer.connection.channels.release(channel, peer.now, &mut peer.budget);
        }
        prop_assert_eq!(peer.held_bytes(), 0);
    }
}

#[test]
fn an_aborted_message_is_dropped_and_the_next_is_whole() {
    let mut peer = two_links();
    let abort = fields([(0, HANDLE.into()), (9, true.into())]);
    peer.send(&transfer(0, 0, true, b"half"));
    peer.send(&framed(theirs(0), 0x14, abort, &[]));
    peer.send(&transfer(0, 1, false, b"whole"));
    assert_eq!(peer.take(0), Ok(vec![b"whole".to_vec()]));
}

#[test]
fn a_frame_past_the_limit_ends_its_link_and_is_passed_over_unkept() {
    let (mut peer, size) = (two_links(), 30 * MIB);
    let header = [
        &(size as u32).to_be_bytes()[..],
        &[2, 0],
        &theirs(0).to_be_bytes(),
    ]
    .concat();
    assert_eq!(peer.send(&header), 8);
    assert_eq!(peer.take(0), Err(Ending::TooLarge));
    let zeros = vec![0; MIB];
    for piece in std::iter::repeat_n(&zeros[..], 29).chain([&zeros[8..]]) {
        assert_eq!((peer.send(piece), peer.held_bytes()), (piece.len(), 0));
    }
    peer.send(&transfer(1, 0, false, b"next"));
    assert_eq!(peer.take(1), Ok(vec![b"next".to_vec()]));
}

#[test]
fn a_message_at_the_limit_arrives_and_one_past_it_ends_its_link() {
    for (size, expected) in [(0, Ok(LARGEST_MESSAGE)), (1, Err(Ending::TooLarge))] {
        let mut peer = Peer::open(64 * MIB, 0);
        let channel = peer.attach([LARGEST_MESSAGE + size]);
        while peer.round_trip() > 0 {}
        assert_eq!(peer.take(channel).map(|all| all[0].len()), expected);
        assert_eq!(peer.held_bytes(), 0);
    }
}
