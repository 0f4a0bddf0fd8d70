//! A damaged Parquet or Arrow file must never make a decoder ask for the memory that it declares.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterVersion};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use veridic_table::read_bytes;

use crate::options;

/// Above what the decoders reserve on trust, and far below what the damage declares.
const MOST_BYTES: usize = 100 << 20;

static LARGEST: AtomicUsize = AtomicUsize::new(0);

struct Watched;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, at: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(at, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Delta-encoded text, with or without gaps.
fn of_deltas(rows: usize) -> Vec<Vec<u8>> {
    let file = |version, encoding, has_gaps: bool| {
        let word =
            |at: usize| (!has_gaps || !at.is_multiple_of(7)).then(|| "ab".repeat(1 + at * at % 5));
        let symbol: ArrayRef = Arc::new(StringArray::from_iter((0..rows).map(word)));
        let batch = RecordBatch::try_from_iter([("symbol", symbol)]).unwrap();
        let settings = WriterProperties::builder().set_writer_version(version);
        let settings = settings.set_dictionary_enabled(false).set_encoding(encoding).build();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(settings)).unwrap();
        writer.write(&batch).unwrap();
        writer.into_inner().unwrap()
    };
    vec![
        file(WriterVersion::PARQUET_1_0, Encoding::DELTA_BYTE_ARRAY, true),
        file(WriterVersion::PARQUET_1_0, Encoding::DELTA_LENGTH_BYTE_ARRAY, false),
        file(WriterVersion::PARQUET_2_0, Encoding::DELTA_BYTE_ARRAY, true),
    ]
}

fn files() -> Vec<Vec<u8>> {
    let close: ArrayRef =
        Arc::new(Float64Array::from_iter_values((0..40).map(|at| (at % 3).into())));
    let symbol: ArrayRef = Arc::new(StringArray::from(vec!["A"; 40]));
    let batch = RecordBatch::try_from_iter([("close", close), ("symbol", symbol)]).unwrap();
    let parquet = |version, compression| {
        let settings = WriterProperties::builder().set_writer_version(version);
        let settings = settings.set_compression(compression).build();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(settings)).unwrap();
        writer.write(&batch).unwrap();
        writer.into_inner().unwrap()
    };
    let packed = |kind| IpcWriteOptions::default().try_with_compression(Some(kind)).unwrap();
    let (schema, lz4, zstd) =
        (batch.schema(), packed(CompressionType::LZ4_FRAME), packed(CompressionType::ZSTD));
    let mut file = FileWriter::try_new_with_options(Vec::new(), &schema, lz4).unwrap();
    let mut stream = StreamWriter::try_new_with_options(Vec::new(), &schema, zstd).unwrap();
    file.write(&batch).unwrap();
    stream.write(&batch).unwrap();
    let others = vec![
        parquet(WriterVersion::PARQUET_1_0, Compression::SNAPPY),
        parquet(WriterVersion::PARQUET_2_0, Compression::UNCOMPRESSED),
        file.into_inner().unwrap(),
        stream.into_inner().unwrap(),
    ];
    [others, of_deltas(40)].concat()
}

/// The refusal, if there is one.
fn read(bytes: Vec<u8>) -> Option<String> {
    let refusal = read_bytes("damaged", bytes, &options("")).err().map(|error| error.message);
    assert!(LARGEST.load(Ordering::Relaxed) < MOST_BYTES, "{LARGEST:?} bytes, then {refusal:?}");
    assert!(refusal.as_ref().is_none_or(|it| it.starts_with("damaged")), "{refusal:?}");
    refusal
}

#[test]
fn a_vast_size_at_any_place_is_not_allocated() {
    // About 2^31, as Thrift writes it in place of one byte and as Arrow writes it in four.
    const VARINT: [u8; 5] = [0xfe, 0xff, 0xff, 0xff, 0x07];
    for whole in files() {
        assert_eq!(read(whole.clone()), None);
        let damaged = |at: usize| match whole.starts_with(b"PAR1") {
            true => [&whole[..at], &VARINT, &whole[at + 1..]].concat(),
            false => [&whole[..at], &i32::MAX.to_le_bytes(), &whole[at + 4..]].concat(),
        };
        let refusals: Vec<_> = (4..whole.len() - 4).filter_map(|at| read(damaged(at))).collect();
        assert!(refusals.iter().any(|it| it.contains("declares a size")));
    }
}

#[test]
fn a_vast_count_inside_a_page_of_deltas_is_not_allocated() {
    // Blocks of 128 in 4 miniblocks. The count comes next.
    const HEADER: [u8; 3] = [0x80, 0x01, 0x04];
    for whole in of_deltas(40) {
        for at in (0..whole.len()).filter(|&at| whole[at..].starts_with(&HEADER)) {
            let mut bytes = whole.clone();
            bytes[at + 3..at + 9].copy_from_slice(&[0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]);
            assert!(read(bytes).unwrap().contains("declares a size"));
        }
        assert!(whole.windows(3).any(|it| it == HEADER));
    }
    for rows in [1, 2, 33, 34, 129, 130, 5000] {
        of_deltas(rows).into_iter().for_each(|whole| assert_eq!(read(whole), None));
    }
}

#[test]
fn random_damage_is_read_or_refused() {
    let (files, seed) = (files(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let config = Config { cases: 2000, failure_persistence: None, ..Config::default() };
    let hits = prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..8);
    let run =
        TestRunner::new_with_rng(config, seed).run(&(0..files.len(), hits), |(file, hits)| {
            let mut bytes = files[file].clone();
            hits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes[8..]) = *byte);
            read(bytes);
            Ok(())
        });
    run.unwrap();
}
