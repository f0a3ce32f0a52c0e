//! The cluster as the operator sees it. Objects are cut down to what decisions need as they
//! arrive, which keeps a thousand resources small.

mod cache;
mod child;
mod key;
mod pod;
mod report_client;
mod reports;
mod resource;

pub(super) use cache::{Affected, Cache, Change, SharedCache, Snapshot};
pub(super) use child::{Child, ChildVersion};
pub(super) use key::Key;
pub(super) use pod::{PodFault, WorkerPod};
pub(super) use report_client::ReportClient;
pub(super) use reports::{PollResult, Reports, keep_unread};
pub(super) use resource::{ObservedResource, RawResource};
