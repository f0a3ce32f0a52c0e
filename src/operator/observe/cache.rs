//! The watched objects, indexed by the resource that they belong to.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::Event;
use kube::{Resource, ResourceExt};

use super::child::Child;
use super::key::Key;
use super::pod::WorkerPod;
use super::resource::{ObservedResource, RawResource};
use crate::operator::kind::Kind;

pub(crate) enum Change<K> {
    Resource(Box<Event<RawResource<K>>>),
    ConfigMap(Box<Event<PartialObjectMeta<ConfigMap>>>),
    Deployment(Box<Event<Deployment>>),
    Pod(Box<Event<Pod>>),
}

/// The resources that a change concerns.
#[derive(Debug, PartialEq)]
pub(crate) enum Affected {
    These(Vec<Key>),
    All,
}

/// One resource and everything that bears on it.
pub(crate) struct Snapshot<K: Kind> {
    pub resource: Arc<ObservedResource<K>>,
    /// The older resources that do some of the same work, oldest first.
    pub older_duplicates: Vec<Arc<ObservedResource<K>>>,
    pub config_maps: Vec<Child>,
    pub deployments: Vec<Child>,
    pub pods: Vec<WorkerPod>,
}

pub(crate) struct Cache<K: Kind> {
    resources: Watched<Arc<ObservedResource<K>>>,
    config_maps: Watched<Child>,
    deployments: Watched<Child>,
    pods: Watched<WorkerPod>,
}

impl<K: Kind> Default for Cache<K> {
    fn default() -> Self {
        Self {
            resources: Watched::default(),
            config_maps: Watched::default(),
            deployments: Watched::default(),
            pods: Watched::default(),
        }
    }
}

impl<K: Kind> Cache<K> {
    pub(crate) fn update(&mut self, change: Change<K>) -> Affected {
        match change {
            Change::Resource(event) => self
                .resources
                .update(*event, ResourceExt::name_any, |it| Arc::new(it.into())),
            Change::ConfigMap(event) => self
                .config_maps
                .update(*event, Self::owner, |it| Child::from(&it.metadata)),
            Change::Deployment(event) => self.deployments.update(*event, Self::owner, Child::from),
            Change::Pod(event) => self.pods.update(*event, Self::owner, WorkerPod::from),
        }
    }

    /// Until every type has been listed once, an absent object proves nothing.
    pub(crate) fn is_complete(&self) -> bool {
        self.resources.listed
            && self.config_maps.listed
            && self.deployments.listed
            && self.pods.listed
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.resources.rows.by_owner.keys()
    }

    pub(crate) fn resource(&self, key: &Key) -> Option<&Arc<ObservedResource<K>>> {
        self.resources
            .of(key)
            .next()
            .filter(|resource| !resource.deleting)
    }

    pub(crate) fn pods(&self, key: &Key) -> Vec<WorkerPod> {
        self.pods.of(key).cloned().collect()
    }

    pub(crate) fn snapshot(&self, key: &Key) -> Option<Snapshot<K>> {
        let resource = self.resource(key)?.clone();
        let first = Key {
            namespace: key.namespace.clone(),
            name: String::new(),
        };
        let neighbours = self
            .resources
            .rows
            .by_owner
            .range(first..)
            .take_while(|(it, _)| it.namespace == key.namespace);
        let mut older_duplicates: Vec<_> = neighbours
            .flat_map(|(_, rows)| rows.values())
            .filter(|other| other.is_older_duplicate_of(&resource))
            .cloned()
            .collect();
        older_duplicates.sort_by_key(|other| other.created);
        Some(Snapshot {
            older_duplicates,
            resource,
            config_maps: self.config_maps.of(key).cloned().collect(),
            deployments: self.deployments.of(key).cloned().collect(),
            pods: self.pods(key),
        })
    }

    fn owner(child: &impl Resource) -> String {
        child
            .labels()
            .get(K::OWNER_LABEL)
            .cloned()
            .unwrap_or_default()
    }
}

/// Written by a kind's supervisor, and read by its tasks and by the kinds that refer to it.
#[derive(Clone)]
pub(crate) struct SharedCache<K: Kind>(Arc<RwLock<Cache<K>>>);

impl<K: Kind> Default for SharedCache<K> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: Kind> SharedCache<K> {
    pub(crate) fn read(&self) -> RwLockReadGuard<'_, Cache<K>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write(&self) -> RwLockWriteGuard<'_, Cache<K>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Watched<T> {
    rows: ByOwner<T>,
    /// A new listing, which replaces `rows` once it is whole.
    listing: ByOwner<T>,
    listed: bool,
}

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Self {
            rows: ByOwner::new(),
            listing: ByOwner::new(),
            listed: false,
        }
    }
}

impl<T> Watched<T> {
    fn of(&self, owner: &Key) -> impl Iterator<Item = &T> {
        self.rows
            .by_owner
            .get(owner)
            .into_iter()
            .flat_map(BTreeMap::values)
    }

    fn update<K: Resource>(
        &mut self,
        event: Event<K>,
        owner: impl Fn(&K) -> String,
        reduce: impl Fn(K) -> T,
    ) -> Affected {
        let key = |object: &K, name| Key {
            namespace: object.namespace().unwrap_or_default(),
            name,
        };
        let put = |rows: &mut ByOwner<T>, object: K| {
            rows.insert(
                key(&object, object.name_any()),
                key(&object, owner(&object)),
                reduce(object),
            )
        };
        match event {
            Event::Apply(object) => return Affected::These(put(&mut self.rows, object)),
            Event::Delete(object) => {
                return Affected::These(
                    self.rows
                        .remove(&key(&object, object.name_any()))
                        .into_iter()
                        .collect(),
                );
            }
            Event::Init => self.listing = ByOwner::new(),
            Event::InitApply(object) => drop(put(&mut self.listing, object)),
            Event::InitDone => {
                self.rows = std::mem::replace(&mut self.listing, ByOwner::new());
                self.listed = true;
                return Affected::All;
            }
        }
        Affected::These(Vec::new())
    }
}

struct ByOwner<T> {
    by_owner: BTreeMap<Key, BTreeMap<String, T>>,
    owners: HashMap<Key, Key>,
}

impl<T> ByOwner<T> {
    fn new() -> Self {
        Self {
            by_owner: BTreeMap::new(),
            owners: HashMap::new(),
        }
    }

    /// Returns the owner, and the former one if its label was edited.
    fn insert(&mut self, object: Key, owner: Key, row: T) -> Vec<Key> {
        let former = self.remove(&object).filter(|former| *former != owner);
        self.by_owner
            .entry(owner.clone())
            .or_default()
            .insert(object.name.clone(), row);
        self.owners.insert(object, owner.clone());
        former.into_iter().chain([owner]).collect()
    }

    fn remove(&mut self, object: &Key) -> Option<Key> {
        let owner = self.owners.remove(object)?;
        let rows = self.by_owner.get_mut(&owner)?;
        rows.remove(&object.name);
        if rows.is_empty() {
            self.by_owner.remove(&owner);
        }
        Some(owner)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::operator::tests::echo::Echo;

    fn pod(name: &str, owner: &str) -> Pod {
        serde_json::from_value(
            json!({"metadata": {"namespace": "team", "name": name, "labels": {Echo::OWNER_LABEL: owner}}}),
        )
        .unwrap()
    }

    fn key(name: &str) -> Key {
        Key {
            namespace: "team".into(),
            name: name.into(),
        }
    }

    fn feed(cache: &mut Cache<Echo>, event: Event<Pod>) -> Affected {
        cache.update(Change::Pod(Box::new(event)))
    }

    #[test]
    fn a_new_listing_drops_what_was_deleted_unseen_but_only_when_it_is_whole() {
        let mut cache = Cache::default();
        feed(&mut cache, Event::Apply(pod("gone", "a")));
        feed(&mut cache, Event::Init);
        feed(&mut cache, Event::InitApply(pod("new", "a")));
        assert_eq!(cache.pods(&key("a"))[0].name, "gone");
        assert_eq!(feed(&mut cache, Event::InitDone), Affected::All);
        assert_eq!(cache.pods(&key("a")), [WorkerPod::from(pod("new", "a"))]);
    }

    #[test]
    fn a_relabelled_child_leaves_its_former_owner() {
        let mut cache = Cache::default();
        feed(&mut cache, Event::Apply(pod("pod", "a")));
        assert_eq!(
            feed(&mut cache, Event::Apply(pod("pod", "b"))),
            Affected::These(vec![key("a"), key("b")])
        );
        assert_eq!(cache.pods(&key("a")), []);
    }
}
