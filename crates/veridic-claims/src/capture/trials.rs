//! Finds the model behind a column of predictions, with the rows that it fitted and predicted.

use super::Captured;
use super::array::Rowwise;
use super::event::{Fit, Id, Model, Predict, Validate, What};
use super::tables::Sample;
use crate::{Data, Rows};

/// How far back a model's predictions are looked for by their values.
const MAX_SEARCHED: usize = 64;
const MIN_TELLING_ROWS: usize = 12;

/// One model, fitted on some rows and then asked about others.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The fit or validate event.
    pub fit: usize,
    pub method: String,
    pub train: Sample,
    pub test: Sample,
    /// It stands for all the folds of `cross_val_predict`, so both samples are every row.
    pub is_pooled: bool,
}

impl Captured {
    /// The predict event that `guess` came from, as it is or thresholded, decoded or rescaled.
    pub(super) fn maker(&self, guess: &Data, known: Option<Id>, before: usize) -> Option<usize> {
        let earlier = self
            .events_of(What::predict)
            .filter(|(place, it)| *place < before && it.output.rows() == guess.rows());
        let recent: Vec<_> =
            earlier.rev().filter_map(|(place, it)| Some((place, self.data(&it.output)?))).collect();
        let known = known.and_then(|id| self.log.places.get(&id));
        let recent = || recent.iter().take(MAX_SEARCHED);
        // The object that a model returned may have been changed since.
        let same = |(_, output): &&(usize, &Data)| *output == guess;
        let exact = known.and_then(|&place| {
            let output = self.data(&self.log.events[place].what.predict()?.output)?;
            (output == guess).then_some(place)
        });
        exact.or_else(|| {
            recent().find(same).or_else(|| recent().find(|it| follows(guess, it.1))).map(|it| it.0)
        })
    }

    pub(super) fn trial(&self, predict: usize, truth: Option<&Data>) -> Option<Trial> {
        let prediction = self.log.events[predict].what.predict()?;
        let test = self.whole_sample(prediction.table?, truth)?;
        let method = prediction.method.clone();
        if prediction.out_of_fold.is_some() {
            return Some(Trial {
                fit: predict,
                method,
                train: test.clone(),
                test,
                is_pooled: true,
            });
        }
        let (place, fit) = self.fit_behind(prediction, predict)?;
        let train =
            self.whole_sample(fit.table?, fit.target.as_ref().and_then(|it| self.data(it)))?;
        Some(Trial { fit: place, method, train, test, is_pooled: false })
    }

    /// One fold of a cross-validation. Nothing if its row numbers make no sense.
    pub(super) fn fold_trial(
        &self,
        place: usize,
        validate: &Validate,
        fold: usize,
        method: &str,
    ) -> Option<Trial> {
        let (table, target) = (validate.table?, self.data(&validate.target)?);
        let limit = target.rows().min(self.table(table)?.rows());
        let sample = |rows| {
            let rows = self.row_numbers(rows, limit)?;
            Some(Sample { table, target: Some(target.take(&rows)), rows })
        };
        let fold = &validate.folds[fold];
        let (train, test) = (sample(&fold.train)?, sample(&fold.test)?);
        Some(Trial { fit: place, method: method.to_owned(), train, test, is_pooled: false })
    }

    pub(super) fn row_numbers(
        &self,
        rows: &super::array::Array,
        limit: usize,
    ) -> Option<Vec<usize>> {
        let numbers = self.data(rows)?.numbers()?;
        // A splitter may yield a mask.
        if numbers.len() == limit && limit > 2 && numbers.iter().all(|&it| it == 0.0 || it == 1.0) {
            return Some((0..limit).filter(|&row| numbers[row] == 1.0).collect());
        }
        numbers
            .iter()
            .map(|&row| (0.0..limit as f64).contains(&row).then_some(row as usize))
            .collect()
    }

    fn whole_sample(&self, table: Id, target: Option<&Data>) -> Option<Sample> {
        let rows = self.table(table)?.rows();
        let target = target.filter(|it| it.rows() == rows).cloned();
        Some(Sample { table, rows: (0..rows).collect(), target })
    }

    /// A model that was saved and loaded again is a new object, known by its settings and its state.
    fn fit_behind(&self, prediction: &Predict, place: usize) -> Option<(usize, &Fit)> {
        if let Some(id) = prediction.fit {
            return self.find(id, What::fit);
        }
        let alike = |(at, fit): &(usize, &Fit)| {
            *at < place
                && (&fit.model.parts, fit.model.state)
                    == (&prediction.model.parts, prediction.model.state)
        };
        let fits: Vec<_> = self.events_of(What::fit).filter(alike).collect();
        fits.last().copied().filter(|last| fits.iter().all(|it| it.1.table == last.1.table))
    }

    /// With the rows of the fits that `partial_fit` went on from.
    pub(super) fn fitted_hashes(&self, trial: &Trial) -> Vec<u64> {
        let own = self.table(trial.train.table).into_iter();
        let mut hashes: Vec<u64> =
            own.flat_map(|table| trial.train.rows.iter().map(|&row| table.hashes[row])).collect();
        let mut tables = vec![trial.train.table];
        let mut place = trial.fit;
        while let Some((earlier, fit)) =
            self.log.events[place].what.fit().and_then(|it| self.find(it.previous?, What::fit))
            && earlier < place
        {
            if let Some(id) = fit.table.filter(|id| !tables.contains(id)) {
                hashes.extend(self.table(id).into_iter().flat_map(|it| &it.hashes));
                tables.push(id);
            }
            place = earlier;
        }
        hashes
    }

    /// Test rows are those that the model never fitted.
    pub fn rows_scored(&self, trial: &Trial) -> Rows {
        if trial.is_pooled {
            return Rows::CrossValidation;
        }
        let (shared, tested) = (self.shared_rows(trial).len(), trial.test.rows.len());
        let fitted = trial.train.rows.len();
        match shared {
            _ if shared == tested && self.was_held_out(trial) => Rows::Test,
            _ if shared == tested => Rows::Train,
            _ if shared >= fitted || self.is_split_into(trial.test.table, trial.train.table) => {
                Rows::All
            }
            _ => Rows::Test,
        }
    }

    /// The project set these rows aside as its test rows, and then fitted them all the same.
    fn was_held_out(&self, trial: &Trial) -> bool {
        let sides = |table: Id| {
            self.events_of(What::split)
                .any(|(_, it)| it.sides.get(1).is_some_and(|side| side.table == table))
        };
        trial.test.table != trial.train.table
            && self.ancestors(&trial.test).iter().any(|it| it.is_whole && sides(it.table))
    }

    fn is_split_into(&self, whole: Id, part: Id) -> bool {
        self.events_of(What::split)
            .any(|(_, it)| it.table == whole && it.sides.iter().any(|side| side.table == part))
    }

    pub fn model_at(&self, event: usize) -> Option<&Model> {
        match &self.log.events[event].what {
            What::Fit(fit) => Some(&fit.model),
            What::Predict(predict) => Some(&predict.model),
            What::Validate(validate) => Some(&validate.model),
            _ => None,
        }
    }

    /// The labels of the rows that a model predicted, if a split or a fit showed them.
    pub(super) fn labels_of<'a>(&'a self, prediction: &'a Predict) -> Option<&'a Data> {
        if let Some(labels) = &prediction.out_of_fold {
            return self.data(labels);
        }
        let sample = self.whole_sample(prediction.table?, None)?;
        let labelled = |table: Id| {
            let sides = self.events_of(What::split).flat_map(|(_, split)| &split.sides);
            let side =
                sides.filter(|side| side.table == table).find_map(|side| side.target.as_ref());
            side.or_else(|| {
                self.find(prediction.fit?, What::fit)
                    .filter(|it| it.1.table == Some(table))?
                    .1
                    .target
                    .as_ref()
            })
        };
        let in_order =
            |rows: &[Option<usize>]| rows.iter().enumerate().all(|(at, row)| *row == Some(at));
        let ancestors = self.ancestors(&sample);
        let mut found =
            ancestors.iter().filter(|it| in_order(&it.rows)).filter_map(|it| labelled(it.table));
        self.data(found.find(|it| it.rows() == sample.rows.len())?)
    }
}

/// Whether `guess` is a column of `output` in the same order, its largest column, or its classes
/// under other names.
fn follows(guess: &Data, output: &Data) -> bool {
    let Some(guess) = guess.numbers().filter(|it| it.len() >= MIN_TELLING_ROWS) else {
        return false;
    };
    let mut columns = output.columns();
    columns.extend(output.largest_columns());
    let is_varied = guess.iter().any(|it| *it != guess[0]);
    is_varied && columns.iter().rev().any(|column| is_function_of(&guess, column))
}

fn is_function_of(guess: &[f64], column: &[f64]) -> bool {
    let mut pairs: Vec<(f64, f64)> = column.iter().copied().zip(guess.iter().copied()).collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    pairs.dedup();
    let is_function = pairs.windows(2).all(|two| two[0].0 != two[1].0);
    let is_ordered = pairs.is_sorted_by(|a, b| a.1 <= b.1) || pairs.is_sorted_by(|a, b| a.1 >= b.1);
    is_function && (is_ordered || 3 * pairs.len() <= guess.len())
}
