//! A worker's pod template. It passes the restricted Pod Security level.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Capabilities, ConfigMapVolumeSource, Container, ContainerPort, EnvVar, EnvVarSource,
    HTTPGetAction, KeyToPath, LocalObjectReference, ObjectFieldSelector, PodSecurityContext,
    PodSpec, PodTemplateSpec, Probe, ResourceFieldSelector, ResourceRequirements, SeccompProfile,
    SecretVolumeSource, SecurityContext, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::api::ObjectMeta;

use super::files::{CA_FILE, CONFIG_FILE};
use crate::api::{Resources, SecretKeyRef, Workers};
use crate::operator::labels::CONTAINER;
use crate::operator::settings::WorkerSettings;
use crate::protocol::{LIVENESS_PATH, MEMORY_LIMIT_ENV, POD_NAME_ENV, PORT, READINESS_PATH};

const CONFIG_DIR: &str = "/etc/eventhub-capture/config";
const SECRETS_DIR: &str = "/etc/eventhub-capture/secrets";
const CA_DIR: &str = "/etc/eventhub-capture/ca";
const IMAGE_CA_BUNDLE: &str = "/etc/ssl/certs/ca-certificates.crt";
const WORKLOAD_IDENTITY_LABEL: &str = "azure.workload.identity/use";
const PORT_NAME: &str = "http";

/// What a resource decides about its pods.
pub(crate) struct PodPlan {
    pub command: &'static str,
    /// Empty for the namespace's default.
    pub service_account: String,
    pub uses_workload_identity: bool,
    /// Each with the folder that it is mounted in.
    pub secrets: Vec<(&'static str, Option<SecretKeyRef>)>,
    /// The scaling fields are not used.
    pub workers: Workers,
    pub grace_seconds: u32,
}

pub(super) fn template(
    settings: &WorkerSettings,
    plan: &PodPlan,
    config_map: &str,
    own_labels: &BTreeMap<String, String>,
    shard: u32,
    shards: u32,
) -> PodTemplateSpec {
    let workers = with_defaults(plan.workers.clone(), settings.defaults.clone());
    let mut labels = workers.pod_labels;
    labels.extend(own_labels.clone());
    if plan.uses_workload_identity {
        labels.insert(WORKLOAD_IDENTITY_LABEL.into(), "true".into());
    }
    let (volumes, mounts) = volumes(settings, plan, config_map).into_iter().unzip();
    let container = container(
        settings,
        plan.command,
        workers.resources,
        mounts,
        shard,
        shards,
    );
    let pull_secrets = settings
        .image_pull_secrets
        .iter()
        .map(|name| LocalObjectReference { name: name.clone() });
    // Named even when it is the default: left out, the API server would restore the former name
    // from a deprecated twin field.
    let service_account = match plan.service_account.as_str() {
        "" => "default",
        name => name,
    };
    let pod = PodSpec {
        service_account_name: Some(service_account.into()),
        automount_service_account_token: Some(false),
        enable_service_links: Some(false),
        termination_grace_period_seconds: Some(plan.grace_seconds.into()),
        security_context: Some(PodSecurityContext {
            run_as_non_root: Some(true),
            seccomp_profile: Some(SeccompProfile {
                type_: "RuntimeDefault".into(),
                ..Default::default()
            }),
            ..Default::default()
        }),
        image_pull_secrets: unless_empty(pull_secrets.collect()),
        node_selector: unless_empty(workers.node_selector),
        tolerations: unless_empty(workers.tolerations),
        affinity: workers.affinity.and_then(unless_empty),
        priority_class_name: workers.priority_class_name,
        containers: vec![container],
        volumes: Some(volumes),
        ..Default::default()
    };
    PodTemplateSpec {
        metadata: Some(ObjectMeta {
            labels: Some(labels),
            annotations: Some(workers.pod_annotations),
            ..Default::default()
        }),
        spec: Some(pod),
    }
}

fn container(
    settings: &WorkerSettings,
    command: &str,
    given: Option<Resources>,
    mounts: Vec<VolumeMount>,
    shard: u32,
    shards: u32,
) -> Container {
    let args = [
        command,
        "--config",
        &format!("{CONFIG_DIR}/{CONFIG_FILE}"),
        "--secrets",
        SECRETS_DIR,
        "--shard",
        &shard.to_string(),
        "--shards",
        &shards.to_string(),
        "--listen",
        &format!("0.0.0.0:{PORT}"),
    ];
    Container {
        name: CONTAINER.into(),
        image: Some(settings.image.clone()),
        image_pull_policy: settings.image_pull_policy.clone(),
        args: Some(args.map(String::from).into()),
        env: Some(env(settings)),
        ports: Some(vec![ContainerPort {
            name: Some(PORT_NAME.into()),
            container_port: PORT.into(),
            protocol: Some("TCP".into()),
            ..Default::default()
        }]),
        resources: Some(resources(given)),
        startup_probe: Some(probe(LIVENESS_PATH, 1, 120)),
        liveness_probe: Some(probe(LIVENESS_PATH, 20, 3)),
        readiness_probe: Some(probe(READINESS_PATH, 5, 3)),
        security_context: Some(SecurityContext {
            allow_privilege_escalation: Some(false),
            read_only_root_filesystem: Some(true),
            capabilities: Some(Capabilities {
                drop: Some(vec!["ALL".into()]),
                ..Default::default()
            }),
            ..Default::default()
        }),
        volume_mounts: Some(mounts),
        ..Default::default()
    }
}

fn probe(path: &str, period_seconds: i32, failures: i32) -> Probe {
    Probe {
        http_get: Some(HTTPGetAction {
            path: Some(path.into()),
            port: IntOrString::String(PORT_NAME.into()),
            ..Default::default()
        }),
        period_seconds: Some(period_seconds),
        failure_threshold: Some(failures),
        timeout_seconds: Some(5),
        ..Default::default()
    }
}

/// Maps are merged key by key; any other setting of the resource replaces the default whole.
fn with_defaults(own: Workers, defaults: Workers) -> Workers {
    let merge = |defaults: BTreeMap<String, String>, own| defaults.into_iter().chain(own).collect();
    Workers {
        resources: own.resources.or(defaults.resources),
        node_selector: merge(defaults.node_selector, own.node_selector),
        tolerations: if own.tolerations.is_empty() {
            defaults.tolerations
        } else {
            own.tolerations
        },
        affinity: own.affinity.or(defaults.affinity),
        priority_class_name: own.priority_class_name.or(defaults.priority_class_name),
        pod_labels: merge(defaults.pod_labels, own.pod_labels),
        pod_annotations: merge(defaults.pod_annotations, own.pod_annotations),
        ..own
    }
}

/// There is always a memory limit: without one, a worker would size itself from the whole node.
fn resources(given: Option<Resources>) -> ResourceRequirements {
    let mut resources = given.unwrap_or_default();
    let limit = resources
        .memory_limit()
        .cloned()
        .unwrap_or_else(|| Quantity("512Mi".into()));
    resources.limits.insert("memory".into(), limit);
    ResourceRequirements {
        requests: unless_empty(resources.requests),
        limits: Some(resources.limits),
        ..Default::default()
    }
}

fn env(settings: &WorkerSettings) -> Vec<EnvVar> {
    let mut values = settings.env.clone();
    if !settings.extra_ca_bundle.is_empty() {
        // Setting either turns off the search for the system's certificates, so both are named.
        values.insert("SSL_CERT_FILE".into(), IMAGE_CA_BUNDLE.into());
        values.insert("SSL_CERT_DIR".into(), CA_DIR.into());
    }
    let pod_name = EnvVarSource {
        field_ref: Some(ObjectFieldSelector {
            api_version: Some("v1".into()),
            field_path: "metadata.name".into(),
        }),
        ..Default::default()
    };
    let memory_limit = EnvVarSource {
        resource_field_ref: Some(ResourceFieldSelector {
            resource: "limits.memory".into(),
            divisor: Some(Quantity("1".into())),
            ..Default::default()
        }),
        ..Default::default()
    };
    let from_pod =
        [(POD_NAME_ENV, pod_name), (MEMORY_LIMIT_ENV, memory_limit)].map(|(name, source)| EnvVar {
            name: name.into(),
            value_from: Some(source),
            ..Default::default()
        });
    let literal = values.into_iter().map(|(name, value)| EnvVar {
        name,
        // The kubelet would expand $(NAME) and halve $$.
        value: Some(value.replace('$', "$$")),
        ..Default::default()
    });
    from_pod.into_iter().chain(literal).collect()
}

/// Each volume with its mount.
fn volumes(
    settings: &WorkerSettings,
    plan: &PodPlan,
    config_map: &str,
) -> Vec<(Volume, VolumeMount)> {
    let mut volumes = vec![mounted(
        file_volume("config", config_map, CONFIG_FILE),
        CONFIG_DIR,
    )];
    if !settings.extra_ca_bundle.is_empty() {
        volumes.push(mounted(
            file_volume("extra-ca", config_map, CA_FILE),
            CA_DIR,
        ));
    }
    for (dir, secret) in &plan.secrets {
        if let Some(secret) = secret {
            let volume = secret_volume(dir, &secret.name);
            volumes.push(mounted(volume, &format!("{SECRETS_DIR}/{dir}")));
        }
    }
    volumes
}

fn file_volume(name: &str, config_map: &str, file: &str) -> Volume {
    Volume {
        name: name.into(),
        config_map: Some(ConfigMapVolumeSource {
            name: config_map.into(),
            items: Some(vec![KeyToPath {
                key: file.into(),
                path: file.into(),
                ..Default::default()
            }]),
            ..Default::default()
        }),
        ..Default::default()
    }
}

/// Whole and optional, so that the pod starts without the Secret, says what is missing, and sees
/// it appear or change.
fn secret_volume(name: &str, secret: &str) -> Volume {
    Volume {
        name: name.into(),
        secret: Some(SecretVolumeSource {
            secret_name: Some(secret.into()),
            optional: Some(true),
            ..Default::default()
        }),
        ..Default::default()
    }
}

fn mounted(volume: Volume, path: &str) -> (Volume, VolumeMount) {
    let mount = VolumeMount {
        name: volume.name.clone(),
        mount_path: path.into(),
        read_only: Some(true),
        ..Default::default()
    };
    (volume, mount)
}

/// Server-side apply would take ownership of a field even for an empty value.
fn unless_empty<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}
