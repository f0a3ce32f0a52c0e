//! A child process that is killed on drop, and whose output is shown when its test fails.

use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::wait::wait_for;

pub struct Process {
    name: String,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub fn spawn(name: &str, command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let child = command
            .stdin(Stdio::null())
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {name}: {error}. Run `make tools`."));
        Self {
            name: name.to_owned(),
            child,
            stdout,
            stderr,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        text_of(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        text_of(&self.stderr)
    }

    /// `name` is TERM, KILL, STOP and so on.
    pub fn signal(&mut self, name: &str) {
        self.assert_running();
        let kill = format!("kill -s {name} {}", self.child.id());
        let sent = Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(sent.success(), "{kill} failed");
    }

    #[track_caller]
    pub fn assert_running(&mut self) {
        let status = self.child.try_wait().unwrap();
        assert_eq!(status, None, "{} has ended", self.name);
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        let what = format!("{} to end", self.name);
        wait_for(&what, || self.child.try_wait().unwrap())
    }

    #[track_caller]
    pub fn succeeds(&mut self) -> &mut Self {
        let status = self.wait();
        assert!(status.success(), "{} ended with {status}", self.name);
        self
    }

    /// Expects an orderly failure, and gives the error with which stderr ends.
    #[track_caller]
    pub fn fails(&mut self) -> String {
        let status = self.wait();
        assert_eq!(status.code(), Some(1), "{} should have failed", self.name);
        let stderr = self.stderr();
        // Several faults take a line each.
        let error = stderr
            .lines()
            .skip_while(|line| !line.starts_with("error: "));
        let error = Vec::from_iter(error).join("\n");
        assert!(!error.is_empty(), "{} gave no error", self.name);
        error
    }
}

fn text_of(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned()
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let stderr = self.stderr();
            let lines: Vec<_> = stderr.lines().collect();
            let tail = lines[lines.len().saturating_sub(40)..].join("\n");
            eprintln!("--- the end of {}'s stderr\n{tail}", self.name);
        }
    }
}
