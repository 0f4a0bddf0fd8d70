//! Files that hold secrets.

/// Files, or folders with all that is in them.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".aws", ".azure", ".docker", ".envrc", ".git-credentials", ".gnupg", ".kaggle", ".kube", ".netrc",
    ".npmrc", ".pgpass", ".pypirc", ".renviron", ".secrets", ".ssh", "credentials", "kaggle.json",
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
];
const ENDINGS: &[&str] = &["env", "jks", "kdbx", "key", "keystore", "p12", "pfx", "ppk", "tfstate"];
const SETTINGS: &[&str] = &["", "cfg", "conf", "ini", "json", "toml", "txt", "yaml", "yml"];
/// Anywhere in the name of a file of settings, as in `client_secret_12.json`.
const WORDS: &[&str] = &["credentials", "passwords", "secret", "secrets"];
/// The whole of such a name.
const STEMS: &[&str] = &["token", "password", "apikey", "api_key", "api_keys", "access_token"];
const TEMPLATES: &[&str] = &["dist", "example", "sample", "template"];

const SUGGESTIVE_STARTS: &[&str] =
    &[".env", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".renviron", "id_rsa", "id_e"];
const SUGGESTIVE_PARTS: &[&str] = &["secret", "credential", "password"];

/// Of PEM, OpenSSH, OpenPGP and age keys, and of one pasted into JSON or source code.
const KEY_MARKS: &[&str] = &["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "AGE-SECRET-KEY-1"];

/// What a file's name says of it. Ordered from harmless to secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Plain,
    /// As `.env.example`, which is meant to be shared.
    Template,
    /// As `secrets.py` or `password_strength.csv`, which a run may need.
    Suggestive,
    Secret,
}

impl Naming {
    pub fn of(path: &str) -> Self {
        let path = path.to_lowercase();
        let name = path.rsplit('/').next().unwrap_or(&path);
        let is_suggestive = SUGGESTIVE_STARTS.iter().any(|it| name.starts_with(it))
            || SUGGESTIVE_PARTS.iter().any(|it| name.contains(it))
            || name.ends_with(".pem");
        if path.split('/').any(is_secret_part) || is_of_secret_settings(name) {
            Self::Secret
        } else if !is_suggestive {
            Self::Plain
        } else if is_template(name) {
            Self::Template
        } else {
            Self::Suggestive
        }
    }
}

/// By its name, the file may hold secrets.
pub fn is_secret_file(path: &str) -> bool {
    Naming::of(path) > Naming::Plain
}

pub fn has_private_key(text: &str) -> bool {
    KEY_MARKS.iter().any(|mark| text.contains(mark))
}

fn is_secret_part(name: &str) -> bool {
    let is_dotenv = [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start));
    NAMES.contains(&name)
        || name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
        || (is_dotenv && !is_template(name))
}

fn is_of_secret_settings(name: &str) -> bool {
    let name = name.trim_start_matches('.');
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_named =
        STEMS.contains(&stem) || stem.split(['_', '-', '.', ' ']).any(|it| WORDS.contains(&it));
    is_named && SETTINGS.contains(&ending) && !is_template(stem)
}

fn is_template(name: &str) -> bool {
    name.split(['_', '-', '.']).any(|it| TEMPLATES.contains(&it))
}

#[test]
fn files_are_told_by_name() {
    let check = |names: &str, naming| {
        names.split(' ').for_each(|name| assert_eq!(Naming::of(name), naming, "{name}"));
    };
    check(".env a/.env.local prod.env .aws/config .streamlit/secrets.toml", Naming::Secret);
    check(".Renviron client_secret_123.json passwords.txt token.txt id_ed25519", Naming::Secret);
    check("secrets.py password_strength.csv secretary.json ca.pem", Naming::Suggestive);
    check(".env.example secrets.example.toml", Naming::Template);
    check("env.py environment.yml token.py tokenizer.json keys.csv k.pub", Naming::Plain);
}
