//! Parquet and Arrow IPC (Feather).

use std::fs::File;
use std::io::BufReader;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrowPrimitiveType, RecordBatch, RecordBatchReader, types};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, Field, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;
use rayon::prelude::*;
use veridic_model::{Reading, Result, text};

use super::{declared, guarded};
use crate::cell::{DAY, SECOND};
use crate::source::{Content, Source, check_size};
use crate::table::{Cells, Column, NO_TIME, Places, Table, Text, Zone, listing};
use crate::{ReadOptions, Wanted, limits};

pub fn read_parquet(source: &Source, options: &ReadOptions, wanted: Wanted) -> Result<Table> {
    let (fields, columns, rows) = match &source.content {
        Content::File(path) => {
            let open = || File::open(path).map_err(|error| source.damaged(error));
            parquet_columns(source, open, wanted)
        }
        Content::Memory(bytes) => parquet_columns(source, || Ok(bytes.clone()), wanted),
    }?;
    table(source, "Parquet", fields.into_iter().zip(columns), rows, options)
}

/// Decodes each wanted column on its own thread.
fn parquet_columns<R: ChunkReader + 'static>(
    source: &Source,
    open: impl Fn() -> Result<R> + Sync,
    wanted: Wanted,
) -> Result<(Vec<Field>, Vec<Cells>, usize)> {
    let damaged = |error| source.damaged(error);
    let metadata = ArrowReaderMetadata::load(&open()?, Default::default()).map_err(damaged)?;
    let fields = metadata.schema().fields().iter().map(|field| (**field).clone());
    let (indices, fields): (Vec<usize>, Vec<Field>) =
        fields.enumerate().filter(|(_, field)| wanted(field.name())).unzip();
    let rows =
        usize::try_from(metadata.metadata().file_metadata().num_rows()).unwrap_or(usize::MAX);
    limits::check_shape(&source.name, rows, fields.len())?;
    let read = |(&index, field): (&usize, &Field)| {
        if field.data_type().is_nested()
            || matches!(field.data_type(), DataType::FixedSizeBinary(_))
        {
            return Ok(Cells::Gone);
        }
        declared::check_parquet(source, open()?, metadata.metadata(), index)?;
        let mask = ProjectionMask::roots(metadata.parquet_schema(), [index]);
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(open()?, metadata.clone());
        let reader =
            reader.with_projection(mask).with_batch_size(1 << 16).build().map_err(damaged)?;
        let (mut columns, read) = collect(source, reader, &[0])?;
        if read != rows {
            return Err(source.damaged("its columns differ in length"));
        }
        Ok(columns.remove(0))
    };
    let jobs = indices.par_iter().zip(&fields);
    let columns: Vec<Result<Cells>> = jobs.map(|job| guarded(source, || read(job))).collect();
    Ok((fields, columns.into_iter().collect::<Result<_>>()?, rows))
}

pub fn read_ipc(source: &Source, options: &ReadOptions, wanted: Wanted) -> Result<Table> {
    let damaged = |error: ArrowError| source.damaged(error);
    let is_file = source.head(6)? == b"ARROW1";
    declared::check_arrow(source, is_file)?;
    let reader: Box<dyn RecordBatchReader> = if is_file {
        Box::new(FileReader::try_new(BufReader::new(source.open()?), None).map_err(damaged)?)
    } else {
        check_size(&source.name, source.size, limits::MEMORY_BYTES)?;
        Box::new(StreamReader::try_new(BufReader::new(source.open()?), None).map_err(damaged)?)
    };
    let schema = reader.schema();
    let fields = schema.fields().iter().map(|field| (**field).clone());
    let (indices, fields): (Vec<usize>, Vec<Field>) =
        fields.enumerate().filter(|(_, field)| wanted(field.name())).unzip();
    let (columns, rows) = collect(source, reader, &indices)?;
    table(source, "Arrow", fields.into_iter().zip(columns), rows, options)
}

fn collect(
    source: &Source,
    batches: impl Iterator<Item = std::result::Result<RecordBatch, ArrowError>>,
    indices: &[usize],
) -> Result<(Vec<Cells>, usize)> {
    let (mut columns, mut rows, mut bytes) = (Vec::new(), 0, 0);
    columns.resize(indices.len(), Cells::Gone);
    for batch in batches {
        let batch = batch.map_err(|error| source.damaged(error))?;
        limits::check_shape(&source.name, rows + batch.num_rows(), indices.len())?;
        for (column, &index) in columns.iter_mut().zip(indices) {
            let cells = cells_of(batch.column(index), &mut bytes).unwrap_or_default();
            check_size(&source.name, bytes, limits::MEMORY_BYTES)?;
            if rows == 0 { *column = cells } else { column.append(cells) }
        }
        rows += batch.num_rows();
    }
    Ok((columns, rows))
}

fn table(
    source: &Source,
    format: &str,
    read: impl Iterator<Item = (Field, Cells)>,
    rows: usize,
    options: &ReadOptions,
) -> Result<Table> {
    let column = |(field, cells): (Field, Cells)| {
        let mut column = Column::new(field.name().trim(), cells);
        if let (DataType::Timestamp(_, Some(name)), Cells::Times(_, zone)) =
            (field.data_type(), &mut column.cells)
        {
            (*zone, column.zone_name) = (Zone::Utc, Some(name.to_string()));
        }
        column
    };
    let (skipped, columns): (Vec<_>, _) =
        read.map(column).partition(|column| matches!(column.cells, Cells::Gone));
    let mut table = Table::new(columns, rows, Places::counted(&source.name, "row"), options)?;
    table.notes.push(Reading::new("format", format));
    if !skipped.is_empty() {
        let names = listing(skipped.iter().map(|column| column.name.as_str()));
        table.notes.push(Reading::new("skipped", format!("nested or binary columns: {names}")));
    }
    Ok(table)
}

/// `None` for a type that has no place in a flat table. `text_bytes` counts the text so far.
fn cells_of(array: &dyn Array, text_bytes: &mut u64) -> Option<Cells> {
    use DataType as D;
    Some(match array.data_type() {
        D::Null => Cells::Numbers(vec![f64::NAN; array.len()]),
        D::Boolean if array.null_count() == 0 => {
            Cells::Flags(array.as_boolean().values().iter().collect())
        }
        D::Boolean => Cells::Numbers(
            array.as_boolean().iter().map(|x| x.map_or(f64::NAN, f64::from)).collect(),
        ),
        D::Int8 => integers::<types::Int8Type>(array),
        D::Int16 => integers::<types::Int16Type>(array),
        D::Int32 => integers::<types::Int32Type>(array),
        D::Int64 => integers::<types::Int64Type>(array),
        D::UInt8 => integers::<types::UInt8Type>(array),
        D::UInt16 => integers::<types::UInt16Type>(array),
        D::UInt32 => integers::<types::UInt32Type>(array),
        D::UInt64 => integers::<types::UInt64Type>(array),
        D::Float16 => numbers::<types::Float16Type>(array, f64::from),
        D::Float32 => numbers::<types::Float32Type>(array, f64::from),
        D::Float64 => numbers::<types::Float64Type>(array, |x| x),
        D::Decimal32(_, scale) => decimals::<types::Decimal32Type>(array, *scale),
        D::Decimal64(_, scale) => decimals::<types::Decimal64Type>(array, *scale),
        D::Decimal128(_, scale) => decimals::<types::Decimal128Type>(array, *scale),
        D::Date32 => times::<types::Date32Type>(array, DAY),
        D::Date64 => times::<types::Date64Type>(array, 1_000_000),
        D::Timestamp(TimeUnit::Second, _) => times::<types::TimestampSecondType>(array, SECOND),
        D::Timestamp(TimeUnit::Millisecond, _) => {
            times::<types::TimestampMillisecondType>(array, 1_000_000)
        }
        D::Timestamp(TimeUnit::Microsecond, _) => {
            times::<types::TimestampMicrosecondType>(array, 1_000)
        }
        D::Timestamp(TimeUnit::Nanosecond, _) => times::<types::TimestampNanosecondType>(array, 1),
        D::Time32(TimeUnit::Second) => clocks::<types::Time32SecondType>(array, SECOND),
        D::Time32(_) => clocks::<types::Time32MillisecondType>(array, 1_000_000),
        D::Time64(TimeUnit::Microsecond) => clocks::<types::Time64MicrosecondType>(array, 1_000),
        D::Time64(_) => clocks::<types::Time64NanosecondType>(array, 1),
        D::Dictionary(..) => dictionary(array, text_bytes)?,
        _ => text_cells(strings(array)?, text_bytes),
    })
}

fn each<T: ArrowPrimitiveType, V: Copy>(
    array: &dyn Array,
    null: V,
    read: impl Fn(T::Native) -> V,
) -> Vec<V> {
    let array = array.as_primitive::<T>();
    match array.null_count() {
        0 => array.values().iter().copied().map(read).collect(),
        _ => array.iter().map(|value| value.map_or(null, &read)).collect(),
    }
}

fn numbers<T: ArrowPrimitiveType>(array: &dyn Array, read: impl Fn(T::Native) -> f64) -> Cells {
    Cells::Numbers(each::<T, _>(array, f64::NAN, read))
}

fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Cells {
    let values = array.as_primitive::<T>().iter();
    match values.map(|value| i64::try_from(value?.into()).ok()).collect() {
        Some(all) => Cells::Integers(all),
        None => numbers::<T>(array, |value| value.into() as f64),
    }
}

/// Through text, so that 958.59 is the same number as in a CSV file.
fn decimals<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array, scale: i8) -> Cells {
    let power = -i32::from(scale);
    numbers::<T>(array, |value| format!("{}e{power}", value.into()).parse().unwrap_or(f64::NAN))
}

fn times<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array, unit: i64) -> Cells {
    let nanos = |value: T::Native| value.into().checked_mul(unit).unwrap_or(NO_TIME);
    Cells::Times(each::<T, _>(array, NO_TIME, nanos), Zone::Unstated)
}

fn clocks<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array, unit: i64) -> Cells {
    let write =
        |value: T::Native| text::civil_time(value.into().saturating_mul(unit)).time().to_string();
    Cells::Text(
        array.as_primitive::<T>().iter().map(|at| at.map(write).unwrap_or_default()).collect(),
    )
}

fn strings(array: &dyn Array) -> Option<Box<dyn Iterator<Item = Option<&str>> + '_>> {
    Some(match array.data_type() {
        DataType::Utf8 => Box::new(array.as_string::<i32>().iter()),
        DataType::LargeUtf8 => Box::new(array.as_string::<i64>().iter()),
        DataType::Utf8View => Box::new(array.as_string_view().iter()),
        _ => return None,
    })
}

/// Stops copying at the limit, since a dictionary can repeat one long string endlessly.
fn text_cells<'a>(cells: impl Iterator<Item = Option<&'a str>>, text_bytes: &mut u64) -> Cells {
    let fits = |cell: &&str| {
        *text_bytes += cell.len() as u64;
        *text_bytes <= limits::MEMORY_BYTES
    };
    Cells::Text(
        cells.map(|cell| cell.unwrap_or_default().trim()).take_while(fits).collect::<Text>(),
    )
}

fn dictionary(array: &dyn Array, text_bytes: &mut u64) -> Option<Cells> {
    let dictionary = array.as_any_dictionary();
    let values = dictionary.values();
    if values.is_empty() {
        return Some(text_cells((0..array.len()).map(|_| None), text_bytes));
    }
    let keys = dictionary.normalized_keys();
    let keys = keys.iter().enumerate().map(|(row, &key)| array.is_valid(row).then_some(key));
    if let Some(names) = strings(values) {
        let names: Vec<Option<&str>> = names.collect();
        return Some(text_cells(keys.map(|key| names[key?]), text_bytes));
    }
    let mut values = cells_of(values, text_bytes)?;
    values.widen();
    Some(match values {
        Cells::Numbers(all) => {
            Cells::Numbers(keys.map(|key| key.map_or(f64::NAN, |at| all[at])).collect())
        }
        Cells::Times(all, zone) => {
            Cells::Times(keys.map(|key| key.map_or(NO_TIME, |at| all[at])).collect(), zone)
        }
        _ => return None,
    })
}
