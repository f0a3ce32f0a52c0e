//! Calls Resource Manager about one namespace.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{DATE, RETRY_AFTER};
use reqwest::{Method, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::error::{ArmError, Call};
use crate::azure::identity::Audience;
use crate::azure::{Identity, http_client, root_cause};

pub(super) const API_VERSION: (&str, &str) = ("api-version", "2024-01-01");
const DEDICATED: &str = "Dedicated";
const TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct ArmNamespace {
    identity: Identity,
    resource_id: String,
    http: reqwest::Client,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Description {
    pub sku: Sku,
    #[serde(default)]
    pub properties: Properties,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Sku {
    pub name: String,
    pub capacity: i32,
}

impl Sku {
    /// The other tiers' units have no fixed rate.
    pub fn has_throughput_units(&self) -> bool {
        matches!(self.name.as_str(), "Basic" | "Standard")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Properties {
    pub is_auto_inflate_enabled: Option<bool>,
    pub maximum_throughput_units: Option<i32>,
    pub provisioning_state: Option<String>,
    updated_at: Option<String>,
    cluster_arm_id: Option<String>,
}

impl Description {
    pub fn units(&self) -> Option<i32> {
        (self.sku.name != DEDICATED).then_some(self.sku.capacity)
    }

    /// A namespace in a Dedicated cluster shows one Standard unit, though it has no units at all.
    fn with_true_tier(mut self) -> Self {
        let cluster = self.properties.cluster_arm_id.as_ref();
        if cluster.is_some_and(|id| !id.is_empty()) {
            self.sku.name = DEDICATED.into();
        }
        self
    }
}

impl Properties {
    /// Azure writes it in UTC, with or without the Z.
    pub fn updated(&self) -> Option<Timestamp> {
        let text = self.updated_at.as_ref()?;
        text.parse().or_else(|_| format!("{text}Z").parse()).ok()
    }
}

pub(super) struct Reply {
    /// By Azure's clock.
    time: Timestamp,
    body: bytes::Bytes,
}

impl ArmNamespace {
    pub fn new(identity: Identity, resource_id: &str) -> Result<Self, ArmError> {
        let http =
            http_client().map_err(|error| ArmError::unreachable(&identity, &root_cause(&error)))?;
        Ok(Self {
            identity,
            resource_id: resource_id.trim_end_matches('/').into(),
            http,
        })
    }

    /// With the time by Azure's clock, which is the one that bills and stamps the metrics.
    pub async fn describe(&self) -> Result<(Description, Timestamp), ArmError> {
        let reply = self.send(Call::Read, "", &[API_VERSION], None).await?;
        let description: Description = self.parse(&reply)?;
        Ok((description.with_true_tier(), reply.time))
    }

    /// Success may only mean accepted: `describe` tells when it is done.
    pub async fn set_capacity(&self, sku: &Sku) -> Result<(), ArmError> {
        let patch = json!({"sku": {"name": sku.name, "tier": sku.name, "capacity": sku.capacity}});
        self.send(Call::Write, "", &[API_VERSION], Some(patch))
            .await
            .map(drop)
    }

    /// For a caller that gave up waiting.
    pub fn unanswered(&self) -> ArmError {
        ArmError::unreachable(&self.identity, "no answer in time")
    }

    pub(super) fn senseless(&self, how: &str) -> ArmError {
        ArmError::unreachable(&self.identity, how)
    }

    pub(super) fn url(&self, below: &str, query: &[(&str, &str)]) -> Result<Url, ArmError> {
        let mut url = Url::parse(&self.identity.cloud().resource_manager)
            .map_err(|error| self.senseless(&root_cause(&error)))?;
        url.set_path(&format!("{}{below}", self.resource_id));
        url.query_pairs_mut().extend_pairs(query);
        Ok(url)
    }

    pub(super) async fn send(
        &self,
        call: Call,
        below: &str,
        query: &[(&str, &str)],
        patch: Option<Value>,
    ) -> Result<Reply, ArmError> {
        self.send_to(call, self.url(below, query)?, patch).await
    }

    pub(super) async fn send_to(
        &self,
        call: Call,
        url: Url,
        patch: Option<Value>,
    ) -> Result<Reply, ArmError> {
        let failed = |error: &(dyn std::error::Error + 'static)| {
            ArmError::unreachable(&self.identity, &root_cause(error))
        };
        let token = self.identity.token(Audience::ResourceManager).await?;
        let request = match patch {
            Some(patch) => self.http.request(Method::PATCH, url).json(&patch),
            None => self.http.get(url),
        };
        let sent = request
            .bearer_auth(token.secret)
            .timeout(TIMEOUT)
            .send()
            .await;
        let response = sent.map_err(|error| failed(&error))?;
        let header = |name| {
            response
                .headers()
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        let time = header(DATE).and_then(|text| {
            jiff::fmt::rfc2822::DateTimeParser::new()
                .parse_timestamp(text)
                .ok()
        });
        let retry_after = header(RETRY_AFTER)
            .and_then(|text| text.parse().ok())
            .map(Duration::from_secs);
        let status = response.status();
        let body = response.bytes().await.map_err(|error| failed(&error))?;
        if !status.is_success() {
            return Err(ArmError {
                retry_after,
                ..ArmError::answered(&self.identity, call, status.as_u16(), &body)
            });
        }
        Ok(Reply {
            time: time.unwrap_or_else(Timestamp::now),
            body,
        })
    }

    pub(super) fn parse<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T, ArmError> {
        serde_json::from_slice(&reply.body)
            .map_err(|error| self.senseless(&format!("its answer makes no sense: {error}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_of_the_last_update_is_utc_with_or_without_its_zone() {
        let updated = |text: &str| {
            Properties {
                updated_at: Some(text.into()),
                ..Default::default()
            }
            .updated()
        };
        let expected = "2024-03-01T10:00:00.5Z".parse().ok();
        assert_eq!(updated("2024-03-01T10:00:00.5Z"), expected);
        assert_eq!(updated("2024-03-01T10:00:00.5"), expected);
        assert_eq!(updated("soon"), None);
    }
}
