//! Where a connection string comes from.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::connection_string::HubConnection;
use crate::fault::{Fault, Reason};

/// One key of a Kubernetes Secret. It has no `Debug`, so that it can't be logged.
#[derive(Clone)]
pub(crate) struct Secret {
    name: String,
    key: String,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Given(Vec<u8>),
    /// The value of the variable that `name` names.
    Environment(String),
    /// Read at each use, as the kubelet fills and updates it under us.
    Mounted(PathBuf),
}

impl Secret {
    pub fn given(name: &str, key: &str, value: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            key: key.into(),
            place: Place::Given(value),
        }
    }

    pub fn from_environment(variable: &str, value: String) -> Self {
        Self {
            name: variable.into(),
            key: String::new(),
            place: Place::Environment(value),
        }
    }

    /// The event hub that its connection string names, if any.
    pub fn entity_path(&self) -> Result<Option<String>, Fault> {
        HubConnection::entity_path(&self.read()?).map_err(|error| self.invalid(error))
    }

    pub fn mounted(name: &str, key: &str, folder: PathBuf) -> Self {
        Self {
            name: name.into(),
            key: key.into(),
            place: Place::Mounted(folder),
        }
    }

    pub fn read(&self) -> Result<String, Fault> {
        let bytes = match &self.place {
            Place::Given(value) => value.clone(),
            Place::Environment(value) => value.clone().into(),
            Place::Mounted(folder) => std::fs::read(folder.join(&self.key))
                .map_err(|error| self.absent(folder, &error))?,
        };
        // A Secret made from a file has whatever byte order mark the editor wrote.
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// A fault of the Secret's content. `problem` must not quote it.
    pub(super) fn invalid(&self, problem: impl std::fmt::Display) -> Fault {
        Fault::new(Reason::ConnectionStringInvalid, format!("{self} {problem}"))
    }

    /// In YAML, a value with no space after the colon before it becomes part of the name.
    pub fn name_to_show(name: &str) -> String {
        let is_plain = |it: char| it.is_alphanumeric() || "-._/".contains(it);
        match name.split_once(|it| !is_plain(it)) {
            Some((start, _)) => format!("{start}… (is a space missing after a colon?)"),
            None => name.into(),
        }
    }

    pub fn missing_key(name: &str, key: &str, present: &[String]) -> Fault {
        let present: Vec<_> = present.iter().map(|key| Self::name_to_show(key)).collect();
        let message = format!(
            "Secret {name} has no key {key}, only: {}. Add that key, or name another as `key` beside the Secret's name in the spec",
            present.join(", ")
        );
        Fault::new(Reason::SecretKeyMissing, message)
    }

    fn absent(&self, folder: &Path, error: &std::io::Error) -> Fault {
        let Self { name, key, .. } = self;
        if error.kind() != ErrorKind::NotFound {
            return Fault::new(
                Reason::SecretMissing,
                format!("{self} can't be read ({error}). Check the pod's volumes"),
            );
        }
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        // The kubelet's own entries begin with two dots.
        let mut keys: Vec<String> = names.filter(|name| !name.starts_with("..")).collect();
        keys.sort();
        if !keys.is_empty() {
            return Self::missing_key(name, key, &keys);
        }
        let message = format!(
            "Secret {name} is missing or empty. Create it in this resource's namespace, with the connection string \
             under the key {key}"
        );
        Fault::new(Reason::SecretMissing, message)
    }
}

impl std::fmt::Display for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.place {
            Place::Environment(_) => f.write_str(&self.name),
            _ => write!(f, "key {} of Secret {}", self.key, self.name),
        }
    }
}
