//! `replay`: sends an archive's events to a hub.

mod mark;
mod place;
mod target;

use std::num::NonZeroU32;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{bail, ensure};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use self::mark::mark;
use self::place::Place;
use super::reading::{NO_FILES, Selection, Spinner};
use super::runtime::on_one_thread;
use super::{identity, reading, signals};
use crate::archive::{Event, ReadError, Scan};
use crate::azure::{Sender, Sent};
use crate::storage::with_retries;

/// What is read ahead of sending. The hub's own limit cuts batches shorter where it must.
const MOST_EVENTS: usize = 1000;
const MOST_BYTES: usize = 1 << 20;
/// How long after a signal a batch that is under way may still be answered.
const LAST_REPLY: Duration = Duration::from_secs(3);
/// How often a throttle that goes on is mentioned again.
const REMINDER: Duration = Duration::from_secs(60);
const INTERRUPTED: &str = "replay was interrupted";

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    selection: Selection,
    /// Add each event's original time, partition and sequence number to its properties
    #[arg(long)]
    mark: bool,
    /// Send at most this many events a second
    #[arg(long, value_name = "EVENTS")]
    rate: Option<NonZeroU32>,
    /// Read and count the events, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on from the place that an interrupted replay printed
    #[arg(long, value_name = "PLACE")]
    resume: Option<Place>,
    #[command(flatten)]
    target: target::Args,
    #[command(flatten)]
    identity: identity::Args,
}

struct Replay {
    /// Absent in a dry run.
    sender: Option<Mutex<Sender>>,
    selection: Selection,
    marks: bool,
    rate: Option<NonZeroU32>,
    next_turn: Instant,
    next_reminder: Instant,
    stop: CancellationToken,
    progress: Spinner,
    sent: usize,
    /// Events of the span that the selection did not take.
    passed_over: u64,
    place: Option<Place>,
    /// The file after one that can't be read.
    way_round: Option<Place>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sender = (!args.dry_run).then(|| args.target.sender(&args.identity));
    let sender = sender.transpose()?.map(Mutex::new);
    on_one_thread(async {
        let archive = args.reading.open(&args.identity).await?;
        if let Some(stray) = &archive.stray {
            bail!(
                "{stray} is not named as the folder's other files are, and may be a copy of one. If an earlier \
                 archiveNameFormat named it, use -f; if not, move it out of the folder"
            );
        }
        archive.warn_of_unknown_history();
        let mut replay = Replay {
            sender,
            selection: args.selection,
            marks: args.mark,
            rate: args.rate,
            next_turn: Instant::now(),
            next_reminder: Instant::now(),
            stop: signals::shutdown_token()?,
            progress: Spinner::new(true),
            sent: 0,
            passed_over: 0,
            place: None,
            way_round: None,
        };
        let outcome = replay.archive(archive.scan(), args.resume).await;
        drop(replay.progress);
        if outcome.is_ok() && replay.sent == 0 {
            replay.selection.warn_of_no_match(replay.passed_over);
        }
        let verb = if args.dry_run {
            "that would be sent"
        } else {
            "sent"
        };
        eprintln!("Events {verb}: {}", replay.sent);
        if let (Err(_), Some(place), false) = (&outcome, replay.place, args.dry_run) {
            eprintln!(
                "To go on, repeat the command with --resume={place}\n\
                 Replay is at least once: a batch that was under way may arrive twice."
            );
        }
        if let Some(place) = replay.way_round {
            eprintln!("To leave out the rest of that file, use --resume={place}");
        }
        outcome
    })
}

impl Replay {
    async fn archive(&mut self, mut scan: Scan, mut resume: Option<Place>) -> anyhow::Result<()> {
        while let Some(file) = scan.next_file().await? {
            let name = &file.entry().name;
            let start = match resume.take_if(|place| place.file == *name) {
                Some(place) => place.sequence,
                None if resume.is_some() => continue,
                None => None,
            };
            self.progress.file(&file);
            self.place = Some(Place {
                file: name.clone(),
                sequence: start,
            });
            let before = self.sent;
            let sent = self.file(&mut scan, file.partition(), start).await;
            let failure = sent.as_ref().err().and_then(|error| error.downcast_ref());
            // A checksum can be compared only once the last byte has been read.
            if let (Some(ReadError::Damaged { .. }), Some(_)) = (failure, &self.sender)
                && self.sent > before
            {
                self.progress.say(&format!(
                    "Events sent from the damaged file before the damage showed, any of which may be changed: {}",
                    self.sent - before
                ));
            }
            if let Some(ReadError::Damaged { .. } | ReadError::Foreign { .. }) = failure
                && let Ok(Some(next)) = scan.next_file().await
            {
                self.way_round = Some(Place {
                    file: next.entry().name.clone(),
                    sequence: None,
                });
            }
            sent?;
        }
        if let Some(place) = resume {
            bail!(
                "no file that was found is {place}. Repeat the first command unchanged, with --resume added"
            );
        }
        ensure!(self.progress.files > 0, NO_FILES);
        Ok(())
    }

    async fn file(
        &mut self,
        scan: &mut Scan,
        origin: Option<&str>,
        mut start: Option<i64>,
    ) -> anyhow::Result<()> {
        let partition = origin.map_or(Ok(0), str::parse)?;
        // A tenth of a second's worth keeps the rate even.
        let most = self
            .rate
            .map_or(MOST_EVENTS, |rate| rate.get() as usize / 10);
        let (mut events, mut bytes) = (Vec::new(), 0);
        while let Some(mut event) = scan.next_in_span().await? {
            start.take_if(|first| *first <= event.sequence);
            if start.is_some() {
                continue;
            } else if !self.selection.takes(&event) {
                self.passed_over += 1;
                continue;
            } else if self.marks {
                mark(&mut event, origin);
            }
            bytes += event.size();
            events.push(event);
            if events.len() >= most.min(MOST_EVENTS) || bytes >= MOST_BYTES {
                self.send(&std::mem::take(&mut events), partition).await?;
                bytes = 0;
            }
        }
        self.send(&events, partition).await
    }

    fn hold_off(&mut self, wait: Duration) {
        let now = Instant::now();
        self.next_turn = now + wait;
        if now >= self.next_reminder {
            self.next_reminder = now + REMINDER;
            self.progress.say(&format!(
                "The hub is throttling, with {} events sent. Waiting {} s at a time until it takes more. To leave \
                 room for other senders, set --rate; to go faster, add throughput units",
                self.sent,
                wait.as_secs()
            ));
        }
    }

    /// A signal is heeded between batches, so that the place to resume from is exact.
    async fn send(&mut self, mut events: &[Event], partition: usize) -> anyhow::Result<()> {
        loop {
            if Instant::now() < self.next_turn {
                self.stop
                    .run_until_cancelled(sleep_until(self.next_turn))
                    .await;
            }
            if self.stop.is_cancelled() {
                bail!(INTERRUPTED);
            } else if events.is_empty() {
                return Ok(());
            }
            let began = Instant::now();
            let sent = match &self.sender {
                Some(sender) => {
                    let attempt = || async { sender.lock().await.send(events, partition).await };
                    let given_up = async {
                        self.stop.cancelled().await;
                        sleep(LAST_REPLY).await;
                    };
                    tokio::select! {
                        sent = with_retries(attempt) => sent?,
                        () = given_up => bail!(INTERRUPTED),
                    }
                }
                None => Sent::Events(events.len()),
            };
            let count = match sent {
                Sent::Events(count) => count,
                Sent::Throttled(wait) => {
                    self.hold_off(wait);
                    continue;
                }
            };
            if let Some(rate) = self.rate.filter(|_| self.sender.is_some()) {
                self.next_turn = began + Duration::from_secs(count as u64) / rate.get();
            }
            let (sent, rest) = events.split_at(count);
            if let Some((place, last)) = self.place.as_mut().zip(sent.last()) {
                place.sequence = Some(last.sequence.saturating_add(1));
            }
            self.sent += count;
            self.progress.events(count);
            events = rest;
        }
    }
}
