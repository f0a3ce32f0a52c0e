//! Chooses which files to merge next.

use std::collections::BTreeMap;

use crate::table::data_file::LARGE_FILE;
use crate::table::log::LiveFile;
use crate::table::rows::Day;

/// While a day goes on, a file is merged only with its like: those under this size, once there are
/// this many. At the default interval a day has 288 commits, so most rows are rewritten only once.
const CLASSES: [(u64, usize); 3] = [(128 << 10, 32), (4 << 20, 300), (LARGE_FILE, 300)];
/// A quarter more than a large file, since merged rows compress better.
const ENOUGH_BYTES: u64 = LARGE_FILE / 4 * 5;
const MOST_FILES: usize = 2000;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Merge {
    pub day: Day,
    /// In the order of their rows.
    pub files: Vec<(String, LiveFile)>,
}

/// A day that `is_finished` ends with one small file at most.
pub(super) fn next_merge(
    files: &BTreeMap<String, LiveFile>,
    is_finished: impl Fn(Day) -> bool,
) -> Option<Merge> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (name, file) in files.iter().filter(|(name, _)| is_inside(name)) {
        let class = CLASSES.into_iter().find(|(most, _)| file.bytes < *most);
        if let Some((day, class)) = file.day.zip(class) {
            let class = (!is_finished(day)).then_some(class);
            groups.entry((day, class)).or_default().push((name, file));
        }
    }
    groups.into_iter().find_map(|((day, class), mut group)| {
        group.sort_by_key(|(_, file)| &file.first_enqueued);
        let (mut taken, mut bytes) = (Vec::new(), 0);
        for (name, file) in group.into_iter().take(MOST_FILES) {
            if bytes < ENOUGH_BYTES {
                bytes += file.bytes;
                taken.push((name.clone(), file.clone()));
            }
        }
        let enough = class.map_or(2, |(_, files)| files);
        (taken.len() >= enough || bytes >= ENOUGH_BYTES).then_some(Merge { day, files: taken })
    })
}

/// A log can name a file anywhere.
pub(super) fn is_inside(name: &str) -> bool {
    !name.contains([':', '\\']) && name.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn file(bytes: u64) -> LiveFile {
        LiveFile {
            day: Some(Day(1)),
            bytes,
            rows: None,
            rescued_rows: None,
            unparsed_rows: None,
            first_enqueued: None,
        }
    }

    /// Returns the bytes that were rewritten.
    fn merge_all(files: &mut BTreeMap<String, LiveFile>, is_finished: bool) -> u64 {
        let mut rewritten = 0;
        while let Some(merge) = next_merge(files, |_| is_finished) {
            let bytes = merge
                .files
                .iter()
                .map(|(name, _)| files.remove(name).unwrap().bytes)
                .sum();
            files.insert(format!("{}m", merge.files[0].0), file(bytes));
            rewritten += bytes;
        }
        rewritten
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..ProptestConfig::default() })]

        #[test]
        fn a_day_has_few_files_all_along_and_ends_with_one_small_one(
            usual in (12..27_u32).prop_map(|bits| 1_u64 << bits),
            shares in prop::collection::vec(1..8_u64, 1..700),
        ) {
            let (mut files, mut rewritten) = (BTreeMap::new(), 0);
            for (index, share) in shares.iter().enumerate() {
                files.insert(index.to_string(), file(usual * share / 4));
                rewritten += merge_all(&mut files, false);
                prop_assert!(files.values().filter(|it| it.bytes < LARGE_FILE).count() < 32 + 300 + 40);
            }
            rewritten += merge_all(&mut files, true);
            let bytes: u64 = files.values().map(|it| it.bytes).sum();
            prop_assert!(files.len() as u64 <= bytes / LARGE_FILE + 1);
            prop_assert!(rewritten <= 4 * bytes);
        }
    }
}
