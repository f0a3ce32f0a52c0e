//! What one resource's loops share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLockReadGuard};

use tokio::sync::Notify;

use crate::operator::context::Context;
use crate::operator::kind::Kind;
use crate::operator::observe::{Cache, Key, ObservedResource, SharedCache};

/// It counts in [`Context::resource_count`] until it is dropped.
pub(crate) struct ResourceContext<K: Kind> {
    pub context: Arc<Context>,
    pub key: Key,
    pub uid: String,
    /// Notified when the resource or a child changes.
    pub(super) changed: Notify,
    /// No pass has begun since the last round of polling.
    pub(super) has_unread_reports: AtomicBool,
    cache: SharedCache<K>,
}

impl<K: Kind> ResourceContext<K> {
    pub(super) fn new(
        context: &Arc<Context>,
        cache: &SharedCache<K>,
        observed: &ObservedResource<K>,
    ) -> Self {
        context.resource_count.fetch_add(1, Ordering::Relaxed);
        Self {
            context: context.clone(),
            key: observed.key.clone(),
            uid: observed.uid.clone(),
            changed: Notify::new(),
            has_unread_reports: AtomicBool::new(false),
            cache: cache.clone(),
        }
    }

    pub(super) fn cache(&self) -> RwLockReadGuard<'_, Cache<K>> {
        self.cache.read()
    }
}

impl<K: Kind> Drop for ResourceContext<K> {
    fn drop(&mut self) {
        self.context.resource_count.fetch_sub(1, Ordering::Relaxed);
    }
}
