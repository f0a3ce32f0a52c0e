//! How a worker's memory limit is divided.

use crate::archive::Encoding;

/// Storage bills by the call, and larger blocks gain little.
const LARGEST_BLOCK: usize = 4 << 20;
/// The largest size limit must fit in a blob's 50,000 blocks.
const SMALLEST_BLOCK: usize = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemoryBudget {
    /// For all partitions together.
    pub pool_bytes: usize,
    /// What a partition stages at a time, unless the pool runs short.
    pub block_bytes: usize,
}

impl MemoryBudget {
    /// The pool and [`Self::for_reading_ahead`] take under half of the limit. The rest is for the
    /// program, the allocator's slack, and the copies of an event that are made while it is encoded.
    pub fn of(memory_limit: u64) -> Self {
        let pool_bytes = usize::try_from(memory_limit / 4).unwrap_or(usize::MAX);
        Self {
            pool_bytes,
            block_bytes: (pool_bytes / 8).clamp(SMALLEST_BLOCK, LARGEST_BLOCK),
        }
    }

    /// How many blocks may be compressed at a time. Each takes several times its size, outside the pool.
    pub fn most_compressors(self) -> usize {
        (self.pool_bytes / (8 * LARGEST_BLOCK)).max(1)
    }

    /// The limit below which a backlog into slow storage would break it, since the program, the
    /// connections and the events in hand don't shrink with it. Fitted to `make bench-memory`.
    pub fn least_limit(encoding: Encoding, partitions: usize, event_bytes: u64) -> u64 {
        // The first partitions cost more: they bring connections, threads, or the largest row groups.
        let (base_mib, mib_for_first_4, kib_for_first_32, kib_each, copies_of_event) =
            match encoding {
                Encoding::Avro | Encoding::JsonLines => (36, 2, 594, 150, 3.5),
                Encoding::AvroDeflate => (52, 8, 400, 150, 6.5),
                Encoding::Parquet => (36, 18, 180, 220, 6.5),
            };
        let partitions = partitions as u64;
        let kib = ((base_mib + mib_for_first_4 * partitions.min(4)) << 10)
            + kib_for_first_32 * partitions.min(32)
            + 170 * partitions.min(256)
            + kib_each * partitions;
        let events = 16 + (copies_of_event * partitions.min(16) as f64) as u64;
        (kib << 10) + events.saturating_mul(event_bytes)
    }

    /// For events that the hub has sent ahead. All partitions draw on this together.
    pub fn for_reading_ahead(memory_limit: u64) -> usize {
        usize::try_from(memory_limit / 6).unwrap_or(usize::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: u64 = 512 << 20;

    #[test]
    fn the_default_limit_serves_the_largest_events_of_a_shared_tier_and_the_most_partitions() {
        for encoding in [
            Encoding::Avro,
            Encoding::AvroDeflate,
            Encoding::Parquet,
            Encoding::JsonLines,
        ] {
            assert!(MemoryBudget::least_limit(encoding, 400, 1 << 20) <= LIMIT);
            assert!(MemoryBudget::least_limit(encoding, 1024, 1 << 10) <= LIMIT);
        }
    }

    #[test]
    fn the_least_limit_is_above_the_measured_peaks_that_come_nearest_to_it() {
        for (encoding, partitions, peak_mib) in [
            (Encoding::Avro, 4, 47),
            (Encoding::Parquet, 256, 199),
            (Encoding::Parquet, 1024, 333),
        ] {
            let least = MemoryBudget::least_limit(encoding, partitions, 1 << 10);
            assert!(least > peak_mib << 20, "{encoding:?} on {partitions}");
        }
    }

    #[test]
    fn a_small_limit_compresses_one_block_at_a_time() {
        let at_a_time = |limit| MemoryBudget::of(limit).most_compressors();
        assert_eq!([LIMIT, 128 << 20, 1].map(at_a_time), [4, 1, 1]);
    }

    #[test]
    fn blocks_are_4_mib_from_a_limit_of_128_on() {
        let block_bytes = |limit| MemoryBudget::of(limit).block_bytes;
        assert_eq!(
            [LIMIT, 128 << 20, 64 << 20].map(block_bytes),
            [4 << 20, 4 << 20, 2 << 20]
        );
    }
}
