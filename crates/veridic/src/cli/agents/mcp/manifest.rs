//! `verifier_manifest`: the rules that a strategy is judged by.

use serde_json::{Map, Value, json};
use veridic::{Evidence, Execution};

const CONTRACT: &[&str] = &[
    "A strategy is a Python function, signal(df), that returns one position for each row of df.",
    "df has the columns timestamp, open, high, low, close and volume, any others that the file \
     has, symbol for a universe, and a RangeIndex.",
    "A position is a fraction of equity: 1 is long, -1 is short, 0 or NaN is flat.",
    "The function is called again on tables that end at earlier bars, and must give the same \
     positions there.",
    "It runs in a sandbox, with no network and no file but its own source and those in `allow`.",
    "In place of signal, a model has fit(train) and predict(model, df). It is refitted every \
     REFIT_EVERY (63) bars after MIN_TRAIN (252), on all earlier bars but the last LABEL_HORIZON (1) \
     + EMBARGO (5). SEEDS with fit(train, seed), features(df) and cv_splits(df) are optional.",
    "Each number in `events` is the column ev_<name>, from the first bar that opens after its \
     published_at.",
    "A backtesting.py or Freqtrade strategy class runs as it is, with its framework's own fills.",
];

const EXECUTION: &[&str] = &[
    "The position of a bar fills at the next bar's open. Do not shift it yourself.",
    "Commission and slippage are charged on the value of every fill.",
    "An unchanged position holds its units. Positions above max_leverage are scaled down.",
    "The first bars are a warm-up, and an open position is closed at the last close.",
];

/// By category or workflow, each check and what it asks.
const CHECKS: &[(&str, &[(&str, &str)])] = &[
    (
        "integrity",
        &[
            ("data_integrity", "Are the prices valid, in order and without repeats?"),
            ("data_quality", "Are there spikes, splits, stale prices or gaps?"),
            ("quote_quality", "Are quotes crossed, unreadable or frozen, or late in bursts?"),
            ("survivorship", "Does a universe hold only symbols that survived?"),
            ("search_parity", "Does a discovered rule's source give the search's own positions?"),
            ("returns_only_scope", "What can returns alone not show?"),
            ("record_gaps", "Are periods missing from a track record?"),
            ("legs_scope", "What can a legs file not show?"),
            ("accounting_mismatch", "Are the reported returns what the legs earned?"),
            ("null_test_scope", "What can random walks not show?"),
            ("policy", "Does the result meet the team's own thresholds?"),
            ("determinism", "Do two calls on the same input agree?"),
            ("events_quality", "Do the events' times of publication look real?"),
            ("fill_prices", "Did each given fill get a price that its bar traded at?"),
            ("equity_reconciliation", "Do the fills earn what their framework reported?"),
            ("monitored_backtest", "Did the backtest that is monitored hold up itself?"),
            ("live_gaps", "Are periods missing from the live record?"),
            ("live_overlap", "Does the backtest cover some of the live dates?"),
            ("repair_parity", "Does a repaired source give the positions that were chosen?"),
            ("grid_determinism", "Does a combination give the same result alone as in the search?"),
        ],
    ),
    (
        "lookahead",
        &[
            ("lookahead_truncation", "Does a position change when later bars are cut off?"),
            ("lookahead_perturbation", "Does it change when later bars are rewritten?"),
            ("repaint_history", "Do past trades change as new bars arrive?"),
            ("repaint_live", "Does the position change while its bar is forming?"),
            ("live_parity", "Would the code trade live as it is written?"),
            ("hindsight_constants", "Does the source name dates within the sample?"),
            ("hindsight_profit", "Does the profit rest on picked dates or stored positions?"),
            ("closure_foresight", "Does it act on market closures before they are known?"),
            ("column_foresight", "Does it act on a running count before it rises?"),
            ("event_foresight", "Does it act on an event's values before it takes place?"),
            ("data_independence", "Do the positions follow the prices at all?"),
            ("lookahead_coverage", "How many bars were replayed?"),
            ("external_data", "Does the code reach for other files or the network?"),
            ("lookahead_static_lint", "Has the source a pattern that usually reads the future?"),
            ("implausible_accuracy", "Does it call the next move too often to be believed?"),
            ("ml_refit_gap", "Does a model's profit survive being fitted on the past only?"),
            ("ml_cv_overlap", "Do training labels reach the model's own test folds?"),
            ("pit_events", "Would a join by event time flatter the result?"),
            ("model_cutoff", "Does the edge outlast a pretrained model's training data?"),
            ("model_cutoff_coverage", "Are there enough bars after that cutoff to tell?"),
            ("arrival_lookahead", "Does the profit need quotes that had not yet arrived?"),
            ("fill_foresight", "Do the fills buy the very low and sell the very high?"),
            ("search_causality", "Can any rule that the search tries see later bars?"),
            ("repair_rewrites", "Which rewrites removed the original's look-ahead?"),
            ("class_coverage", "Does the replay see all that a strategy class decides?"),
        ],
    ),
    (
        "economics",
        &[
            ("costs_modeled", "Is any cost paid?"),
            ("net_profitability", "Does it earn after costs?"),
            ("cost_margin", "Is the break-even cost well above the modelled one?"),
            ("delay_sensitivity", "Does it still earn when filled one bar later?"),
            ("edge_on_noise", "Does the code earn on random walks?"),
            ("latency_tolerance", "How much more latency erases the profit?"),
            ("latency_monte_carlo", "Does it still earn when the latency is drawn again?"),
            ("spread_cost", "Do the fills pay the quoted spread?"),
            ("alpha_death_monitor", "Have live returns fallen too far short of the expected ones?"),
            ("live_drawdown", "Is the live drawdown deeper than the backtest allows?"),
            ("live_volatility", "Is it traded live at the backtest's size?"),
            ("live_vs_backtest", "Do live returns follow the backtest's on the same dates?"),
            ("implementation_shortfall", "Is real slippage well above the modelled?"),
            ("live_fees", "Are real fees well above the modelled commission?"),
            ("spread_estimate", "How does the slippage compare with the likely spread?"),
            ("repair_capacity", "Can the volume carry the capital that a repair was given?"),
            ("capacity", "How much capital can the volume carry?"),
        ],
    ),
    (
        "statistics",
        &[
            ("sample_size", "Are there enough closed trades?"),
            ("deflated_sharpe", "Does the Sharpe ratio beat luck, given n_trials?"),
            ("timing_significance", "Does the timing matter, or only the exposure?"),
            ("implausible_performance", "Is the Sharpe ratio too high to be believed?"),
            ("ml_seed_stability", "Does a model's result depend on its seed?"),
            ("ml_feature_drift", "Do a model's features keep their distribution?"),
            ("trials_disclosed", "Was the number of variants given?"),
            ("class_settings", "Did the class run as its author runs it?"),
            ("class_search", "Does its file search for parameters?"),
            ("trial_ledger", "How many variants has the ledger on this data, and is it unedited?"),
            ("trials_imported", "How many runs has the experiment tracker?"),
            ("preregistration", "Is this the registered test, and was it registered first?"),
            ("return_smoothing", "Do a record's returns follow one another, as stale marks do?"),
            ("zero_kink", "Are its small losses missing?"),
            ("implausible_consistency", "Does it lose too seldom to be believed?"),
            ("round_numbers", "Are too many of its returns round?"),
            ("drawdown_consistency", "Would its returns fall further in any other order?"),
            ("track_record_significance", "Does it beat luck, given n_strategies?"),
            ("benchmark_relation", "What are its beta, alpha and capture?"),
            ("records_read", "Was every manager's record read?"),
            ("manager_selection", "Does the best manager beat the luckiest?"),
            ("derived_significance", "Is what the legs earned more than luck?"),
            ("distinct_bets", "How many different bets are a portfolio's members?"),
            ("sharpe_confidence", "How uncertain is the Sharpe ratio?"),
            ("track_record", "How long a record would confirm it?"),
            ("live_track_needed", "Does the live record show an edge by itself yet?"),
            ("serial_correlation", "Does serial correlation flatter it?"),
            ("holdout_consistency", "Does the edge carry over to the last bars?"),
            ("period_consistency", "Does the profit come from one period?"),
            ("walk_forward_stability", "How many equal windows earn?"),
            ("benchmark", "How does it compare with buying and holding?"),
            ("walk_forward_oos", "Does the combination that was best on the past earn afterwards?"),
            ("pbo", "How often is the best of one half below the median of the other?"),
            ("reality_check", "Does any combination beat cash by more than the search explains?"),
            ("parameter_plateau", "Do the best combination's neighbours earn too?"),
            ("search_null", "Does the same search do as well on markets with flipped signs?"),
            ("search_spa", "Does any rule beat cash by more than the search explains?"),
            ("search_pbo", "How often is the best rule of one half below the median of the other?"),
            ("search_lockbox", "Does the winner earn on bars that the search never saw?"),
            ("search_trials", "How many different rules did the search try?"),
            ("romano_wolf", "Which combinations beat cash?"),
            ("repair_choice", "Which steps did a repair choose on the early bars?"),
            ("repair_lockbox", "Does the repaired strategy earn on bars that it never saw?"),
            ("grid_failures", "Which combinations gave no positions?"),
        ],
    ),
    ("alpha", super::alpha_checks::CHECKS),
    ("claim", &[("claim_consistency", "Is what was claimed better than the result?")]),
];

pub fn manifest() -> Value {
    let of_category = |(category, checks): &(&str, &[(&str, &str)])| {
        let asks = checks.iter().map(|(id, asks)| ((*id).to_owned(), json!(asks)));
        ((*category).to_owned(), Value::from_iter(asks))
    };
    let of_projects = super::project_checks::CHECKS.iter().copied();
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "strategy": CONTRACT,
        "execution": EXECUTION,
        "defaults": {"execution": Execution::default(), "evidence": Evidence::default()},
        "verdicts": {
            "PASS": "No check failed or warned.",
            "PASS_WITH_WARNINGS": "No check failed. Report the warnings with the result.",
            "NEEDS_MORE_EVIDENCE": "The result may be luck, or the claim is not borne out.",
            "REJECT": "Bad data, look-ahead or no profit after costs. Do not report it as an edge.",
        },
        "checks": Map::from_iter(CHECKS.iter().map(of_category)),
        "project_checks": Value::from_iter(of_projects),
    })
}
