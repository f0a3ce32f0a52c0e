//! Takes one archive file's new events into a draft.

use std::rc::Rc;
use std::sync::Arc;

use super::draft::Draft;
use crate::archive::{ArchivedFile, FileReader, ReadError, Stated};
use crate::fault::{Fault, Reason};
use crate::storage::{ArchiveReader, Entry};
use crate::table::context::Context;
use crate::table::place::Step;
use crate::table::rows::{PartitionId, Splitter};
use crate::table::source::Cursor;

pub(crate) struct NextFile<'a> {
    pub partition: &'a PartitionId,
    pub cursor: &'a mut Cursor,
    /// The first in the cursor's queue.
    pub file: &'a ArchivedFile,
}

pub(crate) enum Loaded {
    Whole,
    /// Another file may belong before it. Nothing of it was taken.
    Deferred,
    /// The draft may have some of its rows, and so must not be committed.
    Damaged(Fault),
    Stopped,
}

fn open(archive: Arc<dyn ArchiveReader>, entry: &Entry) -> FileReader {
    // One checksum is enough, and the other is much the slower.
    let md5 = entry
        .md5
        .filter(|_| Stated(&entry.metadata).crc64().is_none());
    FileReader::new(
        archive,
        Entry {
            md5,
            ..entry.clone()
        },
    )
}

/// The inner fault is the file's own, and stalls only its partition.
fn blame(error: ReadError) -> Result<Fault, Fault> {
    match error {
        ReadError::Storage(fault) if fault.reason == Reason::FileUnreadable => Ok(fault),
        ReadError::Storage(fault) => Err(fault),
        error => {
            let message = format!(
                "{error}. Its partition waits until then; a file that is moved out leaves a gap"
            );
            Ok(Fault::new(Reason::FileDamaged, message))
        }
    }
}

/// Reads it through, and takes nothing.
pub(crate) async fn is_sound(
    archive: Arc<dyn ArchiveReader>,
    entry: &Entry,
) -> Result<bool, Fault> {
    let mut reader = open(archive, entry);
    loop {
        match reader.next().await {
            Ok(Some(_)) => {}
            Ok(None) => return Ok(true),
            Err(error) => return blame(error).map(|_| false),
        }
    }
}

pub(crate) async fn load_file(
    cx: &Context,
    archive: Arc<dyn ArchiveReader>,
    splitter: &Splitter,
    NextFile {
        partition,
        cursor,
        file,
    }: NextFile<'_>,
    draft: &mut Draft,
) -> Result<Loaded, Fault> {
    let (shared, mut place) = (Rc::new(partition.clone()), cursor.place);
    let mut reader = open(archive, &file.entry);
    let (mut has_taken, mut has_asked) = (false, false);
    let is_worth_reading = cursor.has_news(&file.entry);
    while is_worth_reading && let Some(event) = reader.next().await.transpose() {
        let event = match event {
            Ok(event) => event,
            Err(error) => return blame(error).map(Loaded::Damaged),
        };
        let (sequence, enqueued) = (event.sequence, event.enqueued);
        let step = place.judge(sequence, enqueued);
        if step == Step::Duplicate {
            continue;
        } else if step != Step::Next && !has_taken && !cursor.confirms_gap() {
            return Ok(Loaded::Deferred);
        } else if draft.events.is_multiple_of(64) && cx.stop.is_cancelled() {
            return Ok(Loaded::Stopped);
        }
        let is_wanted = cx.settings.start.is_none_or(|start| enqueued >= start);
        let gap = place.gap_before(step, sequence).filter(|_| is_wanted);
        // A gap before the file has had its second look. One within it defers nothing, so it has not.
        if gap.is_some() && has_taken && !cursor.is_compacted && !has_asked {
            cursor.learn_again(&cx.source, partition).await?;
            has_asked = true;
        }
        if let Some(gap) = gap.filter(|_| !cursor.is_compacted) {
            place.record_gap(gap);
            warn_of_gap(draft, partition, gap);
        }
        place.take(step, sequence, enqueued, file.time);
        has_taken = true;
        draft.events += 1;
        if is_wanted {
            (splitter.split(shared.clone(), event)).try_for_each(|record| draft.push(record))?;
        }
    }
    if has_taken {
        cursor.last_file = Some(file.entry.name.clone());
        draft.oldest_file.get_or_insert(file.time);
    } else {
        place.pass(file.time);
    }
    draft.note_move(partition, cursor.place, place);
    cursor.place = place;
    cursor.advance();
    Ok(Loaded::Whole)
}

fn warn_of_gap(
    draft: &mut Draft,
    PartitionId { hub, id }: &PartitionId,
    (first, last): (i64, i64),
) {
    // A compacted hub that is not declared so has one at every other event.
    if draft.warnings.len() < 64 {
        draft.warnings.push(format!(
            "ArchiveGap: the archive lacks events {first} to {last} of event hub {hub}, partition {id}, and the table \
             has gone on without them. A file that is restored now lies behind its place, and needs a rebuild. If \
             the hub is compacted, set spec.archive.compacted"
        ));
    }
}
