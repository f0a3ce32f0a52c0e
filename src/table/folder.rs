//! A table's own files, by their names within it.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use crate::fault::Fault;
use crate::storage::{Conditional, Object, TableStore, Upload};

#[derive(Clone)]
pub(crate) struct TableFolder {
    pub store: Arc<dyn TableStore>,
    /// With no slash at either end.
    pub path: String,
}

impl TableFolder {
    fn whole(&self, name: &str) -> String {
        format!("{}/{name}", self.path)
    }

    pub fn url(&self) -> String {
        self.store.url(&self.path)
    }

    /// Sorted by name. It ends after the page that brings `enough`.
    pub async fn list(&self, prefix: &str, enough: usize) -> Result<Vec<Object>, Fault> {
        let (prefix, mut all, mut marker) = (self.whole(prefix), Vec::new(), None::<String>);
        loop {
            let page = self.store.list(&prefix, marker.as_deref()).await?;
            all.extend(page.objects.into_iter().filter_map(|object| {
                let name = object.name.get(self.path.len() + 1..)?.into();
                Some(Object { name, ..object })
            }));
            marker = page.more;
            if marker.is_none() || all.len() >= enough {
                all.sort_by(|a, b| a.name.cmp(&b.name));
                return Ok(all);
            }
        }
    }

    pub async fn look_up(&self, name: &str) -> Result<Option<Object>, Fault> {
        let found = self.store.look_up(&self.whole(name)).await?;
        let name = name.into();
        Ok(found.map(|object| Object { name, ..object }))
    }

    pub async fn read(
        &self,
        name: &str,
        range: Option<Range<u64>>,
    ) -> Result<Option<Bytes>, Fault> {
        self.store.read(&self.whole(name), range).await
    }

    pub async fn create(&self, name: &str, data: Bytes) -> Result<Conditional, Fault> {
        self.store.create(&self.whole(name), data).await
    }

    pub fn upload(&self, name: &str) -> Box<dyn Upload> {
        self.store.upload(&self.whole(name))
    }

    pub async fn delete(&self, name: &str) -> Result<(), Fault> {
        self.store.delete(&self.whole(name)).await
    }
}
