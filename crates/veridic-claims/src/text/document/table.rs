//! Tables of results: a cell is a claim about its row and its column.

use super::super::sentence::Context;
use super::super::token::{Token, tokens};
use super::super::vocabulary::{KNOBS, LONG_KNOBS, List};
use super::{Finder, opens_other_section, words};

/// A longer table holds data, unless it was written for people and names a metric.
pub(super) const MOST_ROWS: usize = 60;

pub(super) struct Row {
    pub cells: Vec<String>,
    pub line: u32,
}

/// It starts with a value, perhaps after a sign such as `<`.
pub(super) fn is_figure(cell: &str) -> bool {
    tokens(cell).iter().find(|it| !it.is_sign("<>≤≥=")).is_some_and(Token::is_number)
}

impl Finder<'_> {
    pub(super) fn table(&mut self, header: &[String], rows: &[Row], context: &Context) {
        let is_settings = |title: &String| {
            opens_other_section(title)
                || words(title)
                    .any(|it| List("parameter hyperparameter setting option flag default").has(&it))
        };
        let mut titles = header.iter().chain(rows.iter().filter_map(|row| row.cells.first()));
        let is_data = rows.len() > MOST_ROWS
            && !(context.is_prose && titles.any(|it| self.names_a_metric(it)));
        if is_data || header.first().is_some_and(is_settings) {
            return;
        }
        // scikit-learn's classification report.
        let is_by_class =
            header.iter().any(|title| words(title).any(|it| it == "support" || it == "class"));
        // Under such a column, "Momentum" names a strategy and no setting.
        let has_metric_column = header.iter().any(|title| self.names_a_metric(title));
        for row in rows {
            let cells = || header.iter().zip(&row.cells).enumerate();
            let is_label = |at: usize, title: &str, cell: &str| {
                let is_index = at == 0 && header.len() > 1 && !self.names_a_metric(title);
                !is_figure(cell) || is_index || (is_knob(title) && !(is_by_class && at > 0))
            };
            let (labels, figures): (Vec<_>, Vec<_>) =
                cells().partition(|(at, (title, cell))| is_label(*at, title, cell));
            let label = |(_, (title, cell)): &(usize, (&String, &String))| match is_figure(cell) {
                true => format!("{title} {cell}"),
                false => cell.to_string(),
            };
            let label = labels.iter().map(label).collect::<Vec<_>>().join(" ");
            let row_is_metric = self.names_a_metric(&label);
            if LONG_KNOBS.has(&words(&label).collect::<String>())
                || (label.len() > 1 && !row_is_metric && !has_metric_column && is_knob(&label))
            {
                continue;
            }
            let mut context = context.clone();
            if is_by_class
                && !row_is_metric
                && !words(&label)
                    .any(|it| List("avg average macro micro weighted overall total").has(&it))
            {
                let class =
                    labels.first().map_or("", |(_, (_, cell))| cell.trim_matches(['*', '`']));
                context.scope.settings = context.scope.settings.with("positive", class);
            }
            for (_, (title, cell)) in figures.into_iter().filter(|(_, (title, _))| !is_knob(title))
            {
                // The report prints its accuracy in the column of F1.
                let title = if row_is_metric && self.names_a_metric(title) && is_by_class {
                    ""
                } else {
                    title
                };
                self.read_labelled(&format!("{label} {title}"), cell, row.line, &context);
            }
        }
    }

    pub(super) fn names_a_metric(&self, text: &str) -> bool {
        Context::default()
            .under(text)
            .names
            .iter()
            .any(|name| !super::super::naming::is_summary(name.metric()))
    }
}

fn is_knob(title: &str) -> bool {
    let all: Vec<String> = words(title).collect();
    all.len() <= 2
        && all.last().is_some_and(|word| KNOBS.has(word))
        && !title.contains('@')
        && !all[0].starts_with("mean")
}
