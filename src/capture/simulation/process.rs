//! One worker process, and the network between it and the world.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rand::RngExt;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::audit;
use super::landing;
use super::world::{Shared, World};
use crate::archive::Loss;
use crate::capture::context::{HubContext, PartitionContext, ProcessContext};
use crate::capture::progress::{Claim, Origin};
use crate::capture::{
    Announcer, Clock, CommittedFile, MemoryBudget, Notice, Observer, Presence, Settings,
    SharedProgress, Trigger, capture_partition,
};
use crate::fault::{Fault, Reason};

#[derive(Clone)]
pub(super) struct Process {
    pub world: Shared,
    pub progress: SharedProgress,
    pub stop: CancellationToken,
    /// Cancelled to kill it, and when it exits.
    pub dead: CancellationToken,
    /// Its partition's task ends where it is, and the process lives on.
    pub drop_partition: CancellationToken,
    /// The last that it has tried to write.
    pub claim: Arc<Mutex<Option<String>>>,
    skew: SignedDuration,
    paused_until: Arc<Mutex<Instant>>,
    audited_through: Arc<Mutex<Option<Timestamp>>>,
}

/// What becomes of a request.
enum Fate {
    Answered,
    Refused,
    ReplyLost,
    /// It takes effect long after its sender has given up, or died.
    Delayed(Duration),
}

impl Process {
    pub fn new(world: &Shared, skew: SignedDuration) -> Self {
        Self {
            world: world.clone(),
            progress: SharedProgress::default(),
            stop: CancellationToken::new(),
            dead: CancellationToken::new(),
            drop_partition: CancellationToken::new(),
            claim: Arc::default(),
            skew,
            paused_until: Arc::new(Mutex::new(Instant::now())),
            audited_through: Arc::default(),
        }
    }

    pub fn start(&self, settings: Settings) {
        let mut world = self.world.lock();
        // Blocks of a few events, so that files are staged in several.
        let budget = MemoryBudget {
            block_bytes: world.profile.block_bytes,
            pool_bytes: world.profile.pool_bytes,
        };
        let this = Arc::new(self.clone());
        let presence = Presence::new(this.clone(), "process".into(), world.dice.random());
        let process = ProcessContext {
            use_threads: false,
            ..ProcessContext::new(this.clone(), presence.clone(), budget)
        };
        if world.profile.has_neighbour {
            let (share, this) = (process.memory.share(), self.clone());
            tokio::spawn(self.dead.clone().run_until_cancelled_owned(async move {
                loop {
                    share.admit(sleep(Duration::from_secs(10))).await;
                    this.world.lock().note("neighbour had room", ());
                }
            }));
        }
        let active_since = world.profile.is_active_elsewhere.then(|| world.now());
        let hub = HubContext {
            settings,
            source: this.clone(),
            storage: this.clone(),
            announcer: world.profile.announces.then(|| this.clone() as _),
            observer: this,
            cleanup_policy: None,
            active_since: active_since.map_or_else(OnceLock::new, OnceLock::from),
            stop: self.stop.clone(),
        };
        let cx = PartitionContext::new(
            process.into(),
            hub.into(),
            "0".into(),
            self.progress.clone(),
            world.dice.random(),
        );
        let (this, shows, start) = (self.clone(), presence.clone(), world.profile.start);
        let partition = async move {
            let work = Box::pin(capture_partition(cx, start));
            if this
                .drop_partition
                .run_until_cancelled(work)
                .await
                .is_none()
            {
                let _another_partition = shows.show("another".into());
                this.stop.cancelled().await;
            }
        };
        let work = async move { presence.beside(partition).await };
        let dead = self.dead.clone();
        tokio::spawn(async move {
            dead.run_until_cancelled(work).await;
            dead.cancel();
        });
    }

    pub fn pause(&self, world: &mut World) {
        let length = world.up_to(30_000);
        world.note("pause", length);
        *self.paused_until.lock().unwrap() = Instant::now() + length;
    }

    /// Each call passes here on its way out and on its way back, so any await can be the last.
    pub async fn cross_network(&self) {
        let latency = {
            let world = &mut *self.world.lock();
            let complete_through = self.progress.read().complete_through;
            if std::mem::replace(&mut *self.audited_through.lock().unwrap(), complete_through)
                != complete_through
            {
                audit::complete_through(world, complete_through);
            }
            if world.strikes(world.profile.crashes) {
                world.note("crash", ());
                self.dead.cancel();
            } else if world.strikes(world.profile.pauses) {
                self.pause(world);
            }
            let slowest = if world.calm { 5 } else { world.profile.latency };
            world.up_to(slowest)
        };
        let paused_until = *self.paused_until.lock().unwrap();
        sleep_until(paused_until.max(Instant::now() + latency)).await;
        if self.dead.is_cancelled() {
            std::future::pending().await
        }
    }

    pub async fn call<T>(
        &self,
        reason: Reason,
        effect: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> Result<T, Fault> {
        self.cross_network().await;
        let answer = match self.fate() {
            Fate::Answered => Some(effect(&mut self.world.lock())),
            Fate::Refused => None,
            Fate::ReplyLost => {
                let mut world = self.world.lock();
                world.note("lost reply", ());
                effect(&mut world);
                None
            }
            Fate::Delayed(delay) => {
                let world = self.world.clone();
                tokio::spawn(async move {
                    sleep(delay).await;
                    let mut world = world.lock();
                    world.note("late landing", delay);
                    effect(&mut world);
                });
                None
            }
        };
        self.cross_network().await;
        answer.ok_or_else(|| Fault::new(reason, "simulated"))
    }

    fn fate(&self) -> Fate {
        let world = &mut *self.world.lock();
        if !world.strikes(world.profile.failures) {
            return Fate::Answered;
        }
        match world.dice.random_range(0..4) {
            0 => Fate::Refused,
            1 => Fate::ReplyLost,
            2 => Fate::Delayed(world.up_to(1000)),
            _ => Fate::Delayed(world.up_to(20_000)),
        }
    }
}

impl Clock for Process {
    fn now(&self) -> Timestamp {
        self.world.lock().now() + self.skew
    }
}

#[async_trait::async_trait]
impl Announcer for Process {
    async fn announce(&self, _: &str, _: &str, notice: &Notice) -> Result<(), Fault> {
        let notice = notice.clone();
        landing::notice(&mut self.world.lock(), &notice);
        let deliver = move |world: &mut World| {
            let is_down = world.strikes(world.profile.endpoint_failures);
            (!is_down).then(|| world.announced.push(notice))
        };
        let delivered = self.call(Reason::NotificationFailed, deliver).await?;
        delivered.ok_or_else(|| Fault::new(Reason::NotificationFailed, "simulated"))
    }
}

impl Observer for Process {
    fn claimed(&self, _: &str, claim: &Claim) {
        let what = match claim.origin {
            Origin::OwnFile(_) => "went on after an own file",
            _ => "claim",
        };
        self.world.lock().note(what, claim);
    }

    fn committed(&self, _: &str, file: &CommittedFile) {
        let what = match file.trigger {
            _ if file.events == 0 => "empty file",
            Trigger::Size => "size cut",
            Trigger::Time | Trigger::Shutdown => "other cut",
        };
        self.world.lock().note(what, &file.name);
    }

    fn lost(&self, _: &str, loss: &Loss) {
        self.world.lock().note("loss", loss);
    }

    fn failed(&self, _: &str, fault: &Fault, _: bool) {
        let what = match fault.reason {
            Reason::NameConflict => "name conflict",
            Reason::OwnedByAnother => "fenced",
            _ => "fault",
        };
        let mut world = self.world.lock();
        world.note(what, fault);
        if fault.reason == Reason::InternalError {
            world.bugs.push(fault.clone());
        }
    }
}
