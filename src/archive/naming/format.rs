//! The names of files.

use std::ops::Range;

use jiff::{Timestamp, tz::TimeZone};

use super::pattern::{ParsedName, Pattern, Slot};
use crate::archive::format::Encoding;

const TOKENS: [(&str, Part); 9] = [
    ("{Namespace}", Part::Namespace),
    ("{EventHub}", Part::EventHub),
    ("{PartitionId}", Part::Partition),
    ("{Year}", Part::Time("%Y", 0..4)),
    ("{Month}", Part::Time("%m", 4..6)),
    ("{Day}", Part::Time("%d", 6..8)),
    ("{Hour}", Part::Time("%H", 8..10)),
    ("{Minute}", Part::Time("%M", 10..12)),
    ("{Second}", Part::Time("%S", 12..14)),
];

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Literal(char),
    Namespace,
    EventHub,
    Partition,
    /// Its format, and which digits of `YYYYMMDDhhmmss` that gives.
    Time(&'static str, Range<usize>),
}

/// An `archiveNameFormat`, for one hub.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NameFormat {
    text: String,
    parts: Vec<Part>,
    namespace: String,
    event_hub: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("archiveNameFormat lacks {0}, so files would share names. Add it")]
pub(crate) struct MissingToken(&'static str);

impl NameFormat {
    pub fn new(format: &str, namespace: &str, event_hub: &str) -> Result<Self, MissingToken> {
        let mut parts = Vec::new();
        let mut rest = format;
        while let Some(first) = rest.chars().next() {
            let (length, part) = match TOKENS.iter().find(|(token, _)| rest.starts_with(token)) {
                Some((token, part)) => (token.len(), part.clone()),
                None => (
                    first.len_utf8(),
                    Part::Literal(if first == '\\' { '/' } else { first }),
                ),
            };
            parts.push(part);
            rest = &rest[length..];
        }
        match TOKENS.iter().find(|(_, part)| !parts.contains(part)) {
            Some((token, _)) => Err(MissingToken(token)),
            None => Ok(Self {
                text: format.into(),
                parts,
                namespace: namespace.into(),
                event_hub: event_hub.into(),
            }),
        }
    }

    /// Each format once, in the order of its first use. One that lacks a token can't have named a file.
    pub fn history<'a>(
        texts: impl IntoIterator<Item = &'a String>,
        namespace: &str,
        event_hub: &str,
    ) -> Vec<Self> {
        let mut formats = Vec::new();
        for text in texts {
            let format = Self::new(text, namespace, event_hub).ok();
            formats.extend(format.filter(|it| !formats.contains(it)));
        }
        formats
    }

    /// The [`history`](Self::history) that leads up to this format.
    pub fn after<'a>(&'a self, earlier: impl Iterator<Item = &'a String>) -> Vec<Self> {
        Self::history(
            earlier.chain([&self.text]),
            &self.namespace,
            &self.event_hub,
        )
    }

    /// As the user wrote it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Another format, for the same hub.
    pub fn with_text(&self, format: &str) -> Result<Self, MissingToken> {
        Self::new(format, &self.namespace, &self.event_hub)
    }

    pub fn name(&self, partition: &str, time: Timestamp, encoding: Encoding) -> String {
        let time = TimeZone::UTC.to_datetime(time);
        let mut name = String::new();
        for part in &self.parts {
            match part {
                Part::Literal(character) => name.push(*character),
                Part::Namespace => name.push_str(&self.namespace),
                Part::EventHub => name.push_str(&self.event_hub),
                Part::Partition => name.push_str(partition),
                Part::Time(format, _) => name.push_str(&time.strftime(format).to_string()),
            }
        }
        name + "." + encoding.extension()
    }

    /// `None` unless [`name`](Self::name) could have given it.
    pub fn parse(&self, name: &str) -> Option<ParsedName> {
        self.pattern(None).parse(name)
    }

    /// Parses the ends of paths, for any hub. Where nothing divides a hub's name from a partition's
    /// ID, it may give digits of one to the other.
    pub(in crate::archive) fn recogniser(
        format: &str,
    ) -> anyhow::Result<impl Fn(&str) -> Option<(String, ParsedName)>> {
        let parts = Self::new(format, "", "")?.parts;
        let (mut expression, mut groups) = (String::new(), Vec::new());
        for part in &parts {
            expression += &match part {
                Part::Literal(character) => regex_lite::escape(&character.to_string()),
                Part::Namespace | Part::EventHub => {
                    groups.push(part.clone());
                    "([^/]+?)".into()
                }
                Part::Partition => r"\d{1,4}".into(),
                Part::Time(_, digits) => format!(r"\d{{{}}}", digits.len()),
            };
        }
        let expression = regex_lite::Regex::new(&format!(r"/{expression}\.\w+$"))?;
        Ok(move |path: &str| {
            let found = expression.captures(path)?;
            let group =
                |part| Some(found[groups.iter().position(|it| *it == part)? + 1].to_owned());
            let format = Self {
                text: String::new(),
                parts: parts.clone(),
                namespace: group(Part::Namespace)?,
                event_hub: group(Part::EventHub)?,
            };
            let name = format.parse(&found[0][1..])?;
            Some((format!("{}/{}", format.namespace, format.event_hub), name))
        })
    }

    pub(in crate::archive) fn pattern(&self, partition: Option<&str>) -> Pattern {
        Pattern::new(partition, |id| {
            let mut slots = Vec::new();
            for part in &self.parts {
                match part {
                    Part::Literal(character) => slots.push(Slot::Literal(*character)),
                    Part::Namespace => slots.extend(self.namespace.chars().map(Slot::Literal)),
                    Part::EventHub => slots.extend(self.event_hub.chars().map(Slot::Literal)),
                    Part::Partition => slots.extend(id),
                    Part::Time(_, digits) => slots.extend(digits.clone().map(Slot::Time)),
                }
            }
            slots
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn name(format: &str) -> Result<String, MissingToken> {
        let time = "2026-01-02T03:04:05.999Z".parse().unwrap();
        Ok(NameFormat::new(format, "ns", "{Year}")?.name("7", time, Encoding::AvroDeflate))
    }

    #[test]
    fn tokens_are_padded_repeatable_and_never_expanded_twice() {
        let format = r"é%Y\{Year}{Month}{Day}/{Namespace}_{EventHub}/p={PartitionId}/{Hour}-{Minute}-{Second}.{Day}";
        assert_eq!(
            name(format).unwrap(),
            "é%Y/20260102/ns_{Year}/p=7/03-04-05.02.avro"
        );
    }

    #[test]
    fn every_token_is_needed() {
        let all: String = TOKENS.map(|(token, _)| token).concat();
        for (token, _) in TOKENS {
            assert_eq!(name(&all.replace(token, "")), Err(MissingToken(token)));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_two_files_share_a_name(
            tokens in Just(TOKENS.map(|(token, _)| token).to_vec()).prop_shuffle(),
            separator in "[/_0-9]?",
            partitions in [0..12_u8, 0..12_u8],
            second in 0..4_000_000_000_i64,
            later in prop::sample::select(vec![0, 1, 60, 600, 3600, 86_400, 31 * 86_400, 365 * 86_400]),
        ) {
            let format = NameFormat::new(&tokens.join(&separator), "n1", "1h").unwrap();
            let name = |partition: u8, second| {
                format.name(&partition.to_string(), Timestamp::from_second(second).unwrap(), Encoding::Avro)
            };
            let same = name(partitions[0], second) == name(partitions[1], second + later);
            prop_assert_eq!(same, partitions[0] == partitions[1] && later == 0);
        }
    }
}
