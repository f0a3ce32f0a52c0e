//! What one resource's loops share.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use tokio::sync::Notify;

use super::context::Context;
use super::observe::{Cache, Capture, Key};

pub(super) struct ResourceContext {
    pub context: Arc<Context>,
    pub key: Key,
    pub uid: String,
    /// Notified when the resource or a child changes.
    pub changed: Notify,
    cache: Arc<RwLock<Cache>>,
}

impl ResourceContext {
    pub(super) fn new(
        context: &Arc<Context>,
        cache: &Arc<RwLock<Cache>>,
        capture: &Capture,
    ) -> Self {
        Self {
            context: context.clone(),
            key: capture.key.clone(),
            uid: capture.uid.clone(),
            changed: Notify::new(),
            cache: cache.clone(),
        }
    }

    pub(super) fn cache(&self) -> RwLockReadGuard<'_, Cache> {
        self.cache.read().unwrap_or_else(PoisonError::into_inner)
    }
}
