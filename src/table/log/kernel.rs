//! The kernel's engine over a table's folder, and its errors in our words.

use std::num::NonZero;
use std::sync::Arc;

use delta_kernel::{Engine, KernelError, KernelResult};
use delta_kernel_default_engine::DefaultEngineBuilder;

use super::objects::{Objects, ROOT_URL};
use crate::fault::{Fault, Reason};
use crate::table::blocking::Blocking;
use crate::table::folder::TableFolder;

/// Its default is a thousand.
const READS_AT_ONCE: NonZero<usize> = NonZero::new(32).expect("not zero");

pub(super) struct Kernel {
    engine: Box<dyn Engine>,
    objects: Objects,
    pub folder: TableFolder,
    pub blocking: Blocking,
}

impl Kernel {
    pub fn new(folder: TableFolder, blocking: Blocking) -> Self {
        let objects = Objects::new(folder.clone());
        let engine = DefaultEngineBuilder::new(Arc::new(objects.clone()))
            .with_task_executor(Arc::new(blocking.clone()))
            .with_buffer_size(READS_AT_ONCE);
        Self {
            engine: Box::new(engine.build()),
            objects,
            folder,
            blocking,
        }
    }

    pub fn run<T>(&self, work: impl FnOnce(&dyn Engine) -> KernelResult<T>) -> Result<T, Fault> {
        self.objects.take_fault();
        work(&*self.engine).map_err(|error| {
            self.objects
                .take_fault()
                .unwrap_or_else(|| self.explain(error))
        })
    }

    fn explain(&self, error: KernelError) -> Fault {
        match error {
            KernelError::Backtraced { source, .. } => self.explain(*source),
            KernelError::Unsupported(what) => unsupported(&what),
            error => {
                let cause = error.to_string().replace(ROOT_URL, "");
                let message = format!(
                    "the log of the table at {} can't be used ({cause:.400}). If this lasts, restore its _delta_log, \
                     or rebuild the table under another spec.table.path",
                    self.folder.url()
                );
                Fault::new(Reason::TableDamaged, message)
            }
        }
    }
}

pub(super) fn unsupported(what: &str) -> Fault {
    let message = format!(
        "another engine has given the table something that we can't honour: {what:.300}. Remove it with that \
         engine, or rebuild the table under another spec.table.path"
    );
    Fault::new(Reason::TableFeatureUnsupported, message)
}
