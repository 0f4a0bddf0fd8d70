//! Keeps secrets out of certificates and errors, which quote the user's code and what it printed.

use std::ops::Range;

use serde::Deserialize;
use serde_json::{Value, json};
pub use veridic_privacy::secrets::{MASK, fits};
use veridic_privacy::secrets::{hidden, spans};

use crate::Location;

/// Fields that quote nothing, and by which things are found again.
#[rustfmt::skip]
const KEPT: &[&str] = &[
    "schema", "id", "category", "status", "verdict", "outcome", "grounds", "grade", "file", "hashes",
];

impl Location {
    /// Without the secrets on its line. The same code stays underlined.
    pub fn masked(self) -> Self {
        Self {
            columns: self.columns.map(|it| moved(it, &self.source, &[])),
            source: hidden(&self.source, &[]),
            note: hidden(&self.note, &[]),
            ..self
        }
    }
}

/// Masks the `known` values, and whatever else is plainly a secret, in a certificate's JSON.
pub fn mask(json: &mut Value, known: &[String]) {
    match json {
        Value::String(text) => *text = hidden(text, known),
        Value::Array(items) => items.iter_mut().for_each(|it| mask(it, known)),
        Value::Object(fields) => {
            let columns = fields.get("columns").and_then(|it| <[u32; 2]>::deserialize(it).ok());
            if let Some((columns, source)) =
                columns.zip(fields.get("source").and_then(Value::as_str))
            {
                fields["columns"] = json!(moved(columns, source, known));
            }
            let quoting = fields.iter_mut().filter(|(name, _)| !KEPT.contains(&name.as_str()));
            quoting.for_each(|(_, field)| mask(field, known));
        }
        _ => {}
    }
}

/// Where these columns of `source` are once it is masked. An edge within a secret takes in its mask.
fn moved([start, end]: [u32; 2], source: &str, known: &[String]) -> [u32; 2] {
    let column = |byte: usize| source[..byte].chars().count() as u32;
    let (mut columns, width) = ([start, end], MASK.len() as u32);
    // From the right, so that the places of those still to come hold.
    for Range { start: from, end: to } in spans(source, known).into_iter().rev() {
        let (from, to) = (column(from), column(to));
        for (edge, within) in columns.iter_mut().zip([from, from + width]) {
            if *edge >= to {
                *edge = (*edge - to).saturating_add(from + width);
            } else if *edge > from {
                *edge = within;
            }
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Category, Certificate, Error, Reproducibility};

    const LINE: &str = "é = get('db://me:a-long-password@host').shift(-1)";

    fn at(part: &str) -> Location {
        let start = LINE[..LINE.find(part).unwrap()].chars().count() as u32;
        let columns = Some([start, start + part.chars().count() as u32]);
        Location { source: LINE.to_owned(), columns, ..Location::default() }
    }

    fn underlined(at: &Location) -> String {
        let [start, end] = at.columns.unwrap().map(|it| it as usize);
        at.source.chars().take(end).skip(start).collect()
    }

    #[test]
    fn the_same_code_stays_underlined() {
        for (part, shown) in [
            ("é = get", "é = get"),
            ("shift(-1)", "shift(-1)"),
            ("me:a-long-password@", "me:[secret]@"),
            ("long", "[secret]"),
        ] {
            assert_eq!(underlined(&at(part).masked()), shown);
        }
    }

    #[test]
    fn no_secret_is_sealed() {
        let check = Category::Claim.fail("run", "It said open-sesame.", "mend").at([at("shift")]);
        let draft = Certificate::new(vec![check], Vec::new(), Reproducibility::default());
        let sealed = draft.seal_without(&["open-sesame".to_owned(), "claim".to_owned()]).unwrap();
        let json = json!(sealed);
        assert!(!json.to_string().contains("sesame") && !json.to_string().contains("a-long"));
        assert_eq!(underlined(&sealed.checks[0].locations[0]), "shift");
        assert_eq!(Certificate::id_of(&json).unwrap(), sealed.certificate_id);
        assert_eq!(sealed.clone().seal().unwrap(), sealed);
    }

    #[test]
    fn nor_is_one_in_an_error() {
        assert!(!format!("{:?}", Error::new(LINE).at(at("shift"))).contains("a-long"));
    }
}
