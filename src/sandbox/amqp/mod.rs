//! The server's side of AMQP 1.0, as far as Event Hubs' clients use it. This file moves the bytes.

mod attach;
mod connection;
mod frame;
mod handshake;
mod incoming;
mod link;
mod links;
mod outbox;
mod outgoing;
mod requests;
mod session;
mod settings;
mod timers;

use std::io;
use std::time::{Duration, Instant};

use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::namespace::Shared;
use connection::Connection;
use outbox::Outbox;
use timers::Lapse;

/// The replies that may pile up for a client that asks and never reads.
const MAX_UNSENT_BYTES: usize = 64 << 20;
/// How long a closed connection's client has to read the last frames.
const LINGER: Duration = Duration::from_secs(10);

pub(super) async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    shared: &Shared,
) -> io::Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);
    let mut changed = shared.changed.subscribe();
    let mut connection = Connection::new(shared, Instant::now());
    let (mut input, mut outbox) = (BytesMut::new(), Outbox::default());
    while !connection.is_closed() {
        changed.mark_unchanged();
        let mut wake = Instant::now();
        if outbox.is_empty() {
            wake = connection.deliver(wake);
            outbox.refill(&mut connection.out);
        } else if connection.out.len() > MAX_UNSENT_BYTES {
            return Err(frame::violation("it does not read its replies"));
        }
        let is_writing = !outbox.is_empty();
        input.reserve(16 << 10);
        tokio::select! {
            // Reading comes first, so that a heartbeat that has arrived always counts.
            biased;
            read = reader.read_buf(&mut input) => match read? {
                0 => return Ok(()),
                _ => connection.receive(&mut input, Instant::now())?,
            },
            lapse = lapsed(connection.timers.next_lapse()) => connection.expire(lapse),
            written = outbox.write(&mut writer), if is_writing => {
                written?;
                connection.timers.last_written = Instant::now();
                // A socket that never fills would otherwise keep other connections waiting.
                tokio::task::yield_now().await;
            }
            () = wait_until(wake), if !is_writing => {}
            _ = changed.changed(), if !is_writing => {}
        }
    }
    let last_frames = async {
        outbox.write(&mut writer).await?;
        outbox.refill(&mut connection.out);
        outbox.write(&mut writer).await?;
        writer.shutdown().await
    };
    // Unread input would reset the socket, and the client might never see why it was closed.
    let discard = async { tokio::io::copy(&mut reader, &mut tokio::io::sink()).await };
    let goodbye = async { tokio::join!(last_frames, discard).0 };
    tokio::time::timeout(LINGER, goodbye).await?
}

async fn lapsed(next: Option<(Instant, Lapse)>) -> Lapse {
    let Some((at, lapse)) = next else {
        return std::future::pending().await;
    };
    tokio::time::sleep_until(at.into()).await;
    lapse
}

async fn wait_until(wake: Instant) {
    if wake <= Instant::now() {
        // A timer would round this up to a millisecond.
        tokio::task::yield_now().await;
    } else {
        tokio::time::sleep_until(wake.into()).await;
    }
}
