//! The resource that `--resource` names.

/// It becomes part of a URL.
pub(super) fn object_name(text: &str) -> Result<String, &'static str> {
    let is_letter = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit();
    let is_valid = text.starts_with(is_letter)
        && text.len() <= 253
        && text.chars().all(|it| is_letter(it) || ".-".contains(it));
    let remedy = "a name in Kubernetes has only small letters, digits, dots and hyphens";
    is_valid.then(|| text.into()).ok_or(remedy)
}

#[derive(Clone)]
pub(super) enum Wanted {
    Capture(String),
    Table(String),
}

impl Wanted {
    /// With a kind before a slash, as kubectl takes it.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (kind, name) = text.split_once('/').unwrap_or(("ehc", text));
        match kind.to_lowercase().trim_end_matches(".eventhubcapture.dev") {
            "eht" | "eventhubtable" | "eventhubtables" => object_name(name).map(Self::Table),
            "ehc" | "eventhubcapture" | "eventhubcaptures" => object_name(name).map(Self::Capture),
            _ => object_name(text).map(Self::Capture),
        }
    }
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Capture(name) => f.write_str(name),
            Self::Table(name) => write!(f, "eht/{name}"),
        }
    }
}
