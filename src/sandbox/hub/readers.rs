//! Who may read a partition: in each consumer group, one reader with an epoch or five without.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use crate::sandbox::refusal::{Condition, Refusal};

const MAX_WITHOUT_EPOCH: usize = 5;

/// A reader's place, given up when its link drops it.
#[derive(Debug)]
pub(in crate::sandbox) struct Seat {
    group: String,
    epoch: Option<i64>,
    eviction: OnceLock<Refusal>,
    silent: AtomicBool,
}

impl Seat {
    pub(in crate::sandbox) fn eviction(&self) -> Option<&Refusal> {
        self.eviction.get()
    }

    pub(in crate::sandbox) fn is_silent(&self) -> bool {
        self.silent.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(in crate::sandbox) struct Readers {
    seats: Vec<Weak<Seat>>,
    pub(in crate::sandbox) admitted: u64,
    pub(in crate::sandbox) epochs: Vec<i64>,
}

impl Readers {
    pub(in crate::sandbox) fn seated(&self) -> impl Iterator<Item = Arc<Seat>> {
        self.seats
            .iter()
            .filter_map(Weak::upgrade)
            .filter(|seat| seat.eviction().is_none())
    }

    pub(in crate::sandbox) fn admit(
        &mut self,
        group: &str,
        epoch: Option<i64>,
    ) -> Result<Arc<Seat>, Refusal> {
        let rivals: Vec<_> = self.seated().filter(|seat| seat.group == group).collect();
        if let Some(owner) = rivals
            .iter()
            .filter_map(|seat| seat.epoch)
            .find(|owner| Some(*owner) > epoch)
        {
            return Err(Condition::Stolen.because(format!(
                "A receiver with the higher epoch '{owner}' already exists. Use an epoch at least as high, or another consumer group."
            )));
        }
        if let Some(epoch) = epoch {
            let reason = format!(
                "A new receiver with the epoch '{epoch}' was created, so this one is disconnected."
            );
            for rival in rivals {
                rival
                    .eviction
                    .get_or_init(|| Condition::Stolen.because(&reason));
            }
            self.epochs.push(epoch);
        } else if rivals.len() >= MAX_WITHOUT_EPOCH {
            return Err(Condition::Quota.because(format!(
                "Exceeded the maximum number of allowed receivers per partition in a consumer group which is {MAX_WITHOUT_EPOCH}."
            )));
        }
        let seat = Arc::new(Seat {
            group: group.into(),
            epoch,
            eviction: OnceLock::new(),
            silent: AtomicBool::new(false),
        });
        self.seats.retain(|seat| seat.strong_count() > 0);
        self.seats.push(Arc::downgrade(&seat));
        self.admitted += 1;
        Ok(seat)
    }

    pub(super) fn evict_all(&self, reason: &Refusal) {
        for seat in self.seated() {
            seat.eviction.get_or_init(|| reason.clone());
        }
    }

    pub(in crate::sandbox) fn silence_all(&self) {
        for seat in self.seated() {
            seat.silent.store(true, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_equal_or_higher_epoch_takes_over_and_shuts_out_the_rest_of_its_group() {
        let mut readers = Readers::default();
        let plain = readers.admit("a", None).unwrap();
        let elsewhere = readers.admit("b", None).unwrap();
        let first = readers.admit("a", Some(1)).unwrap();
        for epoch in [None, Some(0)] {
            assert_eq!(
                readers.admit("a", epoch).unwrap_err().condition,
                Condition::Stolen
            );
        }
        assert!(first.eviction().is_none());
        let second = readers.admit("a", Some(1)).unwrap();
        let evicted = [&plain, &elsewhere, &first, &second].map(|seat| seat.eviction().is_some());
        assert_eq!(evicted, [true, false, true, false]);
        drop(second);
        assert!(readers.admit("a", None).is_ok());
    }

    #[test]
    fn a_sixth_reader_is_refused_until_one_leaves() {
        let mut readers = Readers::default();
        let mut seats: Vec<_> = (0..5).map(|_| readers.admit("a", None).unwrap()).collect();
        assert_eq!(
            readers.admit("a", None).unwrap_err().condition,
            Condition::Quota
        );
        seats.pop();
        assert!(readers.admit("a", None).is_ok());
    }
}
