//! An HTTP proxy in front of storage that refuses, swallows or holds chosen requests. Unlike
//! Azurite, it takes and checks a CRC-64.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex, OnceLock};

use super::crc;
use super::listener::Listener;
use super::wait::{wait_for, wait_until};

/// What a request does in the commit of a file, or to a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Stage,
    /// In a backlog, it also advances past the file before.
    Intend,
    Commit,
    Advance,
    /// Of a table's data file, or a block of one.
    Upload,
    CommitRows,
    CommitCompaction,
    Other,
}

pub struct Request {
    pub step: Step,
    pub method: String,
    /// The path and the query.
    pub target: String,
    pub checksum: Option<Checksum>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Checksum {
    Crc64,
    Md5,
}

#[derive(Clone)]
pub enum Fault {
    /// Answers with a status and an error code. Storage never sees the request.
    Refuse(u16, &'static str),
    /// Never answers. Storage never sees the request.
    Silence,
    /// Storage acts, and the connection closes without an answer.
    LoseReply,
    /// A bit of the body changes on its way.
    Damage,
    Hold(Moment, Gate),
    /// Storage acts, and its reply, head and all, is changed. A body must keep its length.
    Rewrite(fn(&str) -> String),
}

/// Whether storage has acted on a request by the time it is held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Before,
    After,
}

#[derive(Clone, Default)]
pub struct Gate(Arc<GateState>);

#[derive(Default)]
struct GateState {
    reached: OnceLock<()>,
    opened: OnceLock<()>,
    status: OnceLock<u16>,
}

impl Gate {
    #[track_caller]
    pub fn wait_reached(&self) {
        wait_until("a request to hold", || self.0.reached.get().is_some());
    }

    /// Lets the request go on, even if its sender is dead. Gives storage's answer.
    #[track_caller]
    pub fn open(&self) -> u16 {
        self.0.opened.get_or_init(|| ());
        *wait_for("storage to answer", || self.0.status.get())
    }

    fn pass(&self) {
        self.0.reached.get_or_init(|| ());
        self.0.opened.wait();
    }
}

type Rule = Box<dyn FnMut(&Request) -> Option<Fault> + Send>;

#[derive(Default)]
struct State {
    rule: Option<Rule>,
    faults: usize,
    /// Checkpoints whose last write had `pending` set.
    pending: HashSet<String>,
}

pub struct StorageProxy {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
    _listener: Listener,
}

impl StorageProxy {
    /// On the host that storage is on.
    pub fn start(storage: SocketAddr) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let host = storage.ip().to_string();
        let listener = Listener::start_on(&host, move |client| serve(client, storage, &shared));
        Self {
            address: listener.address,
            state,
            _listener: listener,
        }
    }

    /// Replaces the rule that picks each request's fault.
    pub fn inject(&self, rule: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        self.state.lock().unwrap().rule = Some(Box::new(rule));
    }

    /// Gives the fault to the next request of that step only.
    pub fn inject_once(&self, step: Step, fault: Fault) {
        let mut fault = Some(fault);
        self.inject(move |request| fault.take_if(|_| request.step == step));
    }

    pub fn hold(&self, moment: Moment, step: Step) -> Gate {
        let gate = Gate::default();
        self.inject_once(step, Fault::Hold(moment, gate.clone()));
        gate
    }

    pub fn heal(&self) {
        self.inject(|_| None);
    }

    /// How many requests have met a fault.
    pub fn faults(&self) -> usize {
        self.state.lock().unwrap().faults
    }
}

impl State {
    fn step_of(&mut self, head: &str, target: &str, body: &[u8]) -> Step {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let has = |parameter| query.split('&').any(|found| found == parameter);
        if !head.starts_with("PUT ") || has("restype=container") {
            Step::Other
        } else if path.contains("/part-ehc-") {
            Step::Upload
        } else if path.contains("/_delta_log/") {
            step_in_log(&String::from_utf8_lossy(body))
        } else if has("comp=block") {
            Step::Stage
        } else if path.ends_with(".avro") {
            Step::Commit
        } else if serde_json::from_slice::<serde_json::Value>(body)
            .is_ok_and(|json| !json["pending"].is_null())
        {
            self.pending.insert(path.to_owned());
            Step::Intend
        } else if self.pending.remove(path) {
            Step::Advance
        } else {
            Step::Other
        }
    }

    fn fault_for(&mut self, head: &str, body: &[u8]) -> Option<Fault> {
        let target = head.split(' ').nth(1)?.to_owned();
        let step = self.step_of(head, &target, body);
        let method = head.split(' ').next()?.to_owned();
        let has = |name| crc::header(head, name).is_some();
        let checksum = (has(crc::HEADER).then_some(Checksum::Crc64))
            .or(has("content-md5").then_some(Checksum::Md5));
        let fault = self.rule.as_mut()?(&Request {
            checksum,
            step,
            method,
            target,
        })?;
        self.faults += 1;
        Some(fault)
    }
}

fn step_in_log(entry: &str) -> Step {
    let has = |action| entry.contains(&format!("{{\"{action}\":"));
    match (has("add"), has("remove")) {
        (true, false) => Step::CommitRows,
        (true, true) => Step::CommitCompaction,
        _ => Step::Other,
    }
}

/// One request a connection.
fn serve(mut client: TcpStream, storage: SocketAddr, state: &Mutex<State>) -> io::Result<()> {
    let (head, mut body) = read_request(&client)?;
    let fault = state.lock().unwrap().fault_for(&head, &body);
    if let Some(Fault::Damage) = fault {
        *body.last_mut().unwrap() ^= 1;
    }
    let forward = || {
        let head = match crc::check(&head, &body) {
            Ok(head) => head,
            Err(code) => return Ok(refusal(400, code, &head)),
        };
        let mut upstream = TcpStream::connect(storage)?;
        upstream.write_all(format!("{head}connection: close\r\n\r\n").as_bytes())?;
        upstream.write_all(&body)?;
        let mut reply = Vec::new();
        upstream.read_to_end(&mut reply).map(|_| reply)
    };
    let reply = match fault {
        None | Some(Fault::Damage) => forward()?,
        Some(Fault::Refuse(status, code)) => refusal(status, code, &head),
        Some(Fault::Silence) => return io::copy(&mut client, &mut io::sink()).map(drop),
        Some(Fault::LoseReply) => return forward().map(drop),
        Some(Fault::Rewrite(change)) => change(&String::from_utf8_lossy(&forward()?)).into(),
        Some(Fault::Hold(moment, gate)) => {
            if moment == Moment::Before {
                gate.pass();
            }
            let reply = forward()?;
            gate.pass();
            let status = String::from_utf8_lossy(&reply[9..12]).parse().unwrap();
            gate.0.status.get_or_init(|| status);
            reply
        }
    };
    client.write_all(&reply)
}

/// The head comes without its closing empty line.
fn read_request(client: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(client);
    let (mut head, mut length) = (String::new(), 0);
    loop {
        let mut line = String::new();
        if reader.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if line == "\r\n" {
            let mut body = vec![0; length];
            return reader.read_exact(&mut body).map(|()| (head, body));
        }
        if let Some(value) = line.to_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().unwrap();
        }
        head += &line;
    }
}

fn refusal(status: u16, code: &str, head: &str) -> Vec<u8> {
    let body = format!(
        "<?xml version=\"1.0\"?><Error><Code>{code}</Code><Message>Injected</Message></Error>"
    );
    let length = body.len();
    let body = if head.starts_with("HEAD ") { "" } else { &body };
    format!(
        "HTTP/1.1 {status} {code}\r\nx-ms-error-code: {code}\r\ncontent-type: application/xml\r\n\
         content-length: {length}\r\nconnection: close\r\n\r\n{body}"
    )
    .into_bytes()
}
