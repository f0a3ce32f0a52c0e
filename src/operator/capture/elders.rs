//! Which hubs a resource must leave to older ones that have the same checkpoints.

use crate::api::{EventHubCapture, EventHubCaptureSpec};
use crate::operator::account::Account;
use crate::operator::observe::Snapshot;
use crate::protocol::Elder;

/// Whether they are known to use one checkpoint for some hub. Secrets are never read, so two that
/// name one account go unnoticed here, and the workers' claims decide.
pub(super) fn share_a_checkpoint(a: &EventHubCaptureSpec, b: &EventHubCaptureSpec) -> bool {
    a.source
        .namespace_label()
        .eq_ignore_ascii_case(b.source.namespace_label())
        && a.checkpoint.container == b.checkpoint.container
        && a.checkpoint.name == b.checkpoint.name
        && a.destination.blob_container == b.destination.blob_container
        && a.source.selection().may_overlap(&b.source.selection())
        && Account::of_checkpoints(a).is_same(&Account::of_checkpoints(b))
}

/// Oldest first, and cut down to what concerns this resource, as a change replaces its workers.
pub(super) fn of(snapshot: &Snapshot<EventHubCapture>) -> Vec<Elder> {
    let ours = snapshot
        .resource
        .spec
        .as_ref()
        .map(|it| it.source.selection());
    let elders = snapshot.older_duplicates.iter().filter_map(|it| {
        let theirs = it.spec.as_ref().ok()?.source.selection();
        Some(Elder {
            resource: it.key.name.clone(),
            hubs: ours
                .as_ref()
                .map_or(theirs.clone(), |ours| theirs.concerning(ours)),
        })
    });
    elders.collect()
}

pub(super) fn holder<'a>(elders: &'a [Elder], hub: &str) -> Option<&'a Elder> {
    elders.iter().find(|it| it.hubs.selects(hub))
}

/// Then it needs no worker. With patterns it does, to find the hubs that are yet to be created.
pub(super) fn leave_nothing(spec: &EventHubCaptureSpec, elders: &[Elder]) -> bool {
    let selection = spec.source.selection();
    let named = selection.resolve([]);
    !selection.has_patterns()
        && !named.is_empty()
        && named.iter().all(|hub| holder(elders, hub).is_some())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::operator::capture::tests::fixtures::{capture, many};

    fn share(a: Value, b: Value) -> bool {
        let (a, b) = (capture(a).spec.unwrap(), capture(b).spec.unwrap());
        assert_eq!(share_a_checkpoint(&a, &b), share_a_checkpoint(&b, &a));
        share_a_checkpoint(&a, &b)
    }

    #[test]
    fn the_checkpoints_own_account_stands_in_for_the_destinations() {
        let own = |account| json!({"checkpoint": {"storageAccount": account}});
        let secret = |name| json!({"checkpoint": {"connectionStringSecretRef": {"name": name}}});
        assert!(!share(json!({}), own("state")));
        assert!(!share(json!({}), secret("state")));
        assert!(share(json!({}), secret("storage")));
        assert!(!share(own("state"), own("other")));
        assert!(!share(own("http://host/one"), own("http://host/two")));
        for same in [
            "https://state.blob.core.windows.net/",
            "https://state.dfs.core.windows.net",
            "/subscriptions/1/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/state",
        ] {
            assert!(share(own("state"), own(same)), "{same}");
        }
        let mut elsewhere = own("state");
        elsewhere["destination"] = json!({"connectionStringSecretRef": {"name": "other"}});
        assert!(share(own("state"), elsewhere));
    }

    #[test]
    fn lists_share_a_checkpoint_if_they_can_select_one_hub() {
        assert!(share(json!({}), many(&["other", "H*"])));
        assert!(!share(json!({}), many(&["other", "x*"])));
        assert!(!share(many(&["a"]), many(&["b"])));
    }
}
