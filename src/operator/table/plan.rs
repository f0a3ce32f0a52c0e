//! Decides whether a table has workers.

use jiff::{SignedDuration, Timestamp};

use super::archive::{Archive, Capture, Unresolved};
use crate::api::EventHubTable;
use crate::operator::observe::{ObservedResource, Snapshot};
use crate::operator::status::Health;
use crate::protocol::Problem;

/// A table and its capture are often applied together, and a GitOps tool gives up at `Stalled`.
const CAPTURE_MAY_FOLLOW: SignedDuration = SignedDuration::from_secs(60);

pub(super) struct Plan<'a> {
    /// Absent if the spec or its capture cannot be used.
    pub archive: Option<Archive<'a>>,
    pub action: Action,
}

pub(super) enum Action {
    Run,
    Suspend,
    /// An older resource has the table, so this one has no workers.
    Yield(Health),
    /// Nothing can be built, so any workers stay as they are.
    Hold(Health),
}

pub(super) fn plan<'a>(
    snapshot: &'a Snapshot<EventHubTable>,
    find_capture: impl Fn(&str) -> Option<Capture>,
    now: Timestamp,
) -> Plan<'a> {
    let table = &snapshot.resource;
    let spec = match &table.spec {
        Ok(spec) => spec,
        Err(error) => {
            let action = Action::Hold(Health::invalid_spec(error));
            return Plan {
                archive: None,
                action,
            };
        }
    };
    let archive = Archive::resolve(spec, &find_capture);
    let action = match &archive {
        _ if spec.suspend => Action::Suspend,
        Err(why) => Action::Hold(capture_not_found(why, now.duration_since(table.created))),
        Ok(archive) => {
            let mut others = snapshot.older_duplicates.iter();
            let older = others.find(|it| shares_the_account(it, archive, &find_capture));
            older.map_or(Action::Run, |it| Action::Yield(duplicate_of(&it.key.name)))
        }
    };
    Plan {
        archive: archive.ok(),
        action,
    }
}

fn shares_the_account(
    other: &ObservedResource<EventHubTable>,
    ours: &Archive,
    find_capture: impl Fn(&str) -> Option<Capture>,
) -> bool {
    other.spec.as_ref().is_ok_and(|spec| {
        // Without its capture, it may still name the table's account itself.
        let theirs = Archive::resolve(spec, find_capture).unwrap_or(Archive {
            spec,
            capture: None,
        });
        theirs.table_account().is_same(&ours.table_account())
    })
}

fn duplicate_of(older: &str) -> Health {
    let message = format!(
        "The older EventHubTable {older} writes the same table. Delete one of them, or recreate this one with another table.path."
    );
    Health::stalled("DuplicateTable", message)
}

fn capture_not_found(why: &Unresolved, age: SignedDuration) -> Health {
    let (cause, stalled) = match why {
        Unresolved::Missing(name) => (
            format!(
                "This namespace has no EventHubCapture {name}. Create it, correct spec.archive.captureRef, or describe the archive in spec.archive instead"
            ),
            age >= CAPTURE_MAY_FOLLOW,
        ),
        Unresolved::Invalid(name) => (
            format!(
                "The EventHubCapture {name} has an invalid spec. Correct what kubectl describe ehc {name} names"
            ),
            true,
        ),
    };
    Health::not_ready(&Problem {
        reason: "CaptureNotFound".into(),
        message: format!("{cause}; until then any workers keep to the archive that they know."),
        stalled,
    })
}
