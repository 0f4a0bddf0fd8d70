//! One run, and everything that can be read from it.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::sync::OnceLock;

use veridic_model::Result;

use crate::bind::words::Words;
use crate::bind::{Figures, Shelf, Stock};
use crate::capture::Captured;
use crate::contract::Contract;
use crate::discover::{self, Committed};
use crate::literal::Literals;
use crate::question::Question;
use crate::run::{Project, Run, Variation};
use crate::validity::Memo;

pub(crate) struct Evidence<'a> {
    pub run: Run,
    pub captured: Captured,
    pub figures: Figures,
    pub literals: Literals,
    pub contract: Option<&'a Contract>,
    pub memo: Memo,
    stock: Stock,
    committed: OnceLock<Committed>,
}

impl<'a> Evidence<'a> {
    pub fn collect(
        project: &Project,
        variation: &Variation,
        contract: Option<&'a Contract>,
    ) -> Result<Self> {
        let run = project.run(variation)?;
        let literals = Literals::of(project, &run);
        let mut figures = Figures::of(&run, &literals);
        figures.all.iter_mut().for_each(|it| it.claim = project.defined.adopt(it.claim.clone()));
        let stock = Stock::new(&run, &[], Words::new(), false);
        Ok(Self {
            captured: Captured::read(&run),
            run,
            figures,
            literals,
            contract,
            memo: Memo::default(),
            stock,
            committed: OnceLock::new(),
        })
    }

    pub fn committed(&self, project: &Project) -> &Committed {
        self.committed.get_or_init(|| discover::committed(project))
    }

    /// Says which claims will be asked, so that only the columns they need are read.
    pub fn expect(&mut self, questions: &[Question]) {
        let entries = self.contract.iter().flat_map(|it| it.metrics.iter().chain(&it.baselines));
        let files: Vec<String> = entries.clone().map(|it| it.artifact.to_string()).collect();
        let mut asked = crate::bind::words::of(entries.flat_map(|it| it.binding.values()));
        asked.extend(questions.iter().flat_map(Question::subject));
        let specialist =
            questions.iter().flat_map(Question::metrics).filter(|it| it.is_specialist());
        asked.extend(crate::bind::words::of(
            specialist.flat_map(|it| it.inputs).map(|it| it.name()),
        ));
        let needs_dates =
            questions.iter().flat_map(Question::metrics).any(|it| it.setting("periods").is_some());
        let is_current = |name: &String| self.run.wrote(name) || self.is_input(name);
        self.stock = Stock::new(
            &self.run,
            &Vec::from_iter(files.into_iter().filter(is_current)),
            asked,
            needs_dates,
        );
    }

    /// The run read this file, or the contract declares it a committed input.
    pub fn is_input(&self, file: &str) -> bool {
        let mut artifacts = self.contract.iter().flat_map(|it| &it.artifacts);
        self.run.read.iter().any(|it| it == file)
            || artifacts.any(|it| *it.path == *file && it.is_committed_input())
    }

    pub fn shelf(&self) -> Shelf<'_> {
        Shelf { run: &self.run, stock: &self.stock }
    }

    /// Another run left this file with the same bytes.
    pub fn shares(&self, file: &str, other: &Self) -> bool {
        let open = |run: &Run| {
            Some(BufReader::with_capacity(1 << 18, File::open(run.file(file).ok()?).ok()?))
        };
        match (self.run.wrote(file), other.run.wrote(file)) {
            (false, false) => true,
            _ => open(&self.run)
                .zip(open(&other.run))
                .is_some_and(|(a, b)| are_alike(a, b).unwrap_or(false)),
        }
    }
}

fn are_alike(mut a: impl BufRead, mut b: impl BufRead) -> io::Result<bool> {
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        a.consume(length);
        b.consume(length);
    }
}
