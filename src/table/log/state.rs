//! Follows the log, so that what is in memory is only ever what the log has said.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use delta_kernel::snapshot::SnapshotRef;
use delta_kernel::{Engine, KernelResult, Snapshot};

use super::create::{check_site, create, has_log};
use super::kernel::Kernel;
use super::names::{LAST_CHECKPOINT, commit_name};
use super::objects::ROOT_URL;
use super::replay::{Fate, LiveFile, Replay};
use super::{schema, suitability};
use crate::fault::Fault;
use crate::storage::Object;
use crate::table::context::Context;
use crate::table::place::Places;
use crate::table::progress::Contents;
use crate::table::rows::Shape;

pub(crate) struct State {
    pub snapshot: SnapshotRef,
    pub shape: Shape,
    pub places: Places,
    /// By their names in the table's folder.
    pub files: BTreeMap<String, LiveFile>,
    /// The last commit. If another has its name, the table was deleted and made again.
    head: Option<Object>,
    /// `_last_checkpoint`. Once it moves, what we know of may be trimmed away.
    hint: Option<Bytes>,
}

pub(crate) struct Log {
    pub(super) cx: Arc<Context>,
    pub(super) kernel: Kernel,
    /// Absent after any failure, so that the next look starts afresh.
    pub(super) state: Option<State>,
}

/// What a writer would find, without writing anything. `None` if it would make the table.
pub(crate) fn inspect(cx: Arc<Context>) -> Result<Option<Contents>, Fault> {
    let log = Log::new(cx.clone());
    match cx.blocking.wait(has_log(&cx.folder))? {
        true => Ok(Some(log.load()?.contents(cx.folder.url()))),
        false => cx.blocking.wait(check_site(&cx.folder)).map(|()| None),
    }
}

impl Log {
    pub fn new(cx: Arc<Context>) -> Self {
        Self {
            kernel: Kernel::new(cx.folder.clone(), cx.blocking.clone()),
            cx,
            state: None,
        }
    }

    /// As of the last look, or else of a new one.
    pub fn state(&mut self) -> Result<&State, Fault> {
        match self.state {
            Some(ref state) => Ok(state),
            None => self.refresh(),
        }
    }

    /// Makes the table if there is none. While nothing has changed it takes three reads, and no listing.
    pub fn refresh(&mut self) -> Result<&State, Fault> {
        let known = self.state.as_ref().map(|it| it.snapshot.version());
        let followed = self.state.take().map(|state| self.follow(state));
        let state = match followed.transpose()?.flatten() {
            Some(state) if Some(state.snapshot.version()) == known => {
                return Ok(self.state.insert(state));
            }
            Some(state) => state,
            None => self.open()?,
        };
        Ok(self.keep(state))
    }

    fn keep(&mut self, state: State) -> &State {
        self.cx.progress.lock().contents = Some(state.contents(self.cx.folder.url()));
        self.state.insert(state)
    }

    fn open(&self) -> Result<State, Fault> {
        let (folder, blocking) = (&self.cx.folder, &self.cx.blocking);
        // To look for the hint first saves listing a long log.
        if blocking.wait(folder.look_up(LAST_CHECKPOINT))?.is_none()
            && !blocking.wait(has_log(folder))?
        {
            blocking.wait(check_site(folder))?;
            create(&self.kernel, &self.cx.settings)?;
        }
        self.load()
    }

    fn load(&self) -> Result<State, Fault> {
        let hint = self.read_hint()?;
        let snapshot = self
            .kernel
            .run(|engine| Snapshot::builder_for(ROOT_URL).build(engine))?;
        let state = State {
            snapshot: snapshot.clone(),
            shape: Shape::default(),
            places: Places::new(&self.cx.source.namespace),
            files: BTreeMap::new(),
            head: None,
            hint,
        };
        let replay = self
            .kernel
            .run(|engine| replay_all(engine, &snapshot, false))?;
        self.advance(state, snapshot, replay)
    }

    fn read_hint(&self) -> Result<Option<Bytes>, Fault> {
        self.cx
            .blocking
            .wait(self.cx.folder.read(LAST_CHECKPOINT, None))
    }

    /// `None` if the log must be read anew.
    fn follow(&self, state: State) -> Result<Option<State>, Fault> {
        let (folder, version) = (&self.cx.folder, state.snapshot.version());
        let (ours, next) = (commit_name(version), commit_name(version + 1));
        let (head, next, hint) = self.cx.blocking.wait(futures::future::try_join3(
            folder.look_up(&ours),
            folder.look_up(&next),
            folder.read(LAST_CHECKPOINT, None),
        ))?;
        if head.is_none() || head != state.head || hint != state.hint {
            return Ok(None);
        } else if next.is_none() {
            return Ok(Some(state));
        }
        let newer = Snapshot::builder_from(state.snapshot.clone());
        self.step_to(state, self.kernel.run(|engine| newer.build(engine))?)
    }

    fn step_to(&self, state: State, snapshot: SnapshotRef) -> Result<Option<State>, Fault> {
        let (from, segment) = (state.snapshot.version(), snapshot.log_segment());
        let commits = segment.listed.ascending_commit_files.iter().rev();
        let commits = Vec::from_iter(
            commits
                .take_while(|it| it.version > from)
                .map(|it| it.location.clone()),
        );
        if from + commits.len() as u64 != snapshot.version() {
            return Ok(None);
        }
        let replay = self.kernel.run(|engine| {
            let mut replay = Replay::default();
            for actions in
                engine
                    .json_handler()
                    .read_json_files(&commits, Replay::schema()?, None)?
            {
                replay.read(&*actions?, false)?;
            }
            Ok(replay)
        })?;
        self.advance(state, snapshot, replay).map(Some)
    }

    fn advance(
        &self,
        mut state: State,
        snapshot: SnapshotRef,
        replay: Replay,
    ) -> Result<State, Fault> {
        state.shape = schema::shape(&snapshot.schema());
        suitability::check(&self.kernel, &snapshot, &state.shape, &self.cx.settings)?;
        let name = commit_name(snapshot.version());
        state.head = self.cx.blocking.wait(self.cx.folder.look_up(&name))?;
        state.snapshot = snapshot;
        for (id, number) in replay.txns {
            state.places.read(&id, number);
        }
        for (name, fate) in replay.files {
            match fate {
                Fate::Live(file) => state.files.insert(name, file),
                Fate::Removed(_) => state.files.remove(&name),
            };
        }
        Ok(state)
    }

    /// Follows a commit of our own. If that fails, the commit stands all the same.
    pub(super) fn adopt(&mut self, snapshot: Option<SnapshotRef>) {
        let stepped = self
            .state
            .take()
            .zip(snapshot)
            .map(|(state, it)| self.step_to(state, it));
        if let Some(Ok(Some(state))) = stepped {
            self.keep(state);
        }
    }

    pub fn write_checkpoint(&mut self) -> Result<(), Fault> {
        if let Some(mut state) = self.state.take() {
            (_, state.snapshot) = self
                .kernel
                .run(|engine| state.snapshot.checkpoint(engine, None))?;
            state.hint = self.read_hint()?;
            self.state = Some(state);
        }
        Ok(())
    }

    /// The files that the log still names as removed, each with when, in milliseconds.
    pub fn removals(&mut self) -> Result<BTreeMap<String, Option<i64>>, Fault> {
        let snapshot = self.state()?.snapshot.clone();
        let replay = self
            .kernel
            .run(|engine| replay_all(engine, &snapshot, true));
        let replay = replay.inspect_err(|_| self.state = None)?;
        let removed = replay
            .files
            .into_iter()
            .filter_map(|(name, fate)| match fate {
                Fate::Removed(time) => Some((name, time)),
                Fate::Live(_) => None,
            });
        Ok(removed.collect())
    }
}

fn replay_all(
    engine: &dyn Engine,
    snapshot: &Snapshot,
    with_removals: bool,
) -> KernelResult<Replay> {
    let mut replay = Replay::default();
    for batch in snapshot
        .log_segment()
        .read_actions(engine, Replay::schema()?)?
    {
        let batch = batch?;
        replay.read(&*batch.actions, !batch.is_log_batch && !with_removals)?;
    }
    Ok(replay)
}

impl State {
    pub fn table_id(&self) -> &str {
        self.snapshot.table_configuration().metadata().id()
    }

    fn contents(&self, url: String) -> Contents {
        let sum = |count: fn(&LiveFile) -> Option<u64>| {
            (self.files.values()).try_fold(0_u64, |sum, file| sum.checked_add(count(file)?))
        };
        let with_gaps = self.places.known.iter().filter(|(_, it)| it.missing != 0);
        let missing = with_gaps.clone().map(|(_, it)| it.missing.unsigned_abs());
        Contents {
            url,
            version: self.snapshot.version(),
            files: self.files.len() as u64,
            bytes: sum(|it| Some(it.bytes)).unwrap_or(u64::MAX),
            columns: self.shape.width(),
            rows: sum(|it| it.rows),
            rescued_rows: sum(|it| it.rescued_rows),
            unparsed_rows: sum(|it| it.unparsed_rows),
            missing_events: missing.fold(0, u64::saturating_add),
            gaps: with_gaps.map(|(id, it)| (id.clone(), it.gap)).collect(),
        }
    }
}
