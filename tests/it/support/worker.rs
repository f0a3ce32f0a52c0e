//! The `run`, `worker` and `table-worker` commands as child processes, and a client of their status port.

use std::ops::{Deref, DerefMut};
use std::process::Command;

use jiff::Timestamp;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::BINARY;
use super::http::{self, Reply};
use super::process::Process;
use super::wait::{wait_for, wait_until};

pub struct Worker {
    process: Process,
    last_status: Value,
    _input: NamedTempFile,
}

impl Worker {
    /// `eventhub-capture run` on a file that holds `manifest`.
    pub fn run(manifest: impl AsRef<[u8]>, flags: &[&str], env: &[(&str, &str)]) -> Self {
        Self::spawn(["run", "-f"], manifest.as_ref(), flags, env)
    }

    pub fn until_caught_up(manifest: impl AsRef<[u8]>) -> Self {
        Self::run(manifest, &["--until-caught-up"], &[])
    }

    /// `eventhub-capture worker`, as a pod runs it.
    pub fn pod(config: &str, flags: &[&str], env: &[(&str, &str)]) -> Self {
        Self::spawn(["worker", "--config"], config.as_bytes(), flags, env)
    }

    pub fn table_pod(config: &str, flags: &[&str]) -> Self {
        Self::spawn(["table-worker", "--config"], config.as_bytes(), flags, &[])
    }

    /// It inherits no environment, so nothing of the developer's can reach it.
    fn spawn(verb: [&str; 2], input: &[u8], flags: &[&str], env: &[(&str, &str)]) -> Self {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, input).unwrap();
        let mut command = Command::new(BINARY);
        command
            .args(verb)
            .arg(file.path())
            .args(["--listen", "127.0.0.1:0"]);
        command.args(flags).env_clear().envs(env.iter().copied());
        Self {
            process: Process::spawn(verb[0], &mut command),
            last_status: Value::Null,
            _input: file,
        }
    }

    #[track_caller]
    pub fn get(&mut self, path: &str) -> Reply {
        let base = wait_for("the worker to listen", || {
            self.process.assert_running();
            let stderr = self.process.stderr();
            let before = stderr.split_once("/status")?.0;
            Some(before[before.rfind("http://")?..].to_owned())
        });
        http::get(&format!("{base}{path}"))
    }

    #[track_caller]
    pub fn status(&mut self) -> Value {
        self.last_status = self.get("/status").ok().json();
        self.last_status.clone()
    }

    /// Gives the first status that meets the condition.
    #[track_caller]
    pub fn wait_status(&mut self, what: &str, condition: impl Fn(&Value) -> bool) -> Value {
        wait_for(what, || Some(self.status()).filter(&condition))
    }

    #[track_caller]
    pub fn wait_ready(&mut self) {
        wait_until("the worker to be ready", || {
            self.status();
            self.get("/readyz").status == 200
        });
    }

    /// Waits for the worker, or any partition, to report that reason. Gives the message.
    #[track_caller]
    pub fn wait_problem(&mut self, reason: &str) -> String {
        wait_for(reason, || {
            let status = self.status();
            let partitions = status["partitions"].as_array()?;
            let mut problems = [&status]
                .into_iter()
                .chain(partitions)
                .map(|part| &part["problem"]);
            let problem = problems.find(|problem| problem["reason"] == reason)?;
            Some(problem["message"].as_str()?.to_owned())
        })
    }

    /// Waits until every partition is complete through that moment.
    #[track_caller]
    pub fn wait_complete_through(&mut self, time_ms: i64) {
        self.wait_status("completeThroughTime to advance", |status| {
            let partitions = status["partitions"].as_array().unwrap();
            let slowest = partitions.iter().map(complete_through_ms).min();
            slowest.flatten() >= Some(time_ms)
        });
    }

    /// Sends SIGTERM and expects a clean exit.
    #[track_caller]
    pub fn stop(&mut self) {
        self.signal("TERM");
        self.succeeds();
    }
}

/// That partition's part of a status, or null.
pub fn partition(status: &Value, id: usize) -> &Value {
    let (mut partitions, id) = (
        status["partitions"].as_array().into_iter().flatten(),
        id.to_string(),
    );
    partitions
        .find(|partition| partition["id"] == id)
        .unwrap_or(&Value::Null)
}

pub fn complete_through_ms(partition: &Value) -> Option<i64> {
    let time: Timestamp = partition["completeThroughTime"].as_str()?.parse().unwrap();
    Some(time.as_millisecond())
}

impl Drop for Worker {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the last status\n{}", self.last_status);
        }
    }
}

impl Deref for Worker {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl DerefMut for Worker {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.process
    }
}
