//! The memory that all partitions share for events in hand and for blocks. It follows the traffic.
//!
//! A partition takes events from its link only while there is room. Half-full blocks alone could
//! use that up for good, so once they hold two thirds of it, one is staged: the largest, weighed by
//! its age. A busy partition's is large but young, and will soon be full anyway.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use bytes::Bytes;
use tokio::time::Instant;

use super::memory::MemoryBudget;
use super::spares::Spares;

#[derive(Clone)]
pub(crate) struct MemoryPool {
    state: Arc<Mutex<State>>,
    pub block_bytes: usize,
}

#[derive(Default)]
struct State {
    size: usize,
    /// In open files. Only their partitions can free it.
    filling: usize,
    /// On its way into a file or to storage, and so about to be freed.
    moving: usize,
    /// They go as soon as their room is needed.
    spares: Spares,
    /// How many partitions have something filling.
    fillers: usize,
    partitions: BTreeMap<u64, Partition>,
    /// Those that wait for room, by their tickets.
    queue: BTreeMap<u64, u64>,
    last_number: u64,
}

#[derive(Default)]
struct Partition {
    filling: usize,
    /// When its block was begun.
    since: Option<Instant>,
    /// Present while it is idle in [`PoolShare::admit`].
    waker: Option<Waker>,
    /// Kept until its turn has come, through any number of waits.
    ticket: Option<u64>,
    last_held_up: Option<Instant>,
}

/// One partition's access to the pool.
pub(crate) struct PoolShare {
    pub pool: MemoryPool,
    id: u64,
}

pub(crate) enum Admitted<T> {
    Delivery(T),
    /// The partition must stage what it has filling.
    MakeRoom,
}

/// Counts as in use until it is dropped.
pub(crate) struct Charge {
    pool: MemoryPool,
    bytes: usize,
}

impl MemoryPool {
    pub fn new(budget: MemoryBudget) -> Self {
        let state = State {
            size: budget.pool_bytes,
            ..State::default()
        };
        Self {
            state: Arc::new(Mutex::new(state)),
            block_bytes: budget.block_bytes,
        }
    }

    pub fn share(&self) -> PoolShare {
        let mut state = self.lock();
        let id = state.next_number();
        state.partitions.insert(id, Partition::default());
        PoolShare {
            pool: self.clone(),
            id,
        }
    }

    pub fn charge(&self, bytes: usize) -> Charge {
        let mut state = self.lock();
        state.moving += bytes;
        state.shed_spares();
        Charge {
            pool: self.clone(),
            bytes,
        }
    }

    /// The block counts as in use for as long as anything refers to it.
    pub fn charge_block(&self, block: Vec<u8>) -> Bytes {
        struct Charged {
            block: Vec<u8>,
            charge: Option<Charge>,
        }
        impl Drop for Charged {
            fn drop(&mut self) {
                if let Some(pool) = self.charge.take().map(|charge| charge.pool.clone()) {
                    pool.keep_spare(std::mem::take(&mut self.block));
                }
            }
        }
        impl AsRef<[u8]> for Charged {
            fn as_ref(&self) -> &[u8] {
                &self.block
            }
        }
        let charge = Some(self.charge(block.capacity()));
        Bytes::from_owner(Charged { block, charge })
    }

    /// With room for what goes past a block's size before it is seen to be full.
    pub fn whole_block_bytes(&self) -> usize {
        self.block_bytes + self.block_bytes / 8
    }

    pub fn empty_block(&self) -> Vec<u8> {
        let spare = self.lock().spares.take();
        spare.unwrap_or_else(|| Vec::with_capacity(self.whole_block_bytes()))
    }

    fn keep_spare(&self, block: Vec<u8>) {
        if block.capacity() == self.whole_block_bytes() {
            let mut state = self.lock();
            state.spares.keep(block);
            state.shed_spares();
        }
    }

    /// Whether a whole block can be set aside before it is filled.
    pub fn is_roomy(&self) -> bool {
        let state = self.lock();
        state.filling + self.block_bytes <= state.size / 3
    }

    pub fn is_half_free(&self) -> bool {
        let state = self.lock();
        state.filling + state.moving <= state.size / 2
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PoolShare {
    /// Runs `delivery` only while there is room, so what it gives must be charged at once. Safe to
    /// cancel, if that is.
    pub async fn admit<T>(&self, delivery: impl Future<Output = T>) -> Admitted<T> {
        struct Waiting<'a>(&'a PoolShare);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                self.0.pool.lock().stop_waiting(self.0.id);
            }
        }
        let (_waiting, mut delivery) = (Waiting(self), std::pin::pin!(delivery));
        poll_fn(|task| {
            let turn = self.pool.lock().turn(self.id, task.waker());
            match turn {
                Turn::Go => delivery.as_mut().poll(task).map(Admitted::Delivery),
                Turn::MakeRoom => Poll::Ready(Admitted::MakeRoom),
                Turn::Wait => Poll::Pending,
            }
        })
        .await
    }

    pub fn is_awaited_by_others(&self) -> bool {
        self.pool.lock().queue.values().any(|id| *id != self.id)
    }

    /// Whether its turn is still to come, so that events may lie unseen on its link.
    pub fn is_held_up(&self) -> bool {
        let state = self.pool.lock();
        (state.partitions.get(&self.id)).is_some_and(|it| it.ticket.is_some())
    }

    /// When it was last kept waiting for room.
    pub fn last_held_up(&self) -> Option<Instant> {
        self.pool.lock().partitions.get(&self.id)?.last_held_up
    }

    /// What its open file takes now.
    pub fn set_filling(&self, bytes: usize) {
        self.pool.lock().set_filling(self.id, bytes);
    }
}

impl Drop for PoolShare {
    fn drop(&mut self) {
        self.set_filling(0);
        self.pool.lock().partitions.remove(&self.id);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let mut state = self.pool.lock();
        state.moving -= self.bytes;
        state.wake_next();
    }
}

enum Turn {
    Go,
    MakeRoom,
    Wait,
}

impl State {
    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn has_room(&self) -> bool {
        self.filling + self.moving < self.size
    }

    fn shed_spares(&mut self) {
        let free = self.size.saturating_sub(self.filling + self.moving);
        self.spares.shrink_to(free);
    }

    /// Who must stage. One far below the mean is spared, since a larger one will soon be idle.
    fn victim(&self) -> Option<u64> {
        let most_filling = self.size / 3 * 2;
        if self.filling <= most_filling {
            return None;
        }
        let (least, now) = (most_filling / (2 * self.fillers), Instant::now());
        let weight = |it: &Partition| {
            let age = it.since.map_or(0, |since| (now - since).as_millis());
            it.filling as u128 * (age + 1)
        };
        let all = self.partitions.iter();
        let idle = all.filter(|(_, it)| it.waker.is_some() && it.filling > least);
        idle.max_by_key(|(_, it)| weight(it)).map(|(id, _)| *id)
    }

    fn turn(&mut self, id: u64, waker: &Waker) -> Turn {
        let (has_room, number) = (self.has_room(), self.next_number());
        let Some(partition) = self.partitions.get_mut(&id) else {
            return Turn::Go;
        };
        partition.waker = Some(waker.clone());
        if !has_room {
            self.queue
                .insert(*partition.ticket.get_or_insert(number), id);
            partition.last_held_up = Some(Instant::now());
        } else if let Some(ticket) = partition.ticket.take() {
            self.queue.remove(&ticket);
            partition.last_held_up = Some(Instant::now());
        }
        if self.victim() == Some(id) {
            return Turn::MakeRoom;
        }
        self.wake_next();
        if has_room { Turn::Go } else { Turn::Wait }
    }

    fn stop_waiting(&mut self, id: u64) {
        if let Some(partition) = self.partitions.get_mut(&id) {
            partition.waker = None;
            partition
                .ticket
                .inspect(|ticket| _ = self.queue.remove(ticket));
        }
        self.wake_next();
    }

    fn set_filling(&mut self, id: u64, bytes: usize) {
        let Some(partition) = self.partitions.get_mut(&id) else {
            return;
        };
        let before = std::mem::replace(&mut partition.filling, bytes);
        if before == 0 || bytes < before / 2 {
            partition.since = Some(Instant::now());
        }
        self.filling = self.filling - before + bytes;
        self.fillers = self.fillers - usize::from(before > 0) + usize::from(bytes > 0);
        self.shed_spares();
        self.wake_next();
    }

    /// Each that is woken wakes the next, so a release doesn't wake hundreds for one place.
    fn wake_next(&self) {
        let first = self.queue.values().next().filter(|_| self.has_room());
        for id in first.copied().into_iter().chain(self.victim()) {
            let waker = self.partitions.get(&id).and_then(|it| it.waker.as_ref());
            waker.inspect(|waker| waker.wake_by_ref());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};
    use std::time::Duration;

    use futures::FutureExt;
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};
    use tokio::time::{sleep, timeout};

    use super::*;

    fn pool(pool_bytes: usize) -> MemoryPool {
        MemoryPool::new(MemoryBudget {
            pool_bytes,
            block_bytes: 400,
        })
    }

    /// A partition with `events` of `size` to read, whose blocks take a second. Gives their sizes.
    async fn copy(share: PoolShare, events: usize, size: usize, gap: Duration) -> Vec<usize> {
        let (mut left, mut filling, mut blocks) = (events, 0, Vec::new());
        while left > 0 {
            let delivery = share.admit(sleep(gap)).await;
            if matches!(delivery, Admitted::Delivery(())) {
                (left, filling) = (left - 1, filling + size);
                share.set_filling(filling);
                let state = share.pool.lock();
                assert!(state.filling + state.moving < state.size + size);
            }
            if filling >= 400 || matches!(delivery, Admitted::MakeRoom) {
                let charge = share.pool.charge(filling);
                blocks.push(std::mem::take(&mut filling));
                share.set_filling(0);
                tokio::spawn(sleep(Duration::from_secs(1)).map(|()| drop(charge)));
            }
        }
        blocks
    }

    #[tokio::test(start_paused = true)]
    async fn any_crowd_gets_through_within_the_pool_and_leaves_it_empty() {
        for seed in 0..20 {
            let mut dice = StdRng::seed_from_u64(seed);
            let pool = pool(dice.random_range(1..5000));
            let mut partitions = tokio::task::JoinSet::new();
            for _ in 0..dice.random_range(1..200) {
                let size = dice.random_range(1..=[10, 100, 1000][seed as usize % 3]);
                let gap = Duration::from_millis(dice.random_range(0..50));
                partitions.spawn(copy(pool.share(), 30, size, gap));
            }
            let all = timeout(Duration::from_secs(100_000), partitions.join_all());
            all.await.expect("a deadlock");
            sleep(Duration::from_secs(2)).await;
            let state = pool.lock();
            assert_eq!((state.filling, state.moving, state.fillers), (0, 0, 0));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn busy_partitions_get_whole_blocks_beside_many_quiet_ones_which_stage_none() {
        let pool = pool(12_000);
        let spawn = |events, size, gap| {
            tokio::spawn(copy(pool.share(), events, size, Duration::from_millis(gap)))
        };
        let quiet = Vec::from_iter((0..396).map(|_| spawn(10, 1, 10_000)));
        let busy = Vec::from_iter((0..4).map(|_| spawn(2000, 20, 10)));
        for blocks in busy {
            assert_eq!(blocks.await.unwrap(), [400; 100]);
        }
        for blocks in quiet {
            assert_eq!(blocks.await.unwrap(), [0; 0]);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn they_do_so_too_once_many_trickles_have_filled_the_pool() {
        let pool = pool(30_000);
        let spawn = |events, size, gap| {
            tokio::spawn(copy(pool.share(), events, size, Duration::from_millis(gap)))
        };
        let trickles = Vec::from_iter((0..396).map(|index| spawn(300, 1, 1000 + index)));
        sleep(Duration::from_secs(120)).await;
        for blocks in Vec::from_iter((0..4).map(|_| spawn(2000, 20, 20))) {
            assert_eq!(blocks.await.unwrap(), [400; 100]);
        }
        for blocks in trickles {
            assert!(!blocks.await.unwrap().is_empty());
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_largest_is_woken_to_stage_though_its_link_is_silent() {
        let pool = pool(300);
        let idle = |bytes| {
            let share = pool.share();
            share.set_filling(bytes);
            tokio::spawn(async move { _ = share.admit(pending::<()>()).await })
        };
        let (small, large) = (idle(70), idle(120));
        sleep(Duration::from_secs(1)).await;
        assert!(!small.is_finished() && !large.is_finished());
        let busy = pool.share();
        busy.set_filling(20);
        sleep(Duration::from_secs(1)).await;
        assert!(!small.is_finished() && large.is_finished());
    }

    #[test]
    fn a_block_that_was_sent_is_used_again_unless_its_room_is_needed() {
        let spare_beside = |in_use| {
            let pool = pool(1000);
            let mut block = pool.empty_block();
            block.push(1);
            drop(pool.charge_block(block));
            let _charge = pool.charge(in_use);
            let spare = pool.lock().spares.take();
            spare.map(|block| (block.len(), block.capacity()))
        };
        assert_eq!([550, 551].map(spare_beside), [Some((0, 450)), None]);
    }

    #[test]
    fn the_next_empty_block_is_the_spare_one() {
        let pool = pool(1000);
        let block = pool.empty_block();
        let place = block.as_ptr();
        drop(pool.charge_block(block));
        let again = pool.empty_block();
        assert_eq!(again.as_ptr(), place);
        assert_eq!(pool.lock().spares.take(), None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_wait_that_was_interrupted_keeps_its_place() {
        let pool = pool(100);
        let (all, first, second) = (pool.charge(100), pool.share(), pool.share());
        assert!(first.admit(ready(())).now_or_never().is_none());
        let take_all = |share: PoolShare| {
            tokio::spawn(async move {
                share.admit(ready(())).await;
                share.pool.charge(100)
            })
        };
        let (second, first) = (take_all(second), take_all(first));
        sleep(Duration::from_secs(1)).await;
        drop(all);
        sleep(Duration::from_secs(1)).await;
        assert!(first.is_finished() && !second.is_finished());
    }
}
