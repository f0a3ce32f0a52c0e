//! What one body may amount to. Past a limit it is an unparsed row, which says so.

/// Why something is an unparsed row.
pub(super) type Why = &'static str;

/// Once inflated, or turned from Avro into JSON.
pub(super) const LARGEST_TEXT: usize = 32 << 20;
pub(super) const TOO_LARGE: Why = "it is larger than 32 MiB once unpacked";

pub(super) const MOST_FIELDS: usize = 65_536;
pub(super) const TOO_MANY_FIELDS: Why = "it has more than 65,536 fields";

/// In an array, or an event.
pub(super) const MOST_RECORDS: usize = 200_000;
pub(super) const TOO_MANY_RECORDS: Why = "it has more than 200,000 records";

pub(super) const DEEPEST: usize = 128;
pub(super) const TOO_DEEP: Why = "it is nested more than 128 deep";

/// Each of an event's rows repeats its properties, and the fields beside its records.
pub(super) const MOST_REPEATED_BYTES: usize = 1 << 30;
pub(super) const TOO_MUCH_REPEATED: Why =
    "its rows would repeat more than 1 GiB of properties and outer fields";
