//! What is said of sections that can't be understood.

/// Why a sender's sections are kept as they are.
pub(super) type Undecoded = &'static str;
