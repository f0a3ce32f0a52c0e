//! The fields that we act on, of each frame that a peer may send.

use super::descriptor::Composite;
use super::ending::{Refusal, TRACKING_ID};
use super::{Cursor, Extent, Item, Token};

/// The peer's words end up in messages, which have no use for more.
const LONGEST_TEXT: usize = 2048;

#[derive(Debug)]
pub(super) enum Performative<'a> {
    SaslMechanisms,
    SaslOutcome {
        is_ok: bool,
    },
    Open {
        largest_frame: u32,
        channel_max: u16,
        idle_millis: u32,
    },
    Begin {
        /// The channel that we began it on.
        answers: Option<u16>,
        next_outgoing_id: u32,
        incoming_window: u32,
    },
    Attach {
        handle: u32,
        /// The peer's role.
        is_receiver: bool,
        /// If not, a detach follows with the reason.
        has_terminus: bool,
        delivery_count: u32,
    },
    Flow(Flow),
    Transfer(Transfer<'a>),
    Disposition {
        first: u32,
        last: u32,
        rejection: Option<Refusal>,
    },
    Detach(Option<Refusal>),
    End(Option<Refusal>),
    Close(Option<Refusal>),
}

#[derive(Debug)]
pub(super) struct Flow {
    pub next_incoming_id: u32,
    pub incoming_window: u32,
    pub handle: Option<u32>,
    pub delivery_count: u32,
    pub link_credit: Option<u32>,
    pub echo: bool,
}

#[derive(Debug, Default)]
pub(super) struct Transfer<'a> {
    pub delivery_id: Option<u32>,
    pub settled: bool,
    pub more: bool,
    pub aborted: bool,
    pub payload: &'a [u8],
}

impl<'a> Transfer<'a> {
    /// Each event has one, so its fields are not gathered first.
    #[inline]
    fn read(mut cursor: Cursor<'a>) -> Option<Self> {
        let mut transfer = Self::default();
        cursor.values(Extent::Declared, |index, Item { token, .. }| match index {
            1 => transfer.delivery_id = token.number(),
            4 => transfer.settled = token.is_true(),
            5 => transfer.more = token.is_true(),
            9 => transfer.aborted = token.is_true(),
            _ => {}
        })?;
        transfer.payload = cursor.0;
        Some(transfer)
    }
}

impl<'a> Performative<'a> {
    #[inline]
    pub fn read(body: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor(body);
        match cursor.composite()? {
            Composite::Transfer => Transfer::read(cursor).map(Self::Transfer),
            kind => Self::read_control(kind, cursor),
        }
    }

    fn read_control(kind: Composite, mut cursor: Cursor<'a>) -> Option<Self> {
        let fields = cursor.fields::<10>(Extent::Declared)?;
        let number = |index: usize| fields[index].token.number::<u32>();
        let flag = |index: usize| fields[index].token.is_true();
        Some(match kind {
            Composite::SaslMechanisms => Self::SaslMechanisms,
            Composite::SaslOutcome => Self::SaslOutcome {
                is_ok: number(0)? == 0,
            },
            Composite::Open => Self::Open {
                largest_frame: number(2).unwrap_or(u32::MAX),
                channel_max: fields[3].token.number().unwrap_or(u16::MAX),
                idle_millis: number(4).unwrap_or(0),
            },
            Composite::Begin => Self::Begin {
                answers: fields[0].token.number(),
                next_outgoing_id: number(1)?,
                incoming_window: number(2)?,
            },
            Composite::Attach => Self::Attach {
                handle: number(1)?,
                is_receiver: flag(2),
                has_terminus: fields[if flag(2) { 6 } else { 5 }].token != Token::Null,
                delivery_count: number(9).unwrap_or(0),
            },
            // Our own transfer IDs and delivery counts begin at 0.
            Composite::Flow => Self::Flow(Flow {
                next_incoming_id: number(0).unwrap_or(0),
                incoming_window: number(1)?,
                handle: number(4),
                delivery_count: number(5).unwrap_or(0),
                link_credit: number(6),
                echo: flag(9),
            }),
            Composite::Disposition => Self::Disposition {
                first: number(1)?,
                last: number(2).or(number(1))?,
                rejection: fields_of(fields[4], Composite::Rejected)
                    .filter(|_| flag(0))
                    .map(|[error]| refusal(error).unwrap_or_default()),
            },
            Composite::Detach => Self::Detach(refusal(fields[2])),
            Composite::End => Self::End(refusal(fields[0])),
            Composite::Close => Self::Close(refusal(fields[0])),
            Composite::Transfer | Composite::Error | Composite::Rejected => return None,
        })
    }
}

fn fields_of<const N: usize>(item: Item<'_>, kind: Composite) -> Option<[Item<'_>; N]> {
    let mut cursor = Cursor(item.encoded);
    cursor.composite().filter(|found| *found == kind)?;
    cursor.fields(Extent::Declared)
}

fn refusal(error: Item) -> Option<Refusal> {
    let [condition, description, info] = fields_of(error, Composite::Error)?;
    let mut tracking_id = String::new();
    Cursor(info.encoded).entries(Extent::Declared, |key, value| {
        if key.token.text() == Some(TRACKING_ID) {
            tracking_id = words(value.token);
        }
    });
    Some(Refusal {
        condition: words(condition.token),
        description: words(description.token),
        status: 0,
        tracking_id,
    })
}

pub(super) fn words(token: Token) -> String {
    let text = token.text().unwrap_or_default();
    text.chars().take(LONGEST_TEXT).collect()
}
