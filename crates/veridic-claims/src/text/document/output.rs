//! What a program prints: `key: value` lines, log lines and tables.

use super::super::sentence::Context;
use super::super::token::{Token, tokens};
use super::super::vocabulary::List;
use super::table::Row;
use super::{Finder, opens_other_section, words};

/// Results come at the start or the end of a long output.
const LINES_AT_EACH_END: usize = 5_000;
const LONGEST_LINE: usize = 2_000;

impl Finder<'_> {
    /// `text` is a slice of the document.
    pub(super) fn output(&mut self, text: &str, outer: &Context) {
        let lines = lines_worth_reading(text);
        let (mut context, mut title_indent) = (Some(outer.clone()), None);
        let mut rest = &lines[..];
        while let Some((&line, below)) = rest.split_first() {
            rest = below;
            let indent = line.len() - line.trim_start().len();
            if line.trim().is_empty() {
                continue;
            } else if title_indent.is_some_and(|title| indent <= title) {
                (context, title_indent) = (Some(outer.clone()), None);
            }
            // "Confusion matrix:" is the title of that matrix alone.
            if line.trim_start().starts_with('[') && !line.contains(char::is_alphabetic) {
                context = Some(outer.clone());
                continue;
            }
            let table = self.table_under(line, below);
            if let Some((header, rows, length)) = table {
                context.iter().for_each(|context| self.table(&header, &rows, context));
                (context, rest) = (Some(outer.clone()), &below[length..]);
            } else if let Some(figure) =
                below.first().filter(|it| is_label_of(line, it) && self.names_a_metric(line))
            {
                let joined = format!("{}: {}", line.trim().trim_end_matches(':'), figure.trim());
                context.iter().for_each(|it| self.read(&joined, 0, self.line_of(figure), it));
                rest = &below[1..];
            } else if is_title(line, below) {
                context = (!opens_other_section(line)).then(|| outer.under(line));
                let is_indented = |next: &&str| next.len() - next.trim_start().len() > indent;
                title_indent = below.first().is_some_and(is_indented).then_some(indent);
            } else if let Some(context) = &mut context {
                let known = self.found.len();
                self.read(line, 0, self.line_of(line), context);
                // "Accuracy by model:" names nothing after a line with its own metric.
                if self.found.len() > known && self.names_a_metric(line) {
                    context.names.clear();
                }
            }
        }
    }

    /// The header and rows of a table that starts at `line`, and how many lines its rows take.
    fn table_under(&self, line: &str, below: &[&str]) -> Option<(Vec<String>, Vec<Row>, usize)> {
        if has_value(line) || line.contains([':', '=']) || is_rule(line) {
            return None;
        }
        let delimiter = ['|', '│', '\t', ','].into_iter().find(|&it| line.contains(it));
        let header = match delimiter {
            Some(delimiter) => delimited(line, delimiter),
            None => self.spaced_header(line),
        };
        let (mut rows, mut length) = (Vec::new(), 0);
        // pandas names the rows' labels on a line of their own.
        let names_index = below.first().is_some_and(|it| !has_value(it) && words(it).count() <= 3);
        let lines = below.iter().enumerate().skip(usize::from(names_index && delimiter.is_none()));
        for (at, line) in lines.filter(|(_, line)| !is_rule(line)) {
            let cells = match delimiter {
                Some(delimiter) => {
                    Some(delimited(line, delimiter)).filter(|it| it.len() == header.len())
                }
                None => spaced_row(line, header.len()),
            };
            let Some(cells) = cells.filter(|_| has_value(line)) else { break };
            rows.push(Row { cells, line: self.line_of(line) });
            length = at + 1;
        }
        (header.len() > 2 - usize::from(delimiter.is_some()) && !rows.is_empty())
            .then_some((header, rows, length))
    }

    /// The titles of columns that are lined up with spaces, after one for the rows' labels.
    fn spaced_header(&self, line: &str) -> Vec<String> {
        let wide: Vec<&str> = line.split("  ").map(str::trim).filter(|it| !it.is_empty()).collect();
        let is_several = |cell: &&str| {
            cell.split(' ').filter(|word| self.names_a_metric(word)).count() > 1
                && Context::default().under(cell).names.len() > 1
        };
        let titles =
            if wide.iter().any(is_several) { line.split_whitespace().collect() } else { wide };
        [""].into_iter().chain(titles).map(str::to_owned).collect()
    }
}

/// Without commands, and without the lines of a training log before its last.
fn lines_worth_reading(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> =
        text.lines().map(|line| line.rsplit('\r').next().unwrap_or(line)).collect();
    if lines.len() > 2 * LINES_AT_EACH_END {
        lines.drain(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END);
    }
    let is_command = |line: &str| {
        ["$ ", ">>> ", "python ", "python3 ", "pip ", "veridic "]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    let is_step = |line: &str| {
        let all: Vec<String> = words(line).take(12).collect();
        let counts = |pair: &[String]| {
            List("epoch step iter iteration").has(&pair[0]) && pair[1].starts_with(char::is_numeric)
        };
        all.windows(2).any(counts)
    };
    lines.retain(|line| line.len() <= LONGEST_LINE && !is_command(line));
    let last_step = lines.iter().rposition(|line| is_step(line)).unwrap_or(0);
    let is_kept = |(at, line): &(usize, &str)| *at >= last_step || !is_step(line);
    lines.into_iter().enumerate().filter(is_kept).map(|(_, line)| line).collect()
}

fn has_value(line: &str) -> bool {
    tokens(line).iter().any(Token::is_number)
}

/// Words on one line, and nothing but their figure on the next.
fn is_label_of(line: &str, next: &str) -> bool {
    matches!(&tokens(next)[..], [figure] if figure.is_number()) && !has_value(line)
}

/// Empty, or only a ruled line.
fn is_rule(line: &str) -> bool {
    !line.contains(char::is_alphanumeric)
}

/// "Random forest:", "== Test ==", "Model: ridge", or any words above indented or ruled lines.
fn is_title(line: &str, below: &[&str]) -> bool {
    let text = line.trim();
    let is_decorated = ["==", "--", "##", "**"].iter().any(|it| text.starts_with(it));
    let names_subject = text.contains(':')
        && words(text).next().is_some_and(|it| {
            List("model classifier method strategy estimator split group").has(&it)
        });
    let indent = |line: &str| line.len() - line.trim_start().len();
    let heads = below.first().is_some_and(|next| {
        !next.trim().is_empty() && (indent(next) > indent(line) || is_rule(next))
    });
    let has_result =
        tokens(text).windows(2).any(|pair| pair[1].is_number() && pair[0].is_sign(":="));
    !is_rule(text)
        && (text.ends_with(':')
            || is_decorated && !has_result
            || !has_value(text) && (names_subject || heads))
}

fn delimited(line: &str, delimiter: char) -> Vec<String> {
    let inner = line.trim_matches([' ', '|', '│']);
    inner.split(delimiter).map(|cell| cell.trim().to_owned()).collect()
}

/// Figures are matched to the titles from the right, and what is left is the row's label.
fn spaced_row(line: &str, width: usize) -> Option<Vec<String>> {
    let all = tokens(line);
    let (mut cells, mut end, mut rest) = (Vec::new(), line.len(), &all[..]);
    while cells.len() + 1 < width {
        let start = match rest {
            [.., value, sign, spread]
                if value.is_number() && sign.is_sign("±") && spread.is_number() =>
            {
                rest.len() - 3
            }
            [.., value] if value.is_number() => rest.len() - 1,
            _ => break,
        };
        cells.push(line[rest[start].span.start..end].trim().to_owned());
        (end, rest) = (rest[start].span.start, &rest[..start]);
    }
    // One figure after a label is a line of its own, such as "accuracy: 0.9".
    if cells.is_empty()
        || rest.iter().any(|it| it.is_sign(":"))
        || rest.last().is_some_and(|it| it.is_sign("="))
        || (cells.len() == 1 && width > 3)
    {
        return None;
    }
    cells.resize(width - 1, String::new());
    cells.push(line[..end].trim().to_owned());
    cells.reverse();
    Some(cells)
}
