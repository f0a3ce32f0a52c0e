//! Takes a resource and its Secrets from the cluster, with the user's own kubeconfig and rights.

use std::collections::btree_map::{BTreeMap, Entry};
use std::time::Duration;

use anyhow::{Context, anyhow};
use k8s_openapi::api::core::v1::Secret as StoredSecret;
use kube::api::{DynamicObject, GetParams, Request};
use kube::{Client, Config, Resource as KubeResource};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::capture::Manifest;
use super::resources::Resource;
use super::secrets::Secrets;
use super::strict::strictly;
use super::table::TableManifest;
use super::wanted::{Wanted, object_name};
use crate::api::{
    self, EventHubCapture, EventHubCaptureSpec, EventHubTable, EventHubTableSpec, InvalidSpec,
    SecretKeyRef,
};
use crate::azure::root_cause;
use crate::fault::{Fault, Reason};
use crate::worker::table::TablePlan;

const PATIENCE: Duration = Duration::from_secs(30);

/// On a thread of its own, since the caller's may be running a runtime already.
pub(super) fn fetch(wanted: &Wanted, namespace: Option<&str>) -> anyhow::Result<Resource> {
    let work = || {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().build()?;
        let resource = runtime.block_on(async {
            let cluster = Cluster::connect(namespace).await?;
            Ok(match wanted {
                Wanted::Capture(name) => Resource::Capture(cluster.capture(name).await?.into()),
                Wanted::Table(name) => Resource::Table(cluster.table(name).await?.into()),
            })
        });
        // A hung name lookup must not hold up the error.
        runtime.shutdown_background();
        resource
    };
    std::thread::scope(|scope| scope.spawn(work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Beyond 50 hubs, only the condition tells.
fn has_held_hubs(status: &Value) -> bool {
    let items = |list: &str| status[list].as_array().into_iter().flatten();
    items("hubs").any(|it| it["heldBy"].is_string())
        || items("conditions").any(|it| it["type"] == api::HUBS_HELD)
}

struct Cluster {
    client: Client,
    host: String,
    namespace: String,
}

impl Cluster {
    async fn connect(namespace: Option<&str>) -> anyhow::Result<Self> {
        // The library's own message can quote a line of the kubeconfig.
        let config = Config::infer().await.ok().context(
            "--resource needs a kubeconfig with a current context, and none can be read. Check KUBECONFIG with \
             `kubectl config view --minify`, or give -f FILE",
        )?;
        let host = config.cluster_url.host().unwrap_or_default().to_owned();
        let namespace =
            object_name(namespace.unwrap_or(&config.default_namespace)).map_err(|rule| {
                anyhow!("the context's namespace is wrong: {rule}. Give --kube-namespace")
            })?;
        let client = Client::try_from(config).map_err(|error| anyhow!(unusable(&host, &error)))?;
        Ok(Self {
            client,
            host,
            namespace,
        })
    }

    async fn resource<K: KubeResource<DynamicType = ()>, S: DeserializeOwned>(
        &self,
        name: &str,
        validate: fn(&S) -> Result<(), InvalidSpec>,
    ) -> anyhow::Result<(DynamicObject, S)> {
        let all = K::url_path(&(), Some(&self.namespace));
        let plural = K::plural(&());
        let absent = format!(
            "Check the name and --kube-namespace with `kubectl get {plural} --all-namespaces`"
        );
        let subject = format!("{} {name}", K::kind(&()));
        let found: DynamicObject =
            (self.get(&all, name, &subject, &absent).await).map_err(anyhow::Error::msg)?;
        // The API server has checked it, so a field that we can't read is a later version's.
        let spec = strictly(&found.data["spec"], &[], &subject).with_context(|| {
            format!("{subject} may be too new for this program. Use the operator's version of it")
        })?;
        validate(&spec).map_err(|error| Fault::new(Reason::InvalidSpec, error.to_string()))?;
        Ok((found, spec))
    }

    async fn capture(&self, name: &str) -> anyhow::Result<Manifest> {
        let (capture, spec) = self
            .resource::<EventHubCapture, EventHubCaptureSpec>(name, api::validate)
            .await?;
        let references = [
            spec.source.connection_string_secret_ref.clone(),
            spec.destination.connection_string_secret_ref.clone(),
            spec.checkpoint.connection_string_secret_ref.clone(),
            spec.notification_secret(),
        ];
        Ok(Manifest {
            has_held_hubs: has_held_hubs(&capture.data["status"]),
            metadata: capture.metadata,
            spec,
            secrets: self.secrets(&references).await,
        })
    }

    async fn table(&self, name: &str) -> anyhow::Result<TableManifest> {
        let (table, spec) = self
            .resource::<EventHubTable, EventHubTableSpec>(name, api::validate_table)
            .await?;
        let capture = match &spec.archive.capture_ref {
            Some(it) => Some(
                self.resource::<EventHubCapture, _>(&it.name, api::validate)
                    .await?
                    .1,
            ),
            None => None,
        };
        Ok(TableManifest {
            metadata: table.metadata,
            secrets: self
                .secrets(&TablePlan::secret_references(&spec, capture.as_ref()))
                .await,
            spec,
            capture,
        })
    }

    async fn secrets(&self, references: &[Option<SecretKeyRef>]) -> Secrets {
        let mut secrets = BTreeMap::new();
        for reference in references.iter().flatten() {
            if let Entry::Vacant(place) = secrets.entry(reference.name.clone()) {
                let secret = self.secret(place.key()).await;
                place.insert(secret);
            }
        }
        Secrets::Fetched(secrets)
    }

    async fn secret(&self, name: &str) -> Result<BTreeMap<String, Vec<u8>>, Fault> {
        let missing = |message: String| Fault::new(Reason::SecretMissing, message);
        object_name(name).map_err(|rule| {
            missing(format!(
                "the spec names a Secret that can't exist: {rule}. Correct it"
            ))
        })?;
        let secrets = StoredSecret::url_path(&(), Some(&self.namespace));
        let absent = "Create it, or correct its name in the spec";
        let subject = format!("Secret {name}");
        let secret: Result<StoredSecret, _> = self.get(&secrets, name, &subject, absent).await;
        let data = secret.map_err(missing)?.data.into_iter().flatten();
        Ok(data.map(|(key, value)| (key, value.0)).collect())
    }

    /// The error is a cause and a remedy. `absent` is the remedy for an object that isn't there.
    async fn get<T: DeserializeOwned>(
        &self,
        collection: &str,
        name: &str,
        subject: &str,
        absent: &str,
    ) -> Result<T, String> {
        let Self {
            host, namespace, ..
        } = self;
        let request = async {
            let request = Request::new(collection).get(name, &GetParams::default());
            let request = request.map_err(kube::Error::BuildRequest)?;
            // As text, because the library logs a reply that it can't parse, Secret or not.
            let text = self.client.request_text(request).await?;
            serde_json::from_str(&text).map_err(kube::Error::SerdeError)
        };
        let answer = tokio::time::timeout(PATIENCE, request).await.map_err(|_| {
            format!(
                "the cluster at {host} did not answer in {} s. {TRY_KUBECTL}",
                PATIENCE.as_secs()
            )
        })?;
        answer.map_err(|error| match &error {
            kube::Error::Api(status) if status.code == 404 => {
                format!("namespace {namespace} of the cluster at {host} has no {subject}. {absent}")
            }
            kube::Error::Api(status) if status.code == 403 => format!(
                "you may not get {subject} in namespace {namespace}. Ask for a Role with that right, or give -f \
                 a manifest with credentials of your own"
            ),
            _ => unusable(host, &error),
        })
    }
}

const TRY_KUBECTL: &str = "Check that `kubectl get eventhubcaptures` works";

/// Quotes neither a reply nor a credential plugin's output, which may hold secrets.
fn unusable(host: &str, error: &kube::Error) -> String {
    let cause = match error {
        kube::Error::Api(status) if status.code == 401 => {
            "does not accept your credentials. Sign in again".into()
        }
        kube::Error::Api(status) => format!("answered with status {}", status.code),
        kube::Error::ProxyProtocolDisabled { .. }
        | kube::Error::ProxyProtocolUnsupported { .. } => {
            return format!(
                "--resource can't reach the cluster at {host} through a proxy. Unset HTTPS_PROXY and the \
                 kubeconfig's proxy-url, or pipe the resource and its Secrets from `kubectl get -o yaml` to -f -"
            );
        }
        kube::Error::HyperError(_) | kube::Error::Service(_) if !is_about_credentials(error) => {
            format!("can't be reached ({})", root_cause(error))
        }
        kube::Error::SerdeError(_) | kube::Error::FromUtf8(_) => {
            "does not answer as Kubernetes does".into()
        }
        _ => "can't be signed in to with the kubeconfig's certificates, token or plugin".into(),
    };
    format!("the cluster at {host} {cause}. {TRY_KUBECTL}")
}

fn is_about_credentials(error: &(dyn std::error::Error + 'static)) -> bool {
    std::iter::successors(Some(error), |error| error.source())
        .any(|error| error.is::<kube::client::AuthError>())
}
