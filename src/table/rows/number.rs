//! Reads a JSON number as each numeric type, where that type holds its very value.

/// Any decimal of this many digits comes back from the nearest double.
const DOUBLE_DIGITS: usize = 15;

pub(super) fn is_number(json: &str) -> bool {
    matches!(json.as_bytes().first(), Some(b'-' | b'0'..=b'9'))
}

pub(super) fn is_written_as_integer(json: &str) -> bool {
    !json.contains(['.', 'e', 'E'])
}

pub(super) fn long(json: &str) -> Option<i64> {
    let whole = || decimal(json, 19, 0)?.try_into().ok();
    json.parse().ok().or_else(whole)
}

/// One that prints as the same value.
pub(super) fn double(json: &str) -> Option<f64> {
    let value: f64 = is_number(json).then(|| json.parse().ok())??;
    if json.len() <= DOUBLE_DIGITS && value.is_normal() {
        return Some(value);
    }
    let printed = serde_json::Number::from_f64(value)?.to_string();
    (printed == json || Exact::of(&printed)? == Exact::of(json)?).then_some(value)
}

/// In units of its last place.
pub(super) fn decimal(json: &str, precision: u8, scale: u8) -> Option<i128> {
    let Exact { digits, exponent } = is_number(json).then(|| Exact::of(json))??;
    let shift = u32::try_from(exponent.checked_add(scale.into())?).ok()?;
    let units = digits.checked_mul(10_i128.checked_pow(shift)?)?;
    (units.unsigned_abs() < 10_u128.pow(precision.into())).then_some(units)
}

/// `digits` times ten to the `exponent`, with no zero at the end of `digits`.
#[derive(PartialEq, Eq)]
struct Exact {
    digits: i128,
    exponent: i64,
}

impl Exact {
    fn of(json: &str) -> Option<Self> {
        let (mantissa, exponent) = json.split_once(['e', 'E']).unwrap_or((json, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (mut digits, mut zeros) = (0_i128, 0_u32);
        let all = whole.bytes().chain(fraction.bytes());
        for digit in all.filter(u8::is_ascii_digit).map(|it| it - b'0') {
            if digit == 0 {
                zeros += u32::from(digits != 0);
            } else {
                let shifted = digits.checked_mul(10_i128.checked_pow(zeros + 1)?)?;
                (digits, zeros) = (shifted.checked_add(digit.into())?, 0);
            }
        }
        let exponent = match digits {
            0 => 0,
            _ => {
                i64::from(exponent.parse::<i32>().ok()?) + i64::from(zeros) - fraction.len() as i64
            }
        };
        let digits = if json.starts_with('-') {
            -digits
        } else {
            digits
        };
        Some(Self { digits, exponent })
    }
}
