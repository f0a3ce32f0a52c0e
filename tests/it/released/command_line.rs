//! The release's commands and flags, with their variables, defaults and values.

use std::collections::BTreeSet;
use std::process::Command;

use regex_lite::Regex;

use super::fixtures;
use crate::support::BINARY;
use crate::support::process::Process;

/// Like `--file with a value`, `--file -f` and `--shards default: 1`.
fn promises(help: &str) -> BTreeSet<String> {
    let argument = Regex::new(r"(?m)^ {2,6}(?:(-\w), )?(--[\w-]+|[<\[][A-Z]+)( <)?").unwrap();
    let note = Regex::new(r"\[(env|default|possible values): ([^\]]*)\]").unwrap();
    let listed_value = Regex::new(r"(?m)^ +- ([\w-]+)").unwrap();
    let mut promises = BTreeSet::new();
    for (found, text) in argument
        .captures_iter(help)
        .zip(argument.split(help).skip(1))
    {
        let mut add = |promise: &str| promises.insert(format!("{} {promise}", &found[2]));
        add(found.get(3).map_or("alone", |_| "with a value"));
        found.get(1).map(|short| add(short.as_str()));
        for note in note.captures_iter(text) {
            for item in note[2].split(", ") {
                add(&format!("{}: {item}", &note[1]));
            }
        }
        for value in listed_value.captures_iter(text) {
            add(&format!("possible values: {}", &value[1]));
        }
    }
    promises
}

#[test]
fn every_command_and_flag_is_still_there() {
    for file in fixtures::files_in("help") {
        let name = file.file_stem().unwrap().to_str().unwrap();
        let mut command = Command::new(BINARY);
        let mut help = Process::spawn(name, command.args([name, "--help"]).env_clear());

        let today = promises(&help.succeeds().stdout());

        let released = promises(&fixtures::text(&file));
        assert!(released.contains("--log-format possible values: json"));
        let gone: Vec<_> = released.difference(&today).collect();
        assert!(gone.is_empty(), "{name} has lost {gone:?}");
    }
}
