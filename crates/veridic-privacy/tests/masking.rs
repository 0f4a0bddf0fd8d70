//! Every secret here is made up.

use veridic_privacy::secrets::{MASK, fits, hidden, redact, secrets_in};

/// `§` marks where the secret is.
#[test]
fn a_secret_is_masked_and_nothing_around_it() {
    let (random, key) = ("FAKE0123456789abcd", format!("sk-ant-api03-{}", "A".repeat(24)));
    let cases = [
        ("Command '['false', '--token', '§']' returned 1.", "open-sesame"),
        ("python run.py --api-key § --seed 1", "hunter22"),
        ("connect(\"postgresql://admin:§@db.invalid/prod\")", "p@ssw0rd"),
        ("redis://:§@cache.invalid", "my-secret-password"),
        ("read_csv(\"https://prices.invalid/q?apikey=§&é=1\")", "ABCDEFGH"),
        ("Client(\"§\")", &key),
        ("It failed with §.", &format!("ghp_{}", "a".repeat(36))),
        ("id §", &format!("AKIA{}", "A".repeat(16))),
        ("os.environ[\"DB_PASSWORD\"] = '§'", "two words é"),
        ("API_KEY: str = \"§\"", "sesame"),
        (r#""api_key = \"§\"\n","#, "sesame"),
        ("{\"X-Api-Key\": \"§\"}", "sesame"),
        ("os.getenv(\"FRED_KEY\", \"§\")", random),
        ("KEY = \"§\"", random),
        ("token=§ recall 0.55", random),
        ("host=db password=§ user=me", "hunter22"),
        ("Authorization: Bearer §", random),
        ("key = \"§\"", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----"),
    ];
    for (frame, secret) in cases {
        let (text, shown) = (frame.replace('§', secret), frame.replace('§', MASK));
        assert_eq!(hidden(&text, &[]), shown);
        assert_eq!(hidden(&shown, &[]), shown);
        assert!(!redact(&text, &[]).contains(secret) && fits(&shown, &text), "{text}");
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    let hash = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
    let texts = [
        "df.sort_values(sort_key=\"timestamp\", key=lambda it: it.abs())",
        "Tokenizer(eos_token=\"<|endoftext|>\", pad_token='[PAD]')",
        "df[[\"has_password\", \"age_years\"]]",
        "hf_returns_rolling_mean_over_20 = sk_model_predictions_on_test.shift(-1)",
        "connect(password=DB_PASSWORD, api_key=os.environ[\"API_KEY\"], secret=args.secret)",
        "url = f\"postgres://{user}:{password}@{host}\" + \"?apikey=\" + KEY + \"&q=1\"",
        "API_KEY = \"YOUR_API_KEY\"",
        "getpass(\"password: \").strip(\"abcd\")",
        "parser.add_argument(\"--token\", help=\"the token\")",
        "recall for password: 0.9312, and per token 0.88",
        "http://localhost:8080/a@b",
        "ASIA_PACIFIC_RETURNS = 1",
        &format!("cache_key = \"{hash}\"; public_key={hash}; signed by key {hash}; sha256:{hash}"),
    ];
    texts.iter().for_each(|text| assert_eq!(&hidden(text, &[]), text));
}

#[test]
fn a_stranger_is_not_given_the_benefit_of_the_doubt() {
    assert_eq!(redact("token = 'sesame'", &[]), "token = '[secret]'");
}

#[test]
fn a_file_of_secrets_holds_settings_too() {
    let file = "MODEL=random_forest\nSORT_KEY=timestamp\nPG_PASSWORD=postgres\n\
                export API_TOKEN='open-sesame' # ours\nDB=postgres://me:hunter2222@db/main\n";
    let known = Vec::from_iter(secrets_in(file));
    let text = "random_forest by timestamp in postgres: open-sesame, hunter2222";
    assert_eq!(hidden(text, &known), "random_forest by timestamp in postgres: [secret], [secret]");
}

#[test]
fn only_the_masked_parts_may_differ() {
    assert!(fits("a [secret] b [secret]", "a 1 b 2") && fits("a", "a"));
    assert!(!fits("a [secret] b [secret]", "a 1 c 2") && !fits("a", "ab"));
}
