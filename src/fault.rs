//! What can go wrong, in the words that a user reads.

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
    StorageUnsuitable,
    CheckpointDamaged,
    CheckpointTooNew,
    NameConflict,
    PositionRefused,
    EventUnreadable,
    ArchiveMismatch,
    FileUnreadable,
    AwaitingTakeover,
    ConsumerGroupInUse,
    HubQuotaExceeded,
    EntraUnreachable,
    HubUnreachable,
    StorageUnreachable,
    OwnedByAnother,
    NotificationFailed,
    ClockSkewed,
    MemoryLimitTooLow,
    InternalError,
}

impl Reason {
    /// Public: it appears in conditions, metrics and errors.
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidSpec => "InvalidSpec",
            Self::SecretMissing => "SecretMissing",
            Self::SecretKeyMissing => "SecretKeyMissing",
            Self::ConnectionStringInvalid => "ConnectionStringInvalid",
            Self::IdentityNotConfigured => "IdentityNotConfigured",
            Self::IdentityRefused => "IdentityRefused",
            Self::HubAccessDenied => "HubAccessDenied",
            Self::HubNotFound => "HubNotFound",
            Self::ConsumerGroupNotFound => "ConsumerGroupNotFound",
            Self::StorageAccessDenied => "StorageAccessDenied",
            Self::ContainerNotFound => "ContainerNotFound",
            Self::StorageUnsuitable => "StorageUnsuitable",
            Self::CheckpointDamaged => "CheckpointDamaged",
            Self::CheckpointTooNew => "CheckpointTooNew",
            Self::NameConflict => "NameConflict",
            Self::PositionRefused => "PositionRefused",
            Self::EventUnreadable => "EventUnreadable",
            Self::ArchiveMismatch => "ArchiveMismatch",
            Self::FileUnreadable => "FileUnreadable",
            Self::AwaitingTakeover => "AwaitingTakeover",
            Self::ConsumerGroupInUse => "ConsumerGroupInUse",
            Self::HubQuotaExceeded => "HubQuotaExceeded",
            Self::EntraUnreachable => "EntraUnreachable",
            Self::HubUnreachable => "HubUnreachable",
            Self::StorageUnreachable => "StorageUnreachable",
            Self::OwnedByAnother => "OwnedByAnother",
            Self::NotificationFailed => "NotificationFailed",
            Self::ClockSkewed => "ClockSkewed",
            Self::MemoryLimitTooLow => "MemoryLimitTooLow",
            Self::InternalError => "InternalError",
        }
    }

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
    pub fn is_blip(self) -> bool {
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
#[error("{}: {message}", reason.name())]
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
