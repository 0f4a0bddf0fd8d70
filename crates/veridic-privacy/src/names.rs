//! What the name of a variable, a setting or a flag says of its value.

#[rustfmt::skip]
const TELLING_ENDS: &[&str] = &[
    "secret", "password", "passwd", "passphrase", "apikey", "accesskey", "accountkey", "authkey",
    "privatekey", "secretkey", "apitoken", "accesstoken", "authtoken",
];
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "secret", "passw", "passphrase", "credential", "apikey", "accesskey", "authkey", "privatekey",
];
const BARE: &[&str] = &["key", "pass", "pwd", "auth"];
/// Keys of these kinds open nothing.
const OPEN_KEYS: &[&str] =
    &["public", "pub", "cache", "sort", "primary", "foreign", "partition", "row", "object"];
const IN_VARIABLES: &[&str] = &["key", "keys", "pass", "pat", "auth", "dsn", "cookie", "webhook"];

/// Ordered from weakest to strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// As `key`, which mostly sorts.
    Bare,
    /// As `token`, which may be a word of a text.
    Hint,
    /// As `password`.
    Telling,
}

pub fn sign(name: &str) -> Option<Sign> {
    let name = name.to_ascii_lowercase().replace('-', "_");
    let (name, joined) = (name.trim_matches('_'), name.replace('_', ""));
    let kind_of_key = name.strip_suffix("_key").and_then(|it| it.rsplit('_').next());
    if TELLING_ENDS.iter().any(|it| joined.ends_with(it)) || name.ends_with("_pwd") {
        Some(Sign::Telling)
    } else if HINTS.iter().any(|it| joined.contains(it))
        || name.ends_with("token")
        || kind_of_key.is_some_and(|it| !OPEN_KEYS.contains(&it))
    {
        Some(Sign::Hint)
    } else {
        name.rsplit('_').next().filter(|it| kind_of_key.is_none() && BARE.contains(it))?;
        Some(Sign::Bare)
    }
}

/// Of an environment variable, whose names are terse.
pub fn is_of_secret_variable(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    sign(&name) >= Some(Sign::Hint)
        || name.contains("_token_")
        || name.split('_').any(|it| IN_VARIABLES.contains(&it))
}
