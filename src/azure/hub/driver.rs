//! Runs an AMQP connection over a socket, and lets tasks wait on its sessions.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use fe2o3_amqp_types::messaging::ApplicationProperties;
use fe2o3_amqp_types::primitives::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Notify;
use tokio::time::sleep;
use tokio_util::task::TaskTracker;

use super::socket::{Reading, Socket, Writing};
use crate::amqp::{Budget, Channel, Connection, Ending, Greeting, Purpose, Reply};
use crate::azure::root_cause;

/// Room for a few frames, and still within the cache.
pub(super) const READ_BYTES: usize = 256 << 10;
/// How long a finished connection's last words may take to be written.
const LINGER: Duration = Duration::from_millis(250);

/// A budget that several connections draw on.
pub(super) struct Memory {
    budget: Mutex<Budget>,
    freed: Notify,
}

impl Memory {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            budget: Mutex::new(Budget::new(limit, Instant::now())),
            freed: Notify::new(),
        })
    }
}

struct Shared {
    state: Mutex<State>,
    memory: Arc<Memory>,
    has_output: Notify,
    opened_or_ended: Notify,
}

struct State {
    connection: Connection,
    waiters: HashMap<Channel, Arc<Notify>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    /// Every change goes through here, which wakes whoever it concerns.
    fn with<T>(&self, act: impl FnOnce(&mut Connection, Instant, &mut Budget) -> T) -> T {
        let State {
            connection,
            waiters,
        } = &mut *lock(&self.state);
        let mut budget = lock(&self.memory.budget);
        let stage = |connection: &Connection| (connection.is_open(), connection.is_finished());
        let (was_spent, earlier_stage) = (budget.is_spent(), stage(connection));
        let outcome = act(connection, Instant::now(), &mut budget);
        for channel in connection.channels.take_changed() {
            waiters.get(&channel).inspect(|all| all.notify_waiters());
        }
        if stage(connection) != earlier_stage {
            self.opened_or_ended.notify_waiters();
        }
        if connection.has_output() || stage(connection) != earlier_stage {
            self.has_output.notify_one();
        }
        if was_spent && !budget.is_spent() {
            self.memory.freed.notify_waiters();
        }
        outcome
    }

    /// Safe to cancel.
    async fn until<T>(
        &self,
        changed: &Notify,
        mut look: impl FnMut(&mut Connection, Instant, &mut Budget) -> Option<T>,
    ) -> T {
        loop {
            let changed = changed.notified();
            match self.with(&mut look) {
                Some(found) => return found,
                None => changed.await,
            }
        }
    }

    async fn read(&self, mut socket: Reading) -> Ending {
        let (mut input, mut since_yield) = (Vec::with_capacity(READ_BYTES), 0);
        loop {
            self.pause_for_memory().await;
            match socket.read_buf(&mut input).await {
                Ok(0) => return Ending::broken("the connection was cut"),
                Ok(bytes) => since_yield += bytes,
                Err(error) => return Ending::Broken(root_cause(&error)),
            }
            let used = self.with(|connection, now, budget| connection.receive(&input, now, budget));
            input.drain(..used);
            if input.len() < READ_BYTES / 2 {
                input.shrink_to(READ_BYTES);
            }
            if since_yield >= READ_BYTES / 2 {
                // So that events are encoded while they are in the cache.
                since_yield = 0;
                tokio::task::yield_now().await;
            }
        }
    }

    /// Whoever is woken reads once, or the first connection in line would starve the others.
    async fn pause_for_memory(&self) {
        let freed = self.memory.freed.notified();
        if lock(&self.memory.budget).is_spent() {
            self.with(|connection, now, _| connection.set_paused(true, now));
            freed.await;
            self.with(|connection, now, _| connection.set_paused(false, now));
        }
    }

    /// Ends when all is said.
    async fn write(&self, mut socket: Writing) -> std::io::Result<()> {
        loop {
            let (output, is_finished) = {
                let connection = &mut lock(&self.state).connection;
                let output = connection.take_output(Instant::now());
                (output, connection.is_finished())
            };
            socket.write_all(&output).await?;
            socket.flush().await?;
            if is_finished {
                return socket.shutdown().await;
            }
            self.has_output.notified().await;
        }
    }

    fn tick(&self) -> Duration {
        self.with(Connection::tick)
    }

    async fn serve(&self, (reading, writing): Socket) {
        let keep_time = async {
            while !lock(&self.state).connection.is_finished() {
                sleep(self.tick()).await;
            }
            sleep(LINGER).await;
        };
        tokio::select! {
            ending = self.read(reading) => {
                self.with(|connection, _, budget| connection.cut(ending, budget));
            }
            // After a failed write, the peer's reason may still be there to read.
            Ok(()) = self.write(writing) => {}
            () = keep_time => {}
        }
    }
}

/// An open connection. It says goodbye when dropped.
pub(super) struct Driver(Arc<Shared>);

impl Driver {
    /// `sockets` learns when the socket is closed.
    pub async fn open(
        socket: Socket,
        greeting: Greeting,
        memory: Arc<Memory>,
        sockets: &TaskTracker,
    ) -> Result<Self, Ending> {
        let shared = Arc::new(Shared {
            state: Mutex::new(State {
                connection: Connection::new(greeting, Instant::now()),
                waiters: HashMap::new(),
            }),
            memory,
            has_output: Notify::new(),
            opened_or_ended: Notify::new(),
        });
        let (driver, is_open) = (Self(shared.clone()), sockets.token());
        tokio::spawn(async move {
            shared.serve(socket).await;
            drop(is_open);
            while Arc::strong_count(&shared) > 1 {
                sleep(shared.tick()).await;
            }
        });
        let opened = driver
            .0
            .until(&driver.0.opened_or_ended, |connection, _, _| {
                let ending = connection.channels.ending().cloned();
                ending.map(Err).or(connection.is_open().then_some(Ok(())))
            });
        opened.await?;
        Ok(driver)
    }

    /// How many sessions it can have, unless it is over.
    pub fn capacity(&self) -> Option<usize> {
        let connection = &lock(&self.0.state).connection;
        connection.is_open().then(|| connection.channels.capacity())
    }

    pub async fn attach(&self, purpose: Purpose) -> Result<Session, Ending> {
        let (shared, changed) = (self.0.clone(), Arc::new(Notify::new()));
        let channel = shared.with(|connection, now, _| connection.channels.begin(purpose, now))?;
        lock(&shared.state).waiters.insert(channel, changed.clone());
        let session = Session {
            shared,
            channel,
            changed,
        };
        let attached = session.until(|connection, _, _| {
            Some(connection.channels.is_attached(channel)).filter(|state| *state != Ok(false))
        });
        attached.await?;
        Ok(session)
    }

    pub fn close(&self) {
        self.0.with(Connection::close);
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.close();
    }
}

/// A session whose links are attached. It detaches them when dropped.
pub(super) struct Session {
    shared: Arc<Shared>,
    channel: Channel,
    changed: Arc<Notify>,
}

impl Session {
    async fn until<T>(
        &self,
        look: impl FnMut(&mut Connection, Instant, &mut Budget) -> Option<T>,
    ) -> T {
        self.shared.until(&self.changed, look).await
    }

    pub fn is_over(&self) -> bool {
        let channels = &lock(&self.shared.state).connection.channels;
        channels.is_attached(self.channel).is_err()
    }

    pub fn is_in_message(&self) -> bool {
        let channels = &lock(&self.shared.state).connection.channels;
        channels.is_in_message(self.channel)
    }

    pub fn last_excused(&self) -> Option<Instant> {
        let channels = &lock(&self.shared.state).connection.channels;
        channels.last_excused(self.channel, Instant::now())
    }

    /// Waits for messages, and hands them over for as long as `wants_more` says. Safe to cancel.
    pub async fn take(&self, mut wants_more: impl FnMut(Bytes) -> bool) -> Result<(), Ending> {
        let taken = self.until(|connection, now, budget| {
            let channels = &mut connection.channels;
            let taken = channels.take(self.channel, now, budget, &mut wants_more);
            Some(taken).filter(|taken| *taken != Ok(false))
        });
        taken.await.map(drop)
    }

    /// Any number may be asked at once.
    pub async fn ask(&self, request: (ApplicationProperties, Value)) -> Result<Reply, Ending> {
        let number = self.shared.with(|connection, now, budget| {
            connection.channels.ask(self.channel, request, now, budget)
        });
        let asked = Asked(self, number.ok_or(Ending::GivenUp)?);
        self.until(|connection, _, _| connection.channels.reply(self.channel, asked.1))
            .await
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        lock(&self.shared.state).waiters.remove(&self.channel);
        self.shared.with(|connection, now, budget| {
            connection.channels.release(self.channel, now, budget);
        });
    }
}

/// A request's number, forgotten even if its caller is cancelled.
struct Asked<'a>(&'a Session, u64);

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        let Self(session, number) = *self;
        let channels = &mut lock(&session.shared.state).connection.channels;
        channels.forget(session.channel, number);
    }
}
