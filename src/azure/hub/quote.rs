//! The hub's own words, for a message: with its status and tracking ID, and never a token.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::amqp::Refusal;
use crate::azure::wording::quotable;

/// Longer than any pause between attempts. After it, the same refusal is a new incident.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(120);
const MOST_REMEMBERED: usize = 64;
const TRACKING_ID: &str = "TrackingId:";

/// The hub's words can quote a token, whole or in part, so they stop where one would begin.
pub(super) fn before_token<'a>(words: &'a str, token: &str) -> &'a str {
    let signs = [token, "sig=", "sig%3", "eyJ"];
    let signs = signs.iter().filter(|sign| !sign.is_empty());
    let end = signs.filter_map(|sign| words.find(sign)).min();
    words[..end.unwrap_or(words.len())].trim_end_matches([':', ' '])
}

/// A tracking ID differs at each attempt, and a message that differs is logged and published again.
/// So the first words stand for as long as the refusal repeats.
pub(super) fn steady(refusal: &Refusal, token: &str, address: &str) -> String {
    // For the process, as its log is.
    static FIRST: Mutex<FirstWords> = Mutex::new(FirstWords(BTreeMap::new()));
    let mut first = FIRST.lock().unwrap_or_else(PoisonError::into_inner);
    first.keep(address, Quote::of(refusal, token), Instant::now())
}

struct Quote {
    /// The status and the condition.
    code: String,
    message: String,
    tracking_id: Option<String>,
}

impl Quote {
    fn of(refusal: &Refusal, token: &str) -> Self {
        let description = &refusal.description;
        // What follows the ID is the time and the node, which support finds by the ID.
        let (message, rest) = description
            .split_once(TRACKING_ID)
            .unwrap_or((description, &refusal.tracking_id));
        let id = before_token(rest.trim_start(), token).chars();
        let id = id.take_while(|it| it.is_ascii_alphanumeric() || "-_".contains(*it));
        let condition = quotable(before_token(&refusal.condition, token));
        Self {
            code: match refusal.status {
                0 => condition,
                status => format!("{status} {condition}").trim_end().into(),
            },
            message: quotable(before_token(message, token).trim_end_matches(',')),
            tracking_id: Some(id.take(128).collect()).filter(|id: &String| !id.is_empty()),
        }
    }

    /// Without the words that hold a digit: references, times, counts and readers' names.
    fn gist(&self) -> String {
        let words = self.message.split(' ');
        let words = words.filter(|word| !word.contains(|it: char| it.is_ascii_digit()));
        format!("{} {}", self.code, Vec::from_iter(words).join(" "))
    }

    fn text(&self) -> String {
        let said = format!("{}: {}", self.code, self.message);
        let said = said.trim_matches([':', ' ']);
        match &self.tracking_id {
            Some(id) => format!("{said}; {TRACKING_ID}{id}"),
            None => said.into(),
        }
    }
}

/// By address and gist: the first text, and when its like was last heard.
struct FirstWords(BTreeMap<String, (String, Instant)>);

impl FirstWords {
    fn keep(&mut self, address: &str, quote: Quote, now: Instant) -> String {
        self.0
            .retain(|_, (_, heard)| now.duration_since(*heard) < FORGOTTEN_AFTER);
        let key = format!("{address} {}", quote.gist());
        if self.0.len() >= MOST_REMEMBERED && !self.0.contains_key(&key) {
            return quote.text();
        }
        let (text, heard) = self.0.entry(key).or_insert_with(|| (quote.text(), now));
        *heard = now;
        text.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(description: &str) -> Refusal {
        Refusal {
            condition: "amqp:internal-error".into(),
            description: description.into(),
            ..Refusal::default()
        }
    }

    fn quote(description: &str) -> Quote {
        Quote::of(&refusal(description), "opaque-abc")
    }

    #[test]
    fn no_token_is_quoted() {
        for token in ["sig=abc", "sig%3Dabc", "eyJhbGci.abc", "opaque-abc"] {
            let text = quote(&format!("Bad token: {token} here")).text();
            assert_eq!(text, "amqp:internal-error: Bad token");
            let text = quote(&format!("Bad. TrackingId:{token}")).text();
            assert_eq!(text, "amqp:internal-error: Bad");
        }
    }

    #[test]
    fn the_tracking_id_outlasts_a_token_and_a_long_text() {
        for text in ["Bad token sig=abc".to_owned(), "long ".repeat(200)] {
            let said = format!("{text}. TrackingId:5f-e1_G7, SystemTracker:ns, Timestamp:2026");
            assert!(quote(&said).text().ends_with("; TrackingId:5f-e1_G7"));
        }
        let apart = Refusal {
            status: 500,
            tracking_id: "5f".into(),
            ..refusal("Oops.")
        };
        assert_eq!(
            Quote::of(&apart, "").text(),
            "500 amqp:internal-error: Oops; TrackingId:5f"
        );
    }

    #[test]
    fn the_first_words_stand_while_the_cause_is_the_same() {
        let (mut first, start) = (FirstWords(BTreeMap::new()), Instant::now());
        let mut hear = |text, id, seconds| {
            let quote = quote(&format!("{text}. Reference:a{id}, TrackingId:{id}"));
            let text = first.keep("hub", quote, start + Duration::from_secs(seconds));
            text.rsplit(':').next().unwrap().to_owned()
        };
        assert_eq!(hear("Oops", 1, 0), "1");
        assert_eq!(hear("Oops", 2, 100), "1");
        assert_eq!(hear("Oops", 3, 200), "1");
        assert_eq!(hear("Other", 4, 200), "4");
        assert_eq!(hear("Oops", 5, 400), "5");
    }
}
