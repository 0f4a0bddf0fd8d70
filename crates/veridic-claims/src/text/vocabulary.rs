//! The words that qualify a claim, and those that show a number to be no result.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::mark::Mark;
use super::{Assertion, Comparator, Split};

/// Phrases, separated by `|`, and what each means. Spaces and hyphens in them do not count.
fn phrases() -> Vec<(&'static str, Mark)> {
    use Assertion::*;
    let rows = |split, assertion| Mark::Rows(split, assertion);
    let setting = |name, value: &str| Mark::Setting(name, value.to_owned());
    vec![
        ("test|testing|held out|hold out|unseen|out of sample|oos", rows(Split::Test, HeldOut)),
        ("validation|val|valid|dev|eval", rows(Split::Validation, HeldOut)),
        ("train|training|in sample|resubstitution", rows(Split::Train, InSample)),
        (
            "cv|cross validation|cross validated|cross val|out of fold|oof|k fold|leave one out|\
             loocv",
            rows(Split::CrossValidation, HeldOut),
        ),
        (
            "net|net of costs|net of fees|net of transaction costs|after costs|after fees|\
             after transaction costs|after trading costs|after commissions|after slippage|\
             including costs",
            Mark::Asserts(Net),
        ),
        (
            "gross|gross of costs|gross of fees|before costs|before fees|\
             before transaction costs|without costs|excluding costs|no costs",
            Mark::Asserts(Gross),
        ),
        ("tradeable|tradable|executable|investable", Mark::Asserts(Tradeable)),
        (
            "survivorship free|survivorship bias free|no survivorship|without survivorship|\
             free of survivorship|point in time",
            Mark::Asserts(SurvivorshipFree),
        ),
        ("zero shot|0 shot|uncontaminated", Mark::Asserts(ZeroShot)),
        ("significant|significantly", Mark::Asserts(Significant)),
        ("robust|robustly|across regimes|across market regimes", Mark::Asserts(Robust)),
        ("walk forward", Mark::Asserts(WalkForward)),
        (
            "generalises|generalizes|generalise|generalize|generalisation|generalization",
            Mark::Asserts(Generalises),
        ),
        (
            "leak free|leakage free|no leakage|no leaks|no data leakage|without leakage|\
             no look ahead|without look ahead",
            Mark::Asserts(LeakFree),
        ),
        ("best of|best", Mark::Asserts(BestOf)),
        (
            "full period|whole period|entire period|full history|full sample",
            Mark::Asserts(FullPeriod),
        ),
        (
            "above|over|more than|greater than|higher than|better than|exceeds|exceeding|\
             exceeded|beats",
            Mark::Compare(Comparator::Above),
        ),
        (
            "at least|no less than|not less than|not below|no lower than",
            Mark::Compare(Comparator::AtLeast),
        ),
        (
            "below|under|less than|lower than|fewer than|smaller than",
            Mark::Compare(Comparator::Below),
        ),
        (
            "at most|no more than|not more than|not above|no higher than|within",
            Mark::Compare(Comparator::AtMost),
        ),
        ("macro|macro avg|macro average|macro averaged", setting("average", "macro")),
        ("micro|micro avg|micro average|micro averaged", setting("average", "micro")),
        ("weighted|support weighted|weighted averaged", setting("average", "weighted")),
        ("ovr|one vs rest", setting("multi_class", "ovr")),
        ("ovo|one vs one", setting("multi_class", "ovo")),
        ("daily", setting("periods", "252")),
        ("weekly", setting("periods", "52")),
        ("monthly", setting("periods", "12")),
        ("quarterly", setting("periods", "4")),
        ("geometric", setting("mean", "geometric")),
        ("paired", setting("variance", "paired")),
        ("two sided|two tailed", setting("alternative", "two_sided")),
        ("statistic|stat|test statistic", setting("output", "statistic")),
        ("ci|confidence interval|credible interval", Mark::Interval),
        ("and|but|while|whereas|with|vs|versus|against|compared to|compared with", Mark::Break),
        (
            "is|are|was|were|of|equals|equal to|reaches|reached|reach|achieves|achieved|achieve|\
             gets|got|get|scored|scores|made|went|came out at|hit|hits|gives|gave|yields|has|had|\
             have|obtains|obtained|attains|came to|comes to|came in at|comes in at|stands at|\
             stood at|amounts to|amounted to|be|peaks at|peaked at|remains|stays|sits at",
            Mark::Link,
        ),
        (
            "target of|target is|goal|aim|aims|aiming|should|must|want|wants|hope|expect|would|\
             could|might|will|need to|needs to|required|requirement|todo|if|eg|for example|\
             for instance|suppose|assume|assuming|we estimate|projected|et al|paper|literature|\
             published|sota|state of the art|leaderboard|according to|prior work|authors|\
             previously|previous|earlier|used to|old|formerly|originally|typically|slo|sla",
            Mark::Aside,
        ),
        ("not|never|isnt|wasnt|doesnt|didnt|cannot|cant", Mark::Not),
        (
            "should see|should get|should print|will see|will print|you get|per year|per annum|\
             annualized|annualised|statistically",
            Mark::Filler,
        ),
    ]
}

/// What a phrase means, given its words run together.
pub(super) fn meaning(joined: &str) -> Option<Mark> {
    static MARKS: LazyLock<HashMap<String, Mark>> = LazyLock::new(|| {
        let spread = |(all, mark): (&'static str, Mark)| {
            all.split('|').map(move |phrase| (phrase.replace(' ', ""), mark.clone()))
        };
        phrases().into_iter().flat_map(spread).collect()
    });
    MARKS.get(joined).cloned()
}

/// A list of words, separated by spaces.
pub(super) struct List(pub &'static str);

impl List {
    pub fn has(&self, word: &str) -> bool {
        self.0.split(' ').any(|listed| listed == word)
    }

    pub fn has_any(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}

/// The numbers from two on.
pub(super) const SPELT: [&str; 9] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

pub(super) const FILLERS: List = List(
    "a an the our my its their this that these those it we i you they on in at for by to from as \
     across among using via about around approximately approx roughly nearly almost just only \
     exactly now then also which there here so than set sets split portion respectively s shows \
     show showed see got been being does do did can into when where all each per still well very \
     ratio annual achieving reaching giving yielding measured computed reported reports found \
     info debug result results metric metrics data dataset model classifier",
);

/// A number after one of these tells the conditions, if the clause has another.
pub(super) const PREPOSITIONS: List = List(
    "on over across using after before at per among in for from since during until through \
     between than out into by",
);

/// A number after one of these is a setting or an index.
pub(super) const KNOBS: List = List(
    "n k c d t lr eta gamma lambda alpha beta epsilon eps tol tolerance seed state epoch epochs \
     step steps iter iters iteration iterations fold folds splits run trial round batch size \
     depth estimators trees neighbors neighbours components clusters layers units leaves leaf \
     dropout momentum decay patience threshold cutoff window lookback lag bins degree df dof \
     version v python rust rustc node java cuda class label cluster table figure fig section \
     chapter line page port pid jobs workers threads temperature support shape ddof periods \
     top horizon id index variant phase stage tier level grade q week month year",
);

/// The same, for names of several words that start or end like a metric's.
pub(super) const LONG_KNOBS: List = List(
    "learningrate dropoutrate samplerate samplingrate riskfreerate discountrate maxdepth maxiter \
     maxfeatures maxleafnodes minsamplesleaf minsamplessplit minchildweight l1ratio testsize \
     trainsize testfraction validationfraction validationsplit testsplit numleaves numepochs \
     numlayers numworkers maxlength maxtokens significancelevel confidencelevel exitcode \
     returncode classweight",
);

/// A number before one of these is the size of an experiment, if the sentence has another.
pub(super) const SIZES: List = List(
    "rows samples examples instances observations records cases images points items folds fold \
     splits seeds runs trials repeats repetitions epochs iterations steps trees estimators \
     neighbors neighbours features columns classes clusters components layers parameters params \
     bins days weeks months years bars periods queries documents requests models configurations \
     configs candidates variants strategies trades patients participants subjects threads cores \
     costs cost fees fee commission commissions slippage",
);

/// With one of these, the number is about a metric without being its value.
pub(super) const CHANGES: List = List(
    "gain gains drop difference diff delta improvement gap change increase decrease reduction \
     higher lower better worse spread bound se stderr duration",
);

/// "by" after one of these gives a change.
pub(super) const MOVES: List = List(
    "improves improved improve improving rose rises raised raises fell falls dropped drops \
     increased increases decreased decreases reduced reduces cut cuts grew grows up down beats \
     outperforms boosts boosted lifts lifted",
);

/// They name a rival, so "logistic regression 0.91" goes on with the last metric.
pub(super) const RIVALS: List = List(
    "baseline dummy majority naive benchmark forest rf tree trees boosting gbm xgboost xgb \
     lightgbm lgbm catboost logistic logreg regression linear ridge lasso svm svc svr knn bayes \
     mlp neural cnn lstm transformer bert ensemble bm25 ours control treatment class macro \
     strategy hold",
);

/// A number with one of these is about the run or its software.
pub(super) const CHORES: List = List(
    "elapsed took wall runtime finished done completed eta progress loaded saved wrote version \
     versions requires supported",
);

pub(super) const TRADING: List =
    List("sharpe benchmark portfolio market returns return drawdown capm strategy");

/// A section under one of these headings reports no results of the project.
pub(super) const OTHER_SECTIONS: List = List(
    "todo roadmap goals goal targets related references changelog history hyperparameters \
     parameters params config configuration settings args options installation install \
     requirements license citation future background literature",
);
