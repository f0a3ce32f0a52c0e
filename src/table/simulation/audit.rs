//! Holds the table against what was archived.

use std::collections::BTreeSet;

use super::history::ids;
use super::scenario::context;
use super::store::Store;
use super::world::{Shared, World};
use crate::table::log::Log;
use crate::table::{Context, PartitionId};

/// A writer says that it has all that was `there` when its round began.
pub fn claim(world: &mut World, cx: &Context, there: &BTreeSet<String>) {
    let is_its_own = |record: &&String| {
        let mut parts = record.split('/').map(String::from);
        let (hub, id) = (parts.next().unwrap(), parts.next().unwrap());
        cx.is_ours(&PartitionId { hub, id })
    };
    if let Some(id) = there
        .difference(&world.history.added)
        .find(is_its_own)
        .cloned()
    {
        world.violate(format!(
            "a writer says that it has caught up, but the table lacks {id}"
        ));
    }
}

pub fn table(shared: &Shared) {
    let cx = context(Store::reliable(shared), 0, 1);
    let mut log = Log::new(cx.clone());
    let by_kernel = log
        .refresh()
        .map(|it| BTreeSet::from_iter(it.files.keys().cloned()));
    let contents = cx.progress.lock().contents.clone();
    let mut world = shared.lock();
    let live = world.history.live();
    let live = BTreeSet::from_iter(
        live.iter()
            .map(|it| it["path"].as_str().unwrap().to_owned()),
    );
    if by_kernel.as_ref() != Ok(&live) {
        world.violate(format!(
            "the table's files are {by_kernel:?} by its checkpoint, and {live:?} by its commits"
        ));
    }
    let mut found = BTreeSet::new();
    for path in &live {
        let Some(ids) = ids(&world.objects, path) else {
            world.violate(format!("the table's file {path} is gone"));
            continue;
        };
        for id in ids.into_iter().filter(|id| !found.insert(id.clone())) {
            world.violate(format!("the table has {id} twice"));
        }
    }
    if let Some(id) = found
        .symmetric_difference(&world.archive.expected)
        .next()
        .cloned()
    {
        let verb = if found.contains(&id) {
            "still has"
        } else {
            "lacks"
        };
        world.violate(format!("the table {verb} {id}"));
    }
    let (reported, missing) = (
        contents.map_or(0, |it| it.missing_events),
        world.archive.missing_events,
    );
    if reported != missing {
        world.violate(format!(
            "the table reports {reported} missing events, of {missing}"
        ));
    }
}
