//! The rule registry, and the run of every rule over every expression.

mod alignment;
mod backward_fill;
mod cached_signal;
mod centered_filter;
mod centered_window;
mod central_difference;
mod external_data;
mod forward_asof;
mod forward_index;
mod forward_window;
mod full_sample_fit;
mod full_sample_rank;
mod full_sample_stat;
mod full_sample_transform;
mod global_state;
mod group_aggregate;
mod hit;
mod htf_without_shift;
mod import_time_fit;
mod interpolate;
mod kfold_split;
mod last_row;
mod lookahead_on;
mod negative_period;
mod negative_roll;
mod negative_shift;
mod repaint_zigzag;
mod reverse_count;
mod reversed_cumulative;
mod reversed_window;
mod shuffled_split;
mod target_encoding_full;
mod unconfirmed_pivot;

use ruff_python_ast::token::Tokens;

use crate::program::{Call, Node, Program};
use crate::source::Source;
use crate::{Finding, Severity, suppression};
use hit::Hit;

/// One kind of suspicious code. Published ids never change.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// A finding may be milder than its rule, where the code has an honest reading.
    pub severity: Severity,
    /// What is caught, and why it misleads.
    pub explanation: &'static str,
    /// What to do next.
    pub help: &'static str,
    check: for<'a> fn(&Site<'a>) -> Option<Hit<'a>>,
}

/// Every rule, severe ones first.
pub fn rules() -> &'static [Rule] {
    &[
        negative_shift::RULE,
        negative_period::RULE,
        negative_roll::RULE,
        centered_window::RULE,
        centered_filter::RULE,
        central_difference::RULE,
        backward_fill::RULE,
        interpolate::RULE,
        forward_asof::RULE,
        forward_window::RULE,
        reversed_window::RULE,
        reversed_cumulative::RULE,
        reverse_count::RULE,
        last_row::RULE,
        external_data::RULE,
        shuffled_split::RULE,
        kfold_split::RULE,
        full_sample_stat::RULE,
        full_sample_rank::RULE,
        import_time_fit::RULE,
        target_encoding_full::RULE,
        full_sample_transform::RULE,
        full_sample_fit::RULE,
        group_aggregate::RULE,
        forward_index::RULE,
        cached_signal::RULE,
        global_state::RULE,
        repaint_zigzag::RULE,
        unconfirmed_pivot::RULE,
        htf_without_shift::RULE,
        lookahead_on::RULE,
    ]
}

/// One expression, with its call resolved once for all rules.
struct Site<'a> {
    node: Node<'a>,
    call: Option<Call<'a>>,
}

impl<'a> Site<'a> {
    fn call_to(&self, names: &[&str]) -> Option<&Call<'a>> {
        self.call.as_ref().filter(|call| call.is(names))
    }
}

pub fn findings<'a>(
    program: &'a Program<'a>,
    source: &Source,
    tokens: &Tokens,
    is_script: bool,
) -> Vec<Finding> {
    let ignored = suppression::ignored(source, tokens);
    let mut found = Vec::new();
    for node in program.nodes().filter(|node| is_script || !node.is_script_only()) {
        let site = Site { node, call: node.call() };
        // Where two rules fit one expression, the one listed first speaks.
        let first =
            rules().iter().find_map(|rule| Some((rule, (rule.check)(&site)?.weighed(is_script)?)));
        let Some((rule, hit)) = first else { continue };
        let lines = [hit.range.start(), hit.range.end()].map(|end| source.line(end));
        found.push(Finding {
            rule: rule.id,
            severity: if hit.is_mild { Severity::Warning } else { rule.severity },
            remedy: hit.remedy(),
            location: source.locate(hit.range, hit.message).masked(),
            help: rule.help.to_owned(),
            suppressed: lines.iter().any(|&line| ignored.contains(&(line, rule.id))),
            span: hit.range.into(),
        });
    }
    found.sort_by_key(|finding| (finding.span.start, finding.span.end));
    found
}
