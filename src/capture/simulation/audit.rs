//! Holds the archive against what was really sent.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::avro;
use super::hub::{Sent, body};
use super::landing::name_time;
use super::world::World;
use crate::archive::{Loss, NameFormat};
use crate::capture::window::Window;
use crate::capture::{Notice, Start};

/// Which hub, and which sequence number.
type Id = (usize, usize);

struct File {
    name: String,
    name_time: Timestamp,
    /// An empty file that landed when its writer no longer owned the partition.
    is_stray: bool,
    window: Window,
    events: Vec<Id>,
}

macro_rules! require {
    ($condition:expr, $($violation:tt)*) => {
        if !$condition {
            return Err(format!($($violation)*));
        }
    };
}
pub(super) use require;

pub(super) fn archive(world: &mut World) {
    let audited = files(world).and_then(|files| {
        let truth = Truth::of(world);
        require!(world.bugs.is_empty(), "{:?}", world.bugs);
        check_order(&files)?;
        check_every_event(&truth, &files)?;
        check_losses(&truth)?;
        check_windows(&truth, &files)?;
        check_notices(&truth, &files)?;
        check_name_formats(world, &files)?;
        Ok(files.iter().any(|file| {
            !file.window.has_name_after(file.name_time) && file.name_time > file.window.start
        }))
    });
    if world
        .storage
        .checkpoint()
        .is_some_and(|it| it.name_formats.len() > 1)
    {
        world.note("several name formats", ());
    }
    match audited {
        Ok(true) => world.note("window out of names", ()),
        Ok(false) => {}
        Err(violation) => world.violate(violation),
    }
}

/// Checked while the run goes on, each time that a process reports a new value.
pub(super) fn complete_through(world: &mut World, time: Option<Timestamp>) {
    let (Some(time), false) = (time, world.profile.may_close_early()) else {
        return;
    };
    let truth = Truth::of(world);
    // The metadata will do here: the final audit compares it with the content.
    let ranges = world.storage.blobs.values().filter_map(|(_, metadata)| {
        let number = |key: &str| metadata.get(key)?.parse::<usize>().ok();
        Some((
            metadata.get("hubcreated")?,
            number("firstsequence")?..=number("lastsequence")?,
        ))
    });
    let ranges: Vec<_> = ranges.collect();
    let created: Vec<String> = world
        .hub
        .lives
        .iter()
        .map(|life| life.created.to_string())
        .collect();
    let is_archived = |(life, sequence): Id| {
        ranges
            .iter()
            .any(|(hub, range)| range.contains(&sequence) && **hub == created[life])
    };
    let missing = truth.owed().find(|&(id, sent)| {
        !sent.is_late
            && sent.time < time
            && !is_archived(id)
            && !truth.is_reported(id)
            && !truth.went_unseen(id)
    });
    if let Some(missing) = missing {
        world.violate(format!("complete through {time}, but without {missing:?}"));
    }
}

struct Truth<'a> {
    world: &'a World,
    losses: Vec<Loss>,
}

impl<'a> Truth<'a> {
    fn of(world: &'a World) -> Self {
        Self {
            world,
            losses: world
                .storage
                .checkpoint()
                .into_iter()
                .flat_map(|checkpoint| checkpoint.losses)
                .chain(world.storage.forgotten_losses.clone())
                .collect(),
        }
    }

    fn sent(&self, (life, sequence): Id) -> Sent {
        self.world.hub.lives[life].events[sequence]
    }

    /// The earliest stamp on any event sent after this one.
    fn earliest_after(&self, (life, sequence): Id) -> Timestamp {
        let later = self.world.hub.lives[life..]
            .iter()
            .flat_map(|hub| &hub.events)
            .skip(sequence + 1);
        later.map(|sent| sent.time).min().unwrap_or(Timestamp::MAX)
    }

    /// The events from the start on.
    fn owed(&self) -> impl Iterator<Item = (Id, Sent)> {
        let (first_life, first) = self.world.storage.origin.unwrap_or((usize::MAX, 0));
        let lives = self.world.hub.lives.iter().enumerate().skip(first_life);
        let all = lives.flat_map(|(life, hub)| {
            hub.events
                .iter()
                .enumerate()
                .map(move |(sequence, sent)| ((life, sequence), *sent))
        });
        all.filter(move |&(id, sent)| {
            id.0 > first_life
                || match self.world.profile.start {
                    Start::FirstEvent | Start::Archive => true,
                    Start::Earliest => id.1 >= first,
                    // Where stamps go backwards across the start, there is no one place to begin.
                    Start::Time(start) => {
                        id.1 >= first && sent.time >= start && self.earliest_after(id) >= start
                    }
                }
        })
    }

    fn is_reported(&self, (life, sequence): Id) -> bool {
        let (created, sequence) = (self.world.hub.lives[life].created, sequence as i64);
        let is_of_its_hub = |loss: &&Loss| loss.hub_created_time == created;
        if self.losses.iter().any(|loss| is_of_its_hub(&loss)) {
            let mut losses = self.losses.iter().filter(is_of_its_hub);
            return losses.any(|loss| {
                (loss.first_sequence..=loss.last_sequence.unwrap_or(i64::MAX)).contains(&sequence)
            });
        }
        // A hub that came and went unseen falls under the open end of the one before it.
        life + 1 < self.world.hub.lives.len()
            && self
                .losses
                .iter()
                .any(|loss| loss.last_sequence.is_none() && loss.hub_created_time < created)
    }

    /// It left the hub while there was no checkpoint to record that, or the new one began after it.
    fn went_unseen(&self, id: Id) -> bool {
        let storage = &self.world.storage;
        (storage.last_origin != storage.origin && Some(id) < storage.last_origin)
            || self.is_before_new_start(id)
    }

    /// A new checkpoint applies the start time again, to whichever hub there is then.
    fn is_before_new_start(&self, id: Id) -> bool {
        let storage = &self.world.storage;
        let time = || self.sent(id).time.min(self.earliest_after(id));
        storage.last_origin != storage.origin
            && storage.last_origin.is_some_and(|(life, _)| life == id.0)
            && matches!(self.world.profile.start, Start::Time(start) if time() < start)
    }

    fn is_unreadable(&self, id: Id) -> bool {
        let lives = &self.world.hub.lives;
        id.0 + 1 < lives.len() || id.1 < lives[id.0].first
    }
}

/// Ours, by the time in their names.
fn files(world: &World) -> Result<Vec<File>, String> {
    let mut files = Vec::new();
    for (name, (content, metadata)) in world
        .storage
        .blobs
        .iter()
        .filter(|(_, (_, metadata))| !metadata.is_empty())
    {
        let mut events = Vec::new();
        for (sequence, read) in avro::read(content).ok_or_else(|| format!("{name} is damaged"))? {
            let life = usize::from(read[0]);
            require!(
                read == body(life, sequence, world.hub.lives[life].events[sequence].size),
                "{name} has a wrong body"
            );
            events.push((life, sequence));
        }
        let says = |key: &str| metadata.get(key).map(|text| text.parse::<usize>().unwrap());
        let holds = (
            Some(events.len()),
            events.first().map(|id| id.1),
            events.last().map(|id| id.1),
        );
        require!(
            (
                says("eventcount"),
                says("firstsequence"),
                says("lastsequence")
            ) == holds,
            "{name} has wrong metadata"
        );
        files.push(File {
            name: name.clone(),
            name_time: name_time(name),
            is_stray: world.storage.strays.contains(name),
            window: Window {
                start: metadata["windowstart"].parse().unwrap(),
                end: metadata["windowend"].parse().unwrap(),
            },
            events,
        });
    }
    files.sort_by_key(|file| file.name_time);
    Ok(files)
}

fn check_order(files: &[File]) -> Result<(), String> {
    let of_owners = Vec::from_iter(files.iter().filter(|file| !file.is_stray));
    for pair in of_owners.windows(2) {
        require!(
            pair[0].name_time < pair[1].name_time,
            "{} and {} share a time",
            pair[0].name,
            pair[1].name
        );
    }
    let mut previous = None;
    for (file, id) in files
        .iter()
        .flat_map(|file| file.events.iter().map(move |id| (file, id)))
    {
        require!(
            previous < Some(id),
            "{id:?} in {} is doubled or out of order",
            file.name
        );
        previous = Some(id);
    }
    Ok(())
}

fn check_every_event(truth: &Truth, files: &[File]) -> Result<(), String> {
    let archived: BTreeSet<Id> = files
        .iter()
        .flat_map(|file| file.events.iter().copied())
        .collect();
    for (id, _) in truth.owed().filter(|(id, _)| !archived.contains(id)) {
        require!(
            truth.is_reported(id) || truth.went_unseen(id),
            "{id:?} is neither archived nor reported lost"
        );
        require!(
            truth.is_unreadable(id) || truth.is_before_new_start(id),
            "{id:?} is reported lost, but the hub has it"
        );
    }
    if let (Start::Time(start), Some(&first)) = (truth.world.profile.start, archived.first()) {
        let is_in_first_hub = truth
            .world
            .storage
            .origin
            .is_some_and(|(life, _)| life == first.0);
        let has_reached_start =
            (0..=first.1).any(|sequence| truth.sent((first.0, sequence)).time >= start);
        require!(
            !is_in_first_hub || has_reached_start,
            "{first:?} is from before the start"
        );
    }
    Ok(())
}

fn check_losses(truth: &Truth) -> Result<(), String> {
    for loss in &truth.losses {
        let lives = &truth.world.hub.lives;
        let life = lives
            .iter()
            .position(|life| life.created == loss.hub_created_time)
            .unwrap();
        let is_real = match loss.last_sequence {
            Some(last) => (loss.first_sequence..=last)
                .any(|sequence| truth.is_unreadable((life, sequence as usize))),
            None => life + 1 < lives.len(),
        };
        require!(is_real, "{loss:?} is a false alarm");
    }
    Ok(())
}

fn check_windows(truth: &Truth, files: &[File]) -> Result<(), String> {
    let profile = &truth.world.profile;
    let is_steady = !profile.changes_spec
        && !profile.may_close_early()
        && truth.losses.is_empty()
        && truth.world.storage.forgotten_files.is_empty();
    for (
        index,
        File {
            name,
            name_time,
            is_stray,
            window,
            events,
        },
    ) in files.iter().enumerate()
    {
        let holds = |time: Timestamp| (window.start..window.end).contains(&time);
        let previous = index.checked_sub(1).map(|index| &files[index]);
        require!(holds(*name_time), "{name} is outside its window");
        require!(
            events.iter().all(|id| truth.sent(*id).time < window.end),
            "{name} has an event of a later window"
        );
        if events.is_empty() {
            require!(
                *is_stray || !previous.is_some_and(|file| !file.is_stray && holds(file.name_time)),
                "{name} is empty, but its window has a file"
            );
            // A late stamp after a gap hides how far in time the gap went.
            let is_hidden = |id: Id, sent: Sent| {
                (truth.is_reported(id) || truth.went_unseen(id))
                    && truth.earliest_after(id) < sent.time
            };
            // With no file and no checkpoint left, nothing tells of an earlier hub.
            let first_hub = truth.world.storage.last_origin.map(|(life, _)| life);
            let is_forgotten = |id: Id| previous.is_none() && Some(id.0) < first_hub;
            if let Start::Time(start) = profile.start {
                require!(
                    window.start >= start || truth.world.hub.lives.len() > 1,
                    "{name} is empty, but its window began before the start"
                );
            }
            let covered = truth.owed().find(|&(id, sent)| {
                holds(sent.time) && !sent.is_late && !is_hidden(id, sent) && !is_forgotten(id)
            });
            require!(
                covered.is_none() || profile.may_close_early(),
                "{name} is empty, but its window had {covered:?}"
            );
        }
        if is_steady && let Some(previous) = previous {
            require!(
                profile.skips_empty || window.start <= previous.window.end,
                "the window before {name} has no file"
            );
            let has_strays = events
                .iter()
                .map(|id| truth.sent(*id))
                .any(|sent| !sent.is_late && !holds(sent.time));
            let had_no_name = files[..index]
                .iter()
                .any(|file| !file.window.has_name_after(file.name_time));
            require!(
                !has_strays || had_no_name || truth.world.hub.has_withheld_last_time,
                "{name} has a punctual event of an earlier window"
            );
        }
    }
    Ok(())
}

fn check_notices(truth: &Truth, files: &[File]) -> Result<(), String> {
    let World {
        storage,
        announced,
        profile,
        ..
    } = truth.world;
    for Notice {
        id, name, bytes, ..
    } in announced
    {
        let is_true = storage.blobs.get(name).is_some_and(|(content, metadata)| {
            metadata.get("intent") == Some(id) && content.len() as u64 == *bytes
        });
        require!(is_true, "the notice of {name} is wrong");
    }
    for File { name, events, .. } in files.iter().filter(|_| profile.announces) {
        // A commit can land after its events have been given up for lost, and nobody sees it.
        let is_unseen = !events.is_empty() && events.iter().all(|id| truth.is_reported(*id));
        require!(
            is_unseen
                || storage.forgotten_files.contains(name)
                || announced.iter().any(|notice| notice.name == *name),
            "{name} was never announced"
        );
    }
    Ok(())
}

/// A reader that has only the checkpoint must find every file.
fn check_name_formats(world: &World, files: &[File]) -> Result<(), String> {
    let formats = world
        .storage
        .checkpoint()
        .into_iter()
        .flat_map(|it| it.name_formats);
    let formats: Vec<_> = formats
        .map(|text| NameFormat::new(&text, "n", "h").unwrap())
        .collect();
    for File { name, .. } in files {
        require!(
            formats.iter().any(|format| format.parse(name).is_some()),
            "the checkpoint has no name format for {name}"
        );
    }
    Ok(())
}
