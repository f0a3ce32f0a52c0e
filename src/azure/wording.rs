//! Makes errors and servers' words fit for a message.

/// The innermost cause, which says the most and never holds a request's URL.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |error| error.source()).last();
    let cause = innermost.map(ToString::to_string).unwrap_or_default();
    if cause.contains("UnknownIssuer") {
        return format!(
            "{cause}; trust a private CA with SSL_CERT_FILE, or the chart's extra CA bundle"
        );
    }
    cause
}

/// As much of a server's words as fits in a message.
pub(super) fn quotable(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.trim_end_matches('.').chars().take(400).collect()
}
