//! Turns storage's answers into causes and remedies.

use super::account::Account;
use super::call::Failure;
use super::section::Section;
use crate::azure::Access;
use crate::fault::{Fault, Reason};

impl Failure {
    pub fn fault(&self, account: &Account, container: &str, section: Section) -> Fault {
        let (endpoint, holds_checkpoints) = (account.endpoint(), section == Section::Checkpoint);
        let cause = match self {
            Self::Http { status, code } => format!("{status} {code}").trim_end().to_owned(),
            Self::NoToken(fault) => return fault.clone(),
            Self::Other(cause) => cause.clone(),
        };
        match self {
            Self::Http {
                status: 401 | 403,
                code,
            } => {
                let remedy = remedy_for_refusal(account, code, section);
                let which = if holds_checkpoints {
                    "the checkpoint container"
                } else {
                    "container"
                };
                let message =
                    format!("{endpoint} refused access to {which} {container} ({cause}). {remedy}");
                Fault::new(Reason::StorageAccessDenied, message)
            }
            _ if self.has_code("ContainerNotFound") => {
                let message = if holds_checkpoints && account.has_container_signature() {
                    format!(
                        "{endpoint} has no checkpoint container {container}, and a SAS for a container can't create \
                         it. Create it; or restore it, if it has held checkpoints"
                    )
                } else if holds_checkpoints {
                    format!(
                        "{endpoint} no longer has the checkpoint container {container}. Restore it; or suspend \
                         capture and resume, which creates it again and goes on after its own newest files"
                    )
                } else {
                    format!(
                        "{endpoint} has no container {container}. Create it, or correct {}.blobContainer",
                        section.path()
                    )
                };
                Fault::new(Reason::ContainerNotFound, message)
            }
            _ => {
                let message = format!(
                    "storage at {endpoint} is failing ({cause}). If this lasts, check the account's address and \
                     health, and the network"
                );
                Fault::new(Reason::StorageUnreachable, message)
            }
        }
    }
}

pub(super) fn foreign_blocks(name: &str) -> Fault {
    let message = format!(
        "another tool left uncommitted blocks under {name}, which ordinary listings don't show, and storage takes \
         none of ours beside them. Stop that tool. Then clear them by uploading an empty blob under that name and \
         deleting it, or wait the 7 days after which storage drops them"
    );
    Fault::new(Reason::NameConflict, message)
}

fn remedy_for_refusal(account: &Account, code: &str, holds: Section) -> String {
    let (access, section) = (&account.access, account.section.path());
    let holds_checkpoints = holds == Section::Checkpoint;
    // A signature for another container is as wrong as a stale one, and gets the same codes.
    let is_unsigned = matches!(code, "AuthenticationFailed" | "AuthorizationFailure");
    match access {
        _ if code == "KeyBasedAuthenticationNotPermitted" => format!(
            "The account allows no shared key, nor a SAS signed with one. Use workload identity: remove \
             {section}.connectionStringSecretRef, and set {section}.storageAccount and spec.serviceAccountName"
        ),
        Access::Secret(secret) if is_unsigned && account.has_container_signature() => {
            let remedy = if holds_checkpoints && account.section != holds {
                "Create the checkpoint container, and name a SAS for it in \
                 spec.checkpoint.connectionStringSecretRef; or use an account SAS (srt=co, sp=rwdlc), the \
                 account's key, or workload identity"
                    .into()
            } else if account.section != holds {
                "Name a SAS for the table's container in spec.table.connectionStringSecretRef"
                    .into()
            } else {
                format!(
                    "Check that {section}.connectionStringSecretRef names the one for this container, that it is \
                     current, and that the account's firewall admits this worker"
                )
            };
            format!("The SAS in {secret} serves one container only. {remedy}")
        }
        _ if account.has_container_signature() => what_to_check(access, code, holds),
        _ if holds_checkpoints => format!(
            "{}. Without the right to create containers, create that one first",
            what_to_check(access, code, holds)
        ),
        _ => what_to_check(access, code, holds),
    }
}

fn what_to_check(access: &Access, code: &str, holds: Section) -> String {
    let (rights, role) = match holds {
        Section::Archive => ("read and list", "Reader"),
        Section::Table => ("read, list, create, write and delete", "Contributor"),
        _ => ("read, list, create and write", "Contributor"),
    };
    let credentials = match (access, code) {
        (
            Access::Secret(secret),
            "AuthenticationFailed" | "AuthorizationFailure" | "AuthorizationSourceIPMismatch",
        ) => {
            format!("the key or SAS in {secret} is current")
        }
        (Access::Secret(_), _) => format!("{access} may {rights} blobs there"),
        (Access::Identity { .. }, "InvalidAuthenticationInfo") => {
            format!("{access} is in the account's tenant")
        }
        (Access::Identity { .. }, _) => {
            format!("{access} has the role Storage Blob Data {role} there")
        }
    };
    match code {
        "AuthorizationFailure" | "AuthorizationSourceIPMismatch" => format!(
            "Check that the account's firewall admits this worker, which is not a trusted Azure service, and that \
             {credentials}"
        ),
        _ => format!("Check that {credentials}"),
    }
}
