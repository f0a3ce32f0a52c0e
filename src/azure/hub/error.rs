//! Turns AMQP errors into causes and remedies.

use std::error::Error;

use azure_core::http::StatusCode;
use azure_core_amqp::{AmqpError, AmqpErrorCondition as Condition, AmqpErrorKind};
use tokio::time::error::Elapsed;

use super::HubSettings;
use crate::azure::{Access, root_cause};
use crate::capture::{Fault, LinkEnd, Reason};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Refusal {
    Denied,
    NoHub,
    /// Of a link's address, once the hub itself is known to exist.
    NoEntity,
    Stolen,
    TooManyReaders,
    Start,
    Undecodable,
}

fn refusal(error: &(dyn Error + 'static)) -> Option<Refusal> {
    std::iter::successors(Some(error), |error| (*error).source()).find_map(|error| {
        if matches!(
            error.downcast_ref(),
            Some(fe2o3_amqp::link::RecvError::MessageDecode(_))
        ) {
            return Some(Refusal::Undecodable);
        }
        match error.downcast_ref::<AmqpError>()?.kind() {
            AmqpErrorKind::ManagementStatusCode(
                StatusCode::Unauthorized | StatusCode::Forbidden,
                _,
            ) => Some(Refusal::Denied),
            AmqpErrorKind::ManagementStatusCode(StatusCode::NotFound, _) => Some(Refusal::NoHub),
            AmqpErrorKind::AmqpDescribedError(described) => match &described.condition {
                Condition::UnauthorizedAccess => Some(Refusal::Denied),
                Condition::NotFound => Some(Refusal::NoEntity),
                Condition::LinkStolen => Some(Refusal::Stolen),
                Condition::ResourceLimitExceeded => Some(Refusal::TooManyReaders),
                Condition::ArgumentError | Condition::ArgumentOutOfRangeError => {
                    Some(Refusal::Start)
                }
                other => other
                    .as_ref()
                    .ends_with("invalid-offset")
                    .then_some(Refusal::Start),
            },
            _ => None,
        }
    })
}

/// The result of a call that is not on a partition's link.
pub(super) fn outcome<T>(
    result: Result<Result<T, impl Into<AmqpError>>, Elapsed>,
    settings: &HubSettings,
    address: &str,
) -> Result<T, Fault> {
    let error = match result {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.into(),
        Err(_) => return Err(unanswered(address)),
    };
    let refusal = refusal(&error).map(|refusal| {
        if refusal == Refusal::NoEntity {
            Refusal::NoHub
        } else {
            refusal
        }
    });
    Err(fault(refusal, &error, settings, address))
}

pub(super) fn link_end(error: &AmqpError, settings: &HubSettings, address: &str) -> LinkEnd {
    match refusal(error) {
        Some(Refusal::Undecodable) => LinkEnd::Undecodable,
        Some(Refusal::Start) => LinkEnd::StartRefused,
        refusal => LinkEnd::Fault(fault(refusal, error, settings, address)),
    }
}

/// The hub's own descriptions are left out: they can quote a token.
fn fault(
    refusal: Option<Refusal>,
    error: &AmqpError,
    settings: &HubSettings,
    address: &str,
) -> Fault {
    let HubSettings {
        event_hub,
        consumer_group,
        access,
        ..
    } = settings;
    let own_group = "Give capture a consumer group of its own, in spec.source.consumerGroup";
    let right = match access {
        Access::Secret(_) => "the key is current and has the Listen right",
        Access::Identity { .. } => "it has the role Azure Event Hubs Data Receiver",
    };
    let (reason, message) = match refusal {
        Some(Refusal::Denied) => (
            Reason::HubAccessDenied,
            format!(
                "{address} refused {access}. Check that {right} on event hub {event_hub}, \
                 and that the namespace's firewall admits this worker"
            ),
        ),
        Some(Refusal::NoHub) => (
            Reason::HubNotFound,
            format!(
                "{address} has no event hub {event_hub}. Create it, or correct spec.source.eventHub"
            ),
        ),
        Some(Refusal::NoEntity) => (
            Reason::ConsumerGroupNotFound,
            format!(
                "event hub {event_hub} has no consumer group {consumer_group}. Create it, or correct \
                 spec.source.consumerGroup"
            ),
        ),
        Some(Refusal::Stolen) => (
            Reason::ConsumerGroupInUse,
            format!(
                "another application reads consumer group {consumer_group} with an epoch, which shuts others out. {own_group}"
            ),
        ),
        Some(Refusal::TooManyReaders) => (
            Reason::ConsumerGroupInUse,
            format!(
                "consumer group {consumer_group} has all the readers that the hub allows. {own_group}"
            ),
        ),
        _ => return unreachable(address, &root_cause(error)),
    };
    Fault::new(reason, message)
}

pub(super) fn unanswered(address: &str) -> Fault {
    unreachable(address, "no answer in time")
}

pub(super) fn unreachable(address: &str, cause: &str) -> Fault {
    let cause = without_token(cause);
    let message = format!(
        "the event hub at {address} can't be read ({cause}). Check the namespace's address and that the network \
         allows that port; where only 443 is open, set spec.source.transport to AmqpWebSockets"
    );
    Fault::new(Reason::HubUnreachable, message)
}

fn without_token(cause: &str) -> String {
    let before_signature = cause.split("sig=").next().unwrap_or_default();
    before_signature.chars().take(200).collect()
}
