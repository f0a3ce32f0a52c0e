//! Unpacks a column chunk's pages.
//!
//! The `parquet` crate's own column reader allocates whatever a page declares, and panics on a page
//! that is too short. This one knows only the encodings that we write.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::column::Column;

/// Appends to `column` what `chunk` holds, unless that would weigh more than `budget`.
pub(super) fn unpack(
    chunk: Bytes,
    leaf: ColumnDescPtr,
    column: &mut Column,
    budget: usize,
) -> Option<()> {
    // Described as not compressed, so that the pages come as they are.
    let raw = ColumnChunkMetaData::builder(leaf.clone())
        .set_total_compressed_size(chunk.len() as i64)
        .build();
    for page in SerializedPageReader::new(Arc::new(chunk), &raw.ok()?, 0, None).ok()? {
        let Page::DataPage {
            buf,
            num_values,
            encoding: Encoding::PLAIN,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            ..
        } = page.ok()?
        else {
            return None;
        };
        let count = num_values as usize;
        if column.weight() + snap::raw::decompress_len(&buf).ok()? + 4 * count > budget {
            return None;
        }
        let plain = snap::raw::Decoder::new().decompress_vec(&buf).ok()?;
        let mut rest = &plain[..];
        let repetitions = levels(&mut rest, leaf.max_rep_level(), count)?;
        let definitions = levels(&mut rest, leaf.max_def_level(), count)?;
        column.repetitions.extend(repetitions);
        column.definitions.extend(definitions);
        column.values.extend_from_slice(rest);
    }
    Some(())
}

/// Parquet's hybrid of repeated and bit-packed runs, for levels of one or two bits.
fn levels(page: &mut &[u8], highest: i16, count: usize) -> Option<Vec<i16>> {
    if highest == 0 {
        return Some(vec![0; count]);
    }
    let length = u32::from_le_bytes(page.split_off(..4)?.try_into().ok()?);
    let mut runs = page.split_off(..length as usize)?;
    let (width, mut levels) = (if highest == 1 { 1 } else { 2 }, Vec::new());
    while levels.len() < count {
        let (header, wanted) = (varint(&mut runs)?, count - levels.len());
        if header & 1 == 0 {
            let level = i16::from(*runs.split_off_first()?);
            levels.extend(std::iter::repeat_n(level, wanted.min(header >> 1)));
        } else {
            let packed = runs.split_off(..(header >> 1) * width)?;
            let unpacked = packed.iter().flat_map(|byte| {
                let shifts = (0..8).step_by(width);
                shifts.map(move |shift| i16::from(byte >> shift) & highest)
            });
            levels.extend(unpacked.take(wanted));
        }
    }
    let are_valid = levels.iter().all(|level| *level <= highest);
    are_valid.then_some(levels)
}

fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for shift in [0, 7, 14, 21] {
        let byte = *bytes.split_off_first()?;
        value |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
