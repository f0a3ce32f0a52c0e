//! What can go wrong, in the words that a user reads.

/// The names appear in conditions and metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    InvalidSpec,
    SecretMissing,
    SecretKeyMissing,
    ConnectionStringInvalid,
    IdentityNotConfigured,
    IdentityRefused,
    HubAccessDenied,
    HubNotFound,
    ConsumerGroupNotFound,
    StorageAccessDenied,
    ContainerNotFound,
    CheckpointDamaged,
    CheckpointTooNew,
    NameConflict,
    PositionRefused,
    EventUnreadable,
    ArchiveMismatch,
    AwaitingTakeover,
    ConsumerGroupInUse,
    HubQuotaExceeded,
    EntraUnreachable,
    HubUnreachable,
    StorageUnreachable,
    OwnedByAnother,
    NotificationFailed,
}

impl Reason {
    /// Whether waiting won't help. Capture keeps trying all the same, and so heals once it is mended.
    pub fn needs_person(self) -> bool {
        !matches!(
            self,
            Self::ConsumerGroupInUse
                | Self::HubQuotaExceeded
                | Self::EntraUnreachable
                | Self::HubUnreachable
                | Self::StorageUnreachable
                | Self::OwnedByAnother
                | Self::AwaitingTakeover
                | Self::NotificationFailed
        )
    }

    /// Whether one occurrence is normal on any network, and so not worth reporting.
    pub(super) fn is_blip(self) -> bool {
        matches!(
            self,
            Self::EntraUnreachable
                | Self::HubUnreachable
                | Self::StorageUnreachable
                | Self::NotificationFailed
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{reason:?}: {message}")]
pub(crate) struct Fault {
    pub reason: Reason,
    /// The cause, then the remedy. Never a secret.
    pub message: String,
}

impl Fault {
    /// Messages quote servers, whose control characters must not reach a terminal.
    pub fn new(reason: Reason, message: impl AsRef<str>) -> Self {
        Self {
            reason,
            message: message.as_ref().replace(char::is_control, " "),
        }
    }
}

/// Why a partition drops what it holds in memory. That is always safe: the checkpoint knows the rest.
#[derive(Debug)]
pub(super) enum Halt {
    /// Another process has claimed the partition.
    Fenced,
    /// The hub or the archive is not as we thought: begin again from the checkpoint.
    Recover,
    /// Likewise, but report this and wait first.
    Stalled(Fault),
    /// We were told to stop, and a call keeps failing.
    Abandoned,
}
