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
    CleanupPolicyUnknown,
    NoHubSelected,
    AzureCaptureActive,
    TableUnsuitable,
    TableFeatureUnsupported,
    TableDamaged,
    ColumnConflict,
    FileDamaged,
    ArchiveEmpty,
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
            Self::CleanupPolicyUnknown => "CleanupPolicyUnknown",
            Self::NoHubSelected => "NoHubSelected",
            Self::AzureCaptureActive => "AzureCaptureActive",
            Self::TableUnsuitable => "TableUnsuitable",
            Self::TableFeatureUnsupported => "TableFeatureUnsupported",
            Self::TableDamaged => "TableDamaged",
            Self::ColumnConflict => "ColumnConflict",
            Self::FileDamaged => "FileDamaged",
            Self::ArchiveEmpty => "ArchiveEmpty",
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
                | Self::ArchiveEmpty
                | Self::NotificationFailed
                | Self::CleanupPolicyUnknown
        )
    }

    /// Whether its cause can lie in what all of a worker's hubs share.
    pub fn may_concern_all_hubs(self) -> bool {
        matches!(
            self,
            Self::InvalidSpec
                | Self::SecretMissing
                | Self::SecretKeyMissing
                | Self::ConnectionStringInvalid
                | Self::IdentityNotConfigured
                | Self::IdentityRefused
                | Self::StorageAccessDenied
                | Self::ContainerNotFound
                | Self::StorageUnsuitable
                | Self::HubQuotaExceeded
                | Self::EntraUnreachable
                | Self::HubUnreachable
                | Self::StorageUnreachable
                | Self::OwnedByAnother
                | Self::NotificationFailed
                | Self::ClockSkewed
                | Self::MemoryLimitTooLow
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
                | Self::CleanupPolicyUnknown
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

    pub fn naming_hub(self, hub: &str) -> Self {
        Self::new(self.reason, naming_hub(self.message, hub))
    }
}

/// The message, with the hub's name before it unless it has that already.
pub(crate) fn naming_hub(message: String, hub: &str) -> String {
    let named = format!("event hub {hub}");
    let mut rests = message.split(&named).skip(1);
    match rests.any(|rest| rest.is_empty() || rest.starts_with([' ', ','])) {
        true => message,
        false => format!("{named}: {message}"),
    }
}
