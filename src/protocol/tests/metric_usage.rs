//! Holds the alerts, the dashboard and the manual to the metrics that are really served.

use regex_lite::Regex;

const USERS: [&str; 3] = [
    "charts/eventhub-capture/files/alerts.yaml",
    "charts/eventhub-capture/files/dashboard.json",
    "docs/operations.md",
];

/// Labels that Prometheus adds as it scrapes.
const TARGET_LABELS: [&str; 1] = ["namespace"];

/// Every metric under `prefix` that is named must have a sample in `served`, with each label that
/// it is selected by, and with that value where the value is literal.
#[track_caller]
pub(crate) fn assert_served(prefix: &str, served: &str, added_labels: &[&str]) {
    let selector = Regex::new(&format!(r"({prefix}\w+)(?:\{{([^}}]*)\}})?")).unwrap();
    let matcher = Regex::new(r#"(\w+)(?:=("[^"]*")|=~"[^"]*")?"#).unwrap();
    let mut uses = 0;
    for file in USERS {
        let path = format!("{}/{file}", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap().replace("\\\"", "\"");
        for used in selector.captures_iter(&text) {
            let wanted: Vec<String> = matcher
                .captures_iter(used.get(2).map_or("", |it| it.as_str()))
                .filter(|it| !TARGET_LABELS.contains(&&it[1]) && !added_labels.contains(&&it[1]))
                .map(|it| format!("{}={}", &it[1], it.get(2).map_or("", |it| it.as_str())))
                .collect();
            let matches = |sample: &str| {
                let parts: Vec<&str> = sample.split(['{', ',', '}', ' ']).collect();
                let has = |label: &String| parts.iter().any(|it| it.starts_with(label));
                parts[0] == &used[1] && wanted.iter().all(has)
            };
            assert!(
                served.lines().any(matches),
                "{file} uses {}, which is not among:\n{served}",
                &used[0]
            );
            uses += 1;
        }
    }
    assert!(uses > 0, "nothing uses {prefix}");
}
