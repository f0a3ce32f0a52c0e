//! Storage as one process meets it: any call may fail, and the world moves on during it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use rand::RngExt;

use super::world::{Shared, Write};
use crate::archive::ArchiveEnd;
use crate::fault::{Fault, Reason};
use crate::storage::{
    ArchiveReader, Conditional, Depth, Entry, Object, ObjectPage, Page, TableStore, Upload,
};
use crate::table::context::Checkpoints;
use crate::table::rows::PartitionId;

#[derive(Clone)]
pub struct Store {
    pub world: Shared,
    /// No call of a process that has crashed arrives.
    pub is_dead: Arc<AtomicBool>,
    /// What else happens while a call is on its way. A store without it never fails.
    pub meanwhile: Option<fn(&Shared, &'static str)>,
}

fn failure() -> Fault {
    Fault::new(Reason::StorageUnreachable, "simulated")
}

impl Store {
    pub fn reliable(world: &Shared) -> Self {
        Self {
            world: world.clone(),
            is_dead: Arc::default(),
            meanwhile: None,
        }
    }

    fn goes_wrong(&self, weight: f64) -> bool {
        let mut world = self.world.lock();
        let chance = world.unrest * weight;
        self.meanwhile.is_some() && world.chance(chance)
    }

    fn begin(&self, call: &'static str) -> Result<(), Fault> {
        if self.is_dead.load(Ordering::Relaxed) {
            return Err(failure());
        }
        self.world.lock().run.calls.push(call);
        if let Some(meanwhile) = self.meanwhile {
            meanwhile(&self.world, call);
        }
        match self.goes_wrong(0.1) {
            true => Err(self.fail("a failed call")),
            false => Ok(()),
        }
    }

    fn fail(&self, trouble: &'static str) -> Fault {
        let mut world = self.world.lock();
        world.meet(trouble);
        if world.chance(0.3) {
            world.meet("a crash");
            self.is_dead.store(true, Ordering::Relaxed);
        }
        failure()
    }

    fn write(&self, name: &str, data: Bytes, only_if_absent: bool) -> Result<Conditional, Fault> {
        self.begin(if only_if_absent { "create" } else { "put" })?;
        let name = name.into();
        let write = Write {
            name,
            data,
            only_if_absent,
        };
        if self.goes_wrong(2.0) {
            self.world.lock().in_flight.push(write);
            return Err(self.fail("a late request"));
        }
        let has_landed = self.world.lock().land(write);
        if self.goes_wrong(3.0) {
            // A second try, which a worker's store makes, meets the first.
            let (fault, is_retried) = (self.fail("a lost reply"), self.world.lock().dice.random());
            return if is_retried && only_if_absent {
                Ok(Conditional::Rejected)
            } else {
                Err(fault)
            };
        }
        Ok(if has_landed {
            Conditional::Done(())
        } else {
            Conditional::Rejected
        })
    }
}

#[async_trait]
impl ArchiveReader for Store {
    async fn list(&self, prefix: &str, depth: Depth, _: Option<&str>) -> Result<Page, Fault> {
        self.begin("list the archive")?;
        let (world, mut page, mut folders) = (self.world.lock(), Page::default(), BTreeSet::new());
        let files = world.archive.files.range(prefix.to_owned()..);
        for (name, content) in files.take_while(|(name, _)| name.starts_with(prefix)) {
            match name[prefix.len()..]
                .find('/')
                .filter(|_| depth == Depth::Level)
            {
                Some(slash) => drop(folders.insert(name[..=prefix.len() + slash].to_owned())),
                None => page.files.push(Entry {
                    name: name.clone(),
                    bytes: content.len() as u64,
                    ..Entry::default()
                }),
            }
        }
        page.folders.extend(folders);
        Ok(page)
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        self.begin("read the archive")?;
        Ok(self.world.lock().archive.files[name].slice(offset as usize..))
    }
}

#[async_trait]
impl Checkpoints for Store {
    async fn partitions(&self) -> Result<Vec<PartitionId>, Fault> {
        self.begin("list checkpoints")?;
        Ok(self
            .world
            .lock()
            .archive
            .partitions
            .iter()
            .map(|it| it.id.clone())
            .collect())
    }

    async fn ends(
        &self,
        wanted: Vec<PartitionId>,
    ) -> Result<BTreeMap<PartitionId, ArchiveEnd>, Fault> {
        self.begin("read checkpoints")?;
        let world = self.world.lock();
        let partitions = world
            .archive
            .partitions
            .iter()
            .filter(|it| wanted.contains(&it.id));
        Ok(partitions
            .map(|it| (it.id.clone(), it.end.clone()))
            .collect())
    }
}

fn object(name: &str, (data, modified): &(Bytes, jiff::Timestamp)) -> Object {
    Object {
        name: name.into(),
        bytes: data.len() as u64,
        modified: *modified,
    }
}

#[async_trait]
impl TableStore for Store {
    async fn list(&self, prefix: &str, _: Option<&str>) -> Result<ObjectPage, Fault> {
        self.begin("list the table")?;
        let world = self.world.lock();
        let objects = world
            .objects
            .range(prefix.to_owned()..)
            .take_while(|(name, _)| name.starts_with(prefix));
        let objects = objects.map(|(name, it)| object(name, it)).collect();
        Ok(ObjectPage {
            objects,
            more: None,
        })
    }

    async fn look_up(&self, name: &str) -> Result<Option<Object>, Fault> {
        self.begin("look up")?;
        Ok(self
            .world
            .lock()
            .objects
            .get(name)
            .map(|it| object(name, it)))
    }

    async fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Option<Bytes>, Fault> {
        self.begin("read")?;
        let part = |(data, _): &(Bytes, _)| match range {
            Some(range) => data.slice(
                (range.start as usize).min(data.len())..(range.end as usize).min(data.len()),
            ),
            None => data.clone(),
        };
        Ok(self.world.lock().objects.get(name).map(part))
    }

    async fn create(&self, name: &str, data: Bytes) -> Result<Conditional, Fault> {
        self.write(name, data, true)
    }

    fn upload(&self, name: &str) -> Box<dyn Upload> {
        Box::new((self.clone(), name.to_owned()))
    }

    async fn delete(&self, name: &str) -> Result<(), Fault> {
        self.begin("delete")?;
        let mut world = self.world.lock();
        world.say(format_args!("  {name} is deleted"));
        world.run.troubles.insert("a deletion");
        world.objects.remove(name);
        Ok(())
    }

    fn url(&self, name: &str) -> String {
        name.into()
    }
}

#[async_trait]
impl Upload for (Store, String) {
    async fn add(&self, _: u64, _: Bytes) -> Result<(), Fault> {
        unreachable!("no simulated file has several parts")
    }

    async fn finish(&self, _: u64, last: Bytes) -> Result<(), Fault> {
        self.0.write(&self.1, last, false).map(drop)
    }
}
