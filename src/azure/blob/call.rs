//! One call to storage, within its time, and how it can fail.

use std::time::Duration;

use azure_core_legacy::error::{Error, ErrorKind};

use crate::azure::root_cause;
use crate::fault::Fault;

const TIMEOUT: Duration = Duration::from_secs(30);
/// An upload gets another second for each of these, since many may share a slow network.
const SLOWEST_BYTES_PER_SECOND: usize = 128 << 10;

pub(super) async fn call<T>(
    bytes: usize,
    request: impl IntoFuture<Output = azure_core_legacy::Result<T>>,
) -> Result<T, Failure> {
    let limit = TIMEOUT + Duration::from_secs((bytes / SLOWEST_BYTES_PER_SECOND) as u64);
    tokio::time::timeout(limit, request)
        .await
        .map_err(|_| Failure::Other("no answer in time".into()))?
        .map_err(Failure::from)
}

/// Of an answer only the status and code are kept: its body can quote a signature.
pub(super) enum Failure {
    Http {
        status: u16,
        code: String,
    },
    /// The identity got no token.
    NoToken(Fault),
    Other(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let mut causes = std::iter::successors(Some::<&dyn std::error::Error>(&error), |error| {
            (*error).source()
        });
        if let Some(fault) = causes.find_map(|cause| cause.downcast_ref::<Fault>()) {
            return Self::NoToken(fault.clone());
        }
        match error.kind() {
            ErrorKind::HttpResponse { status, error_code } => Self::Http {
                status: (*status).into(),
                code: error_code.clone().unwrap_or_default(),
            },
            _ => Self::Other(root_cause(&error)),
        }
    }
}

impl Failure {
    pub fn has_code(&self, wanted: &str) -> bool {
        matches!(self, Self::Http { code, .. } if code == wanted)
    }

    /// Whether the write failed on what is, or is not, already under that name.
    pub fn is_rejection(&self) -> bool {
        let codes = [
            "BlobAlreadyExists",
            "BlobImmutableDueToPolicy",
            "BlobImmutableDueToLegalHold",
            "InvalidBlobType",
        ];
        matches!(self, Self::Http { status: 412, .. })
            || codes
                .into_iter()
                .chain(["InvalidBlockList", "InvalidBlobOrBlock"])
                .any(|code| self.has_code(code))
    }
}
