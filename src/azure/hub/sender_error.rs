//! Tells a throttle from a failure to send, and gives each failure its cause and remedy.

use std::error::Error;
use std::time::Duration;

use azure_core::http::StatusCode;
use azure_core_amqp::{AmqpError, AmqpErrorCondition as Condition, AmqpErrorKind};
use azure_messaging_eventhubs::EventHubsError;
use tokio::time::error::Elapsed;

use super::quote;
use crate::amqp;
use crate::azure::wording::quotable;
use crate::azure::{Access, root_cause};
use crate::fault::{Fault, Reason};

/// What Azure usually asks for.
const USUAL_WAIT_SECONDS: u64 = 4;
/// Well within the hub's idle time-out, so that the connection outlasts the wait.
const LONGEST_WAIT_SECONDS: u64 = 60;

pub(super) enum SendError {
    /// The hub took nothing, and asks for this pause.
    Throttled(Duration),
    Failed(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Refusal {
    Busy(Duration),
    Denied,
    NoHub,
    Quota,
}

/// The result of a sender's call. Its user has flags, and no spec.
pub(super) fn outcome<T>(
    result: Result<Result<T, EventHubsError>, Elapsed>,
    hub: &str,
    access: &Access,
    address: &str,
) -> Result<T, SendError> {
    let (refusal, cause) = match result {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => (refusal(&error), words(&error, address)),
        Err(_) => (None, "no answer in time".into()),
    };
    let (reason, message) = match refusal {
        Some(Refusal::Busy(wait)) => return Err(SendError::Throttled(wait)),
        Some(Refusal::Denied) => (
            Reason::HubAccessDenied,
            format!(
                "{address} refused {access} ({cause}). Check for the Send right, or the role Azure Event Hubs Data Sender, \
                 on event hub {hub}"
            ),
        ),
        Some(Refusal::NoHub) => (
            Reason::HubNotFound,
            format!("{address} has no event hub {hub} ({cause}). Create it, or name another"),
        ),
        Some(Refusal::Quota) => (
            Reason::HubUnreachable,
            format!(
                "the namespace at {address} has reached a quota ({cause}). Close some of its other connections, \
                 or move it to a higher tier"
            ),
        ),
        None => (
            Reason::HubUnreachable,
            format!(
                "the event hub at {address} did not take the events ({cause}). Check its address, the network and \
                 its limits on connections and on an event's size"
            ),
        ),
    };
    Err(SendError::Failed(Fault::new(reason, message)))
}

/// Whether the hub gave a cause that has a remedy of its own.
pub(super) fn is_refusal(error: &EventHubsError) -> bool {
    refusal(error).is_some()
}

fn refusal(error: &(dyn Error + 'static)) -> Option<Refusal> {
    std::iter::successors(Some(error), |error| (*error).source()).find_map(|error| {
        match error.downcast_ref::<AmqpError>()?.kind() {
            AmqpErrorKind::AmqpDescribedError(described) => {
                classify(&described.condition, described.description.as_deref())
            }
            AmqpErrorKind::ManagementStatusCode(status, text) => {
                classify(&condition_of(*status)?, text.as_deref())
            }
            _ => None,
        }
    })
}

fn condition_of(status: StatusCode) -> Option<Condition> {
    match status {
        StatusCode::Unauthorized => Some(Condition::UnauthorizedAccess),
        StatusCode::Forbidden => Some(Condition::ResourceLimitExceeded),
        StatusCode::NotFound => Some(Condition::NotFound),
        StatusCode::ServiceUnavailable => Some(Condition::ServerBusyError),
        _ => None,
    }
}

fn classify(condition: &Condition, text: Option<&str>) -> Option<Refusal> {
    let text = text.unwrap_or_default().to_lowercase();
    match condition {
        Condition::ServerBusyError => Some(Refusal::Busy(asked_wait(&text))),
        Condition::UnauthorizedAccess => Some(Refusal::Denied),
        Condition::ResourceLimitExceeded => Some(Refusal::Quota),
        // With other words it is a passing fault of the service, as Microsoft's .NET client has it.
        Condition::NotFound => (text.contains("could not be found")
            || text.contains("status-code: 404"))
        .then_some(Refusal::NoHub),
        _ => None,
    }
}

/// Azure says it only in prose: "Please wait 4 seconds and try again".
fn asked_wait(text: &str) -> Duration {
    let stated = text
        .split_once("wait ")
        .and_then(|(_, rest)| rest.split_once(" second"))
        .and_then(|(number, _)| number.parse().ok());
    Duration::from_secs(
        stated
            .unwrap_or(USUAL_WAIT_SECONDS)
            .clamp(1, LONGEST_WAIT_SECONDS),
    )
}

/// The hub's own, if it gave any.
fn words(error: &(dyn Error + 'static), address: &str) -> String {
    let mut causes = std::iter::successors(Some(error), |error| (*error).source());
    let said = causes.find_map(|error| {
        let (condition, status, text) = match error.downcast_ref::<AmqpError>()?.kind() {
            AmqpErrorKind::AmqpDescribedError(it) => (it.condition.to_string(), 0, &it.description),
            AmqpErrorKind::ManagementStatusCode(status, text) => {
                (String::new(), (*status).into(), text)
            }
            _ => return None,
        };
        Some(amqp::Refusal {
            condition,
            status,
            description: text.clone().unwrap_or_default(),
            ..amqp::Refusal::default()
        })
    });
    match said {
        Some(refusal) => quote::steady(&refusal, "", address),
        None => quotable(quote::before_token(&root_cause(error), "")),
    }
}

#[cfg(test)]
mod tests {
    use azure_core_amqp::AmqpDescribedError;

    use super::*;

    #[test]
    fn a_condition_and_its_status_code_mean_the_same() {
        let busy = |seconds| Some(Refusal::Busy(Duration::from_secs(seconds)));
        let not_found = (Condition::NotFound, StatusCode::NotFound);
        let server_busy = (Condition::ServerBusyError, StatusCode::ServiceUnavailable);
        let quota = (Condition::ResourceLimitExceeded, StatusCode::Forbidden);
        let denied = (Condition::UnauthorizedAccess, StatusCode::Unauthorized);
        for ((condition, status), text, expected) in [
            (
                &not_found,
                "The entity 'a' Could Not Be Found.",
                Some(Refusal::NoHub),
            ),
            (
                &not_found,
                "Put token failed. Status-Code: 404",
                Some(Refusal::NoHub),
            ),
            (&not_found, "The node is being moved.", None),
            (&quota, "", Some(Refusal::Quota)),
            (&denied, "", Some(Refusal::Denied)),
            (
                &server_busy,
                "Please wait 10 seconds and try again.",
                busy(10),
            ),
            (&server_busy, "Please wait 0 seconds.", busy(1)),
            (&server_busy, "Please wait 99999 seconds.", busy(60)),
            (&server_busy, "Wait a second.", busy(4)),
        ] {
            let text = Some(text.to_string());
            let described =
                AmqpDescribedError::new(condition.clone(), text.clone(), Default::default());
            for kind in [
                AmqpErrorKind::AmqpDescribedError(described),
                AmqpErrorKind::ManagementStatusCode(*status, text),
            ] {
                let error = EventHubsError::from(AmqpError::from(kind));
                assert_eq!(refusal(&error), expected, "{error}");
            }
        }
    }
}
