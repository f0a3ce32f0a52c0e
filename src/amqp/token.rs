//! Reads AMQP's types from bytes in memory, one flat token at a time. `None` means malformed.

/// A whole scalar, or the beginning of a value that has parts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Token<'a> {
    #[default]
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Timestamp(i64),
    Char(char),
    Uuid([u8; 16]),
    Decimal(&'a [u8]),
    Binary(&'a [u8]),
    /// Not always UTF-8, whatever the standard says.
    String(&'a [u8]),
    Symbol(&'a [u8]),
    /// `count` values follow, and are said to take `bytes`.
    List {
        count: usize,
        bytes: usize,
    },
    /// Likewise, keys and values in turn.
    Map {
        count: usize,
        bytes: usize,
    },
    /// `elements` is one constructor, and then the data of each.
    Array {
        count: usize,
        elements: &'a [u8],
    },
    /// A descriptor and a value follow.
    Described,
    /// Its width is known, but not its meaning.
    Unknown,
}

/// One whole value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Item<'a> {
    pub token: Token<'a>,
    pub encoded: &'a [u8],
}

/// Where a list or map ends. The two ways differ only if it is malformed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// By its size, whatever is inside.
    Declared,
    /// After its last value, whatever its size says. Most decoders go by this.
    Counted,
}

/// What is still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    #[inline]
    fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// A size or a count, of one byte or four.
    #[inline]
    fn length(&mut self, width: usize) -> Option<usize> {
        match width {
            1 => self.byte().map(usize::from),
            _ => u32::from_be_bytes(self.fixed()?).try_into().ok(),
        }
    }

    // Out of line, a token goes through memory, which costs more than reading it.
    #[inline(always)]
    pub fn token(&mut self) -> Option<Token<'a>> {
        let code = self.byte()?;
        self.token_of(code)
    }

    /// Reads what follows a format code. An array states that code once, for all its elements.
    #[inline(always)]
    pub fn token_of(&mut self, code: u8) -> Option<Token<'a>> {
        Some(match code {
            0x00 => Token::Described,
            0x01..=0x3f => return None,
            0x40 => Token::Null,
            0x41 | 0x42 => Token::Bool(code == 0x41),
            0x43 | 0x44 => Token::Unsigned(0),
            0x45 => Token::List { count: 0, bytes: 0 },
            0x50 | 0x52 | 0x53 => Token::Unsigned(self.byte()?.into()),
            0x51 | 0x54 | 0x55 => Token::Signed(self.byte()?.cast_signed().into()),
            0x56 => match self.byte()? {
                flag @ (0 | 1) => Token::Bool(flag == 1),
                _ => Token::Unknown,
            },
            0x60 => Token::Unsigned(u16::from_be_bytes(self.fixed()?).into()),
            0x61 => Token::Signed(i16::from_be_bytes(self.fixed()?).into()),
            0x70 => Token::Unsigned(u32::from_be_bytes(self.fixed()?).into()),
            0x71 => Token::Signed(i32::from_be_bytes(self.fixed()?).into()),
            0x72 => Token::Float(f32::from_be_bytes(self.fixed()?).into()),
            0x73 => char::from_u32(u32::from_be_bytes(self.fixed()?))
                .map_or(Token::Unknown, Token::Char),
            0x74 => Token::Decimal(self.take(4)?),
            0x80 => Token::Unsigned(u64::from_be_bytes(self.fixed()?)),
            0x81 => Token::Signed(i64::from_be_bytes(self.fixed()?)),
            0x82 => Token::Float(f64::from_be_bytes(self.fixed()?)),
            0x83 => Token::Timestamp(i64::from_be_bytes(self.fixed()?)),
            0x84 => Token::Decimal(self.take(8)?),
            0x94 => Token::Decimal(self.take(16)?),
            0x98 => Token::Uuid(self.fixed()?),
            0x46..=0x9f => {
                self.take((1 << (code >> 4)) / 32)?;
                Token::Unknown
            }
            0xa0..=0xff => return self.sized(code),
        })
    }

    #[inline(always)]
    fn sized(&mut self, code: u8) -> Option<Token<'a>> {
        let width = if code & 0x10 == 0 { 1 } else { 4 };
        let size = self.length(width)?;
        let (kind, bytes) = (code & !0x10, size.saturating_sub(width));
        Some(match kind {
            0xa0 => Token::Binary(self.take(size)?),
            0xa1 => Token::String(self.take(size)?),
            0xa3 => Token::Symbol(self.take(size)?),
            0xc0 => Token::List {
                count: self.length(width)?,
                bytes,
            },
            0xc1 => Token::Map {
                count: self.length(width)?,
                bytes,
            },
            0xe0 => Token::Array {
                count: self.length(width)?,
                elements: self.take(bytes)?,
            },
            _ => self.take(size).map(|_| Token::Unknown)?,
        })
    }

    /// Passes over a value of any depth.
    #[inline(always)]
    pub fn item(&mut self, extent: Extent) -> Option<Item<'a>> {
        let start = self.0;
        let token = self.token()?;
        let owed = self.parts(token, extent)?;
        if owed > 0 {
            *self = self.past(owed, extent)?;
        }
        let encoded = start.get(..start.len() - self.0.len())?;
        Some(Item { token, encoded })
    }

    /// Keeps only a count of the parts that are still owed.
    fn past(mut self, mut owed: usize, extent: Extent) -> Option<Self> {
        while owed > 0 {
            let part = self.token()?;
            owed = (owed - 1).checked_add(self.parts(part, extent)?)?;
        }
        Some(self)
    }

    #[inline(always)]
    fn parts(&mut self, token: Token, extent: Extent) -> Option<usize> {
        match token {
            Token::Described => Some(2),
            Token::List { count, bytes } | Token::Map { count, bytes } => match extent {
                Extent::Counted => Some(count),
                Extent::Declared => self.take(bytes).map(|_| 0),
            },
            _ => Some(0),
        }
    }

    /// Reads a list, showing each value with its index. A null has none.
    #[inline]
    pub fn values(&mut self, extent: Extent, mut show: impl FnMut(usize, Item<'a>)) -> Option<()> {
        let count = match self.token()? {
            Token::List { count, .. } => count,
            Token::Null => 0,
            _ => return None,
        };
        for index in 0..count {
            show(index, self.item(extent)?);
        }
        Some(())
    }

    /// Reads a list, and gives its first `N` values. Those that it lacks are null.
    pub fn fields<const N: usize>(&mut self, extent: Extent) -> Option<[Item<'a>; N]> {
        let mut fields = [Item::default(); N];
        self.values(extent, |index, item| {
            if let Some(field) = fields.get_mut(index) {
                *field = item;
            }
        })?;
        Some(fields)
    }

    /// Reads a map, showing each key and value. A null has none.
    #[inline]
    pub fn entries(
        &mut self,
        extent: Extent,
        mut show: impl FnMut(Item<'a>, Item<'a>),
    ) -> Option<()> {
        let count = match self.token()? {
            Token::Map { count, .. } if count % 2 == 0 => count,
            Token::Null => 0,
            _ => return None,
        };
        for _ in 0..count / 2 {
            show(self.item(extent)?, self.item(extent)?);
        }
        Some(())
    }
}

impl<'a> Token<'a> {
    /// Any integer that fits.
    #[inline]
    pub fn number<T: TryFrom<u64> + TryFrom<i64>>(self) -> Option<T> {
        match self {
            Self::Unsigned(number) => number.try_into().ok(),
            Self::Signed(number) => number.try_into().ok(),
            _ => None,
        }
    }

    #[inline]
    pub fn text(self) -> Option<&'a str> {
        match self {
            Self::String(bytes) | Self::Symbol(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        matches!(self, Self::Bool(true))
    }
}
