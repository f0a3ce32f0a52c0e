//! What must hold at the moment when a file or a checkpoint lands, or a notice leaves.

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::world::World;
use crate::capture::Notice;
use crate::capture::checkpoint::Checkpoint;
use crate::storage::Metadata;

pub(super) fn name_time(name: &str) -> Timestamp {
    let time: DateTime = name[5..20].parse().unwrap();
    jiff::tz::TimeZone::UTC.to_timestamp(time).unwrap()
}

/// `claim` is the one under which it was sent.
pub(super) fn file(world: &mut World, name: &str, metadata: &Metadata, claim: Option<&str>) {
    let Some(checkpoint) = world.storage.checkpoint() else {
        return;
    };
    let is_intended = checkpoint.pending.as_ref().map(|it| &it.id) == metadata.get("intent");
    let is_owners = checkpoint.owner.as_ref().map(|it| &*it.claim) == claim;
    let is_empty = metadata["eventcount"] == "0";
    if !(is_intended || (is_empty && is_owners)) {
        if is_empty {
            world.note("stray empty file", name);
            world.storage.strays.insert(name.into());
        }
        return;
    }
    if !is_intended {
        world.note("empty file with no intent", name);
        if checkpoint.version == 1 {
            world.violate(format!("the first release would not know of {name}"));
        }
    }
    let time = Some(name_time(name));
    if time <= world.storage.newest_name {
        world.violate(format!("{name} appeared behind a later file"));
    }
    world.storage.newest_name = world.storage.newest_name.max(time);
}

/// The first release must be able to go on from whatever it can read, and to tell a live owner.
pub(super) fn checkpoint(world: &mut World, checkpoint: &Checkpoint) {
    let stored = world.storage.checkpoint().and_then(|it| it.pending);
    if stored
        .zip(checkpoint.pending.as_ref())
        .is_some_and(|(earlier, next)| earlier.id != next.id)
    {
        world.note("advanced and intended at once", ());
    }
    let intended = checkpoint.pending.as_ref().map(|it| &it.next);
    let known = intended.unwrap_or(&checkpoint.position).name_time;
    let is_whole = world.storage.forgotten_files.is_empty();
    if checkpoint.version != 1 {
        return;
    }
    world.note("released as version 1", ());
    if checkpoint.owner.is_some() {
        world.violate("the first release would take a live owner for dead".into());
    } else if is_whole && known < world.storage.newest_name {
        world.violate("a checkpoint of version 1 lags behind the files".into());
    }
}

/// Whoever is told of a file may delete it, so no successor may be left to look for it.
pub(super) fn notice(world: &mut World, notice: &Notice) {
    let pending = world.storage.checkpoint().and_then(|it| it.pending);
    if pending.is_some_and(|it| it.id == notice.id) {
        world.violate(format!("{} was announced while pending", notice.name));
    }
}
