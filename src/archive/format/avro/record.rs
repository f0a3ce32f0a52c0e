//! Decodes Avro's values, and Capture's record, from bytes in memory.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use super::schema::DATE_FORMAT;
use crate::archive::format::decode_error::MOST_PROPERTIES;
use crate::archive::{Event, Properties, Value};

pub(super) enum Stop {
    /// At least this many more bytes are needed.
    Short(usize),
    Invalid(&'static str),
}

/// What is still to be decoded.
pub(super) struct Cursor<'a>(pub &'a [u8]);

/// Neighbouring events share their second, and so its text.
pub(super) type LastDate = Option<(Vec<u8>, Timestamp)>;

impl<'a> Cursor<'a> {
    pub fn fixed(&mut self, count: usize) -> Result<&'a [u8], Stop> {
        let short = || Stop::Short(count - self.0.len());
        let (taken, rest) = self.0.split_at_checked(count).ok_or_else(short)?;
        self.0 = rest;
        Ok(taken)
    }

    pub fn long(&mut self) -> Result<i64, Stop> {
        let mut zigzag = 0_u64;
        for shift in (0..64).step_by(7) {
            let byte = self.fixed(1)?[0];
            zigzag |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
            }
        }
        Err(Stop::Invalid("a number is too long"))
    }

    pub fn length(&mut self) -> Result<usize, Stop> {
        usize::try_from(self.long()?).map_err(|_| Stop::Invalid("a length is negative"))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Stop> {
        let length = self.length()?;
        self.fixed(length)
    }

    fn text(&mut self) -> Result<&'a str, Stop> {
        str::from_utf8(self.bytes()?).map_err(|_| Stop::Invalid("some text is not UTF-8"))
    }

    pub fn map(
        &mut self,
        mut entry: impl FnMut(&'a str, &mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut total = 0_u64;
        loop {
            let count = self.long()?;
            if count == 0 {
                return Ok(());
            }
            if count < 0 {
                // Then the entries' size comes first.
                self.length()?;
            }
            total = total.saturating_add(count.unsigned_abs());
            if total > MOST_PROPERTIES as u64 {
                return Err(Stop::Invalid("it declares too many properties"));
            }
            for _ in 0..count.unsigned_abs() {
                entry(self.text()?, self)?;
            }
        }
    }

    fn properties(&mut self, nullable: bool) -> Result<Properties, Stop> {
        let mut properties = Properties::new();
        self.map(|key, cursor| {
            let value = match cursor.long()? {
                0 => Value::Long(cursor.long()?),
                1 => Value::Double(f64::from_le_bytes(
                    cursor.fixed(8)?.try_into().unwrap_or_default(),
                )),
                2 => Value::Text(cursor.text()?.into()),
                3 => Value::Bytes(cursor.bytes()?.into()),
                4 if nullable => Value::Null,
                _ => return Err(Stop::Invalid("a property has an unknown type")),
            };
            properties.push((key.to_owned().into(), value));
            Ok(())
        })?;
        Ok(properties)
    }

    fn date(&mut self, last: &mut LastDate) -> Result<Timestamp, Stop> {
        let text = self.bytes()?;
        if let Some((_, time)) = last.as_ref().filter(|(known, _)| known == text) {
            return Ok(*time);
        }
        let time = DateTime::strptime(DATE_FORMAT, text)
            .and_then(|time| TimeZone::UTC.to_timestamp(time))
            .map_err(|_| Stop::Invalid("an EnqueuedTimeUtc is not a time"))?;
        *last = Some((text.into(), time));
        Ok(time)
    }

    pub fn event(&mut self, last_date: &mut LastDate) -> Result<Event, Stop> {
        let sequence = self.long()?;
        let offset = self.text()?.into();
        let second = self.date(last_date)?;
        let system_properties = self.properties(false)?;
        let properties = self.properties(true)?;
        let body = match self.long()? {
            0 => None,
            1 => Some(self.bytes()?.to_vec().into()),
            _ => return Err(Stop::Invalid("a body has an unknown type")),
        };
        // Azure's older files have only the second.
        let exact = system_properties.iter().find_map(|entry| match entry {
            (key, Value::Long(time)) if key == "x-opt-enqueued-time" => {
                Timestamp::from_millisecond(*time).ok()
            }
            _ => None,
        });
        Ok(Event {
            sequence,
            offset,
            enqueued: exact.unwrap_or(second),
            system_properties,
            properties,
            body,
        })
    }
}
