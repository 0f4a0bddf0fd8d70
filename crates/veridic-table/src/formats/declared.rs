//! Checks the sizes that a Parquet or Arrow file declares before a decoder allocates them.
//! A failed allocation ends the process, which no panic guard can prevent.

use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

use arrow_ipc::{Message, root_as_footer, root_as_message};
use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{ChunkReader, SerializedPageReader};
use veridic_model::Result;

use crate::limits;
use crate::source::{Input, Source};

const IMPOSSIBLE: &str = "it declares a size beyond its own length or the limits";

/// Some writers understate a column's size, so a page this large is always allowed.
const ANY_PAGE: u64 = 4 << 20;

/// A file read at any place. `None` is a read or a size that the file cannot honour.
struct Walker {
    input: BufReader<Box<dyn Input>>,
    size: u64,
}

fn walk(source: &Source, check: impl FnOnce(&mut Walker) -> Option<()>) -> Result<()> {
    let mut walker = Walker { input: BufReader::new(source.open()?), size: source.size };
    check(&mut walker).ok_or_else(|| source.damaged(IMPOSSIBLE))
}

/// Checks every page of the top-level column `root`, which is not nested. `content` is the source's.
pub fn check_parquet(
    source: &Source,
    content: impl ChunkReader,
    metadata: &ParquetMetaData,
    root: usize,
) -> Result<()> {
    let content = Arc::new(content);
    let schema = metadata.file_metadata().schema_descr();
    let leaf = (0..schema.num_columns()).find(|&at| schema.get_column_root_idx(at) == root);
    walk(source, |file| {
        for group in metadata.row_groups() {
            let chunk = group.columns().get(leaf?)?;
            let first = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
            let mut at = within(first, file.size)?;
            let end = at + within(chunk.compressed_size(), file.size - at)?;
            let unpacked = within(chunk.uncompressed_size(), limits::FILE_BYTES)?;
            let largest = unpacked.clamp(ANY_PAGE, limits::unpacked_bytes(file.size));
            let mut has_deltas = false;
            while at < end {
                file.go_to(at)?;
                let (packed, of_deltas) = file.parquet_page(largest)?;
                at = file.input.stream_position().ok()?.checked_add(packed)?;
                has_deltas |= of_deltas;
            }
            if has_deltas {
                let rows = within(group.num_rows(), metadata.file_metadata().num_rows() as u64)?;
                let is_optional = chunk.column_descr().max_def_level() > 0;
                for page in SerializedPageReader::new(content.clone(), chunk, 0, None).ok()? {
                    check_deltas(&page.ok()?, is_optional, rows)?;
                }
            }
        }
        Some(())
    })
}

/// Delta-encoded text starts with its lengths, or with two lists of them, and each list says how
/// long it is. See Encodings.md of parquet-format.
fn check_deltas(page: &Page, is_optional: bool, rows: u64) -> Option<()> {
    let lists = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Some(()),
    };
    let input: Box<dyn Input> = Box::new(Cursor::new(page.buffer().clone()));
    let mut body = Walker { input: BufReader::new(input), size: page.buffer().len() as u64 };
    let levels = match *page {
        Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
            u64::from(def_levels_byte_len) + u64::from(rep_levels_byte_len)
        }
        Page::DataPage { def_level_encoding: Encoding::RLE, .. } if is_optional => {
            4 + u64::from(u32::from_le_bytes(body.array()?))
        }
        _ if is_optional => page.num_values().div_ceil(8).into(),
        _ => 0,
    };
    body.go_to(levels)?;
    (0..lists).try_for_each(|_| body.delta_list(rows))
}

/// Checks every message of an Arrow file or stream.
pub fn check_arrow(source: &Source, is_file: bool) -> Result<()> {
    walk(source, |file| {
        if !is_file {
            let mut at = 0;
            while at < file.size {
                at = file.arrow_message(at)?;
            }
            return Some(());
        }
        let end = file.size.checked_sub(10)?;
        let length = within(i32::from_le_bytes(file.array_at(end)?).into(), end)?;
        let footer = file.bytes_at(end - length, length)?;
        let footer = root_as_footer(&footer).ok()?;
        for block in footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten() {
            let at = within(block.offset(), file.size)?;
            let head = within(block.metaDataLength().into(), file.size - at)?;
            within(block.bodyLength(), file.size - at - head)?;
            file.arrow_message(at)?;
        }
        Some(())
    })
}

fn within(declared: i64, limit: u64) -> Option<u64> {
    u64::try_from(declared).ok().filter(|&size| size <= limit)
}

impl Walker {
    fn go_to(&mut self, at: u64) -> Option<()> {
        self.input.seek(SeekFrom::Start(at)).ok().map(drop)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).ok().map(|()| bytes)
    }

    fn array_at<const N: usize>(&mut self, at: u64) -> Option<[u8; N]> {
        self.go_to(at).and_then(|()| self.array())
    }

    fn bytes_at(&mut self, at: u64, length: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.go_to(at)?;
        self.input.by_ref().take(length).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 == length).then_some(bytes)
    }

    /// Checks the message at `at`, and returns where the next one starts.
    fn arrow_message(&mut self, at: u64) -> Option<u64> {
        let at = if self.array_at(at)? == [0xff; 4] { at + 4 } else { at };
        let length = within(i32::from_le_bytes(self.array_at(at)?).into(), self.size)?;
        if length == 0 {
            return Some(self.size);
        }
        let (bytes, body) = (self.bytes_at(at + 4, length)?, at + 4 + length);
        let message = root_as_message(&bytes).ok()?;
        let body_length = within(message.bodyLength(), self.size - body)?;
        self.arrow_batch(message, body).map(|()| body + body_length)
    }

    fn arrow_batch(&mut self, message: Message, body: u64) -> Option<()> {
        let values = || message.header_as_dictionary_batch()?.data();
        let Some(batch) = message.header_as_record_batch().or_else(values) else { return Some(()) };
        for node in batch.nodes().into_iter().flatten() {
            within(node.length(), limits::ROWS as u64)?;
        }
        // A compressed buffer starts with its unpacked length, or with -1 if it was left as it is.
        let mut room = limits::MEMORY_BYTES;
        let compressed = batch.compression().and(batch.buffers());
        for buffer in compressed.into_iter().flatten().filter(|buffer| buffer.length() > 0) {
            let start = self.array_at(body + within(buffer.offset(), self.size)?)?;
            room -= within(i64::from_le_bytes(start).max(0), room)?;
        }
        Some(())
    }

    /// Checks a page's header, and returns the length of the page that follows it and whether that
    /// is delta-encoded text. The parquet crate keeps its own reader of these private. Field numbers
    /// are those of parquet.thrift.
    fn parquet_page(&mut self, largest: u64) -> Option<(u64, bool)> {
        let (mut unpacked, mut packed, mut entries, mut encoding) = (0, 0, 0, 0);
        self.thrift_struct(&mut Vec::new(), &mut |path, value| match path {
            [2] => unpacked = value,
            [3] => packed = value,
            [7, 1] => entries = value,
            [5, 2] | [8, 4] => encoding = value,
            _ => {}
        })?;
        // Each entry of a dictionary takes at least a byte.
        within(entries, within(unpacked, largest)?)?;
        Some((within(packed, self.size)?, matches!(encoding, 6 | 7)))
    }

    /// Passes over delta-encoded integers, of which there may be `most`. The first is in the
    /// header, and each block has its least delta and the bit width of each of its miniblocks.
    fn delta_list(&mut self, most: u64) -> Option<()> {
        let (block, miniblocks) = (self.varint()?, self.varint()?);
        let (count, _first) = (within(self.varint()? as i64, most)?, self.zigzag()?);
        let each = block.checked_div(miniblocks).filter(|&it| it > 0)?;
        let mut left = count.saturating_sub(1).div_ceil(each);
        while left > 0 {
            let (_least, at) = (self.zigzag()?, self.input.stream_position().ok()?);
            let widths = self.bytes_at(at, miniblocks)?;
            let bits: u64 = widths.iter().take(left as usize).map(|&it| u64::from(it)).sum();
            self.go_to((bits.checked_mul(each)? / 8).checked_add(at + miniblocks)?)?;
            left = left.saturating_sub(miniblocks);
        }
        Some(())
    }

    /// Reports the integers of a struct in Thrift's compact protocol, each with its field numbers.
    fn thrift_struct(
        &mut self,
        path: &mut Vec<i64>,
        report: &mut dyn FnMut(&[i64], i64),
    ) -> Option<()> {
        let mut field = 0_i64;
        while path.len() < limits::NESTING {
            let [head] = self.array()?;
            field = match (head >> 4, head & 0xf) {
                (_, 0) => return Some(()),
                (0, _) => self.zigzag()?,
                (step, _) => field.checked_add(step.into())?,
            };
            path.push(field);
            match head & 0xf {
                // True and false, integers, bytes and structs are all that a page header holds.
                1 | 2 => {}
                4..=6 => report(path, self.zigzag()?),
                8 => {
                    let length = within(self.varint()? as i64, self.size)?;
                    self.input.seek_relative(length as i64).ok()?;
                }
                12 => self.thrift_struct(path, report)?,
                _ => return None,
            }
            path.pop();
        }
        None
    }

    fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    fn zigzag(&mut self) -> Option<i64> {
        self.varint().map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
    }
}
