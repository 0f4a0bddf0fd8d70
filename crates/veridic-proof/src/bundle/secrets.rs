//! Files that a bundle leaves out unless they are asked for by name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use veridic_privacy::files::{Naming, has_private_key};
use veridic_privacy::secrets::spans;

const SEARCHED_BYTES: u64 = 1 << 20;

/// Who gets a file, and what for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The user's own service or cluster, for a run that may need it.
    Run,
    /// Anyone, for a replay that needs it.
    Replay,
    /// Anyone, although the run never read it.
    Spare,
}

/// `name` is the file's path within the bundle, and `file` is where it is now.
pub fn looks_secret(name: &Path, file: &Path, purpose: Purpose) -> bool {
    let name = name.to_string_lossy();
    // The first part is the folder that was packed, which the user chose.
    let naming = Naming::of(name.split_once('/').map_or("", |it| it.1));
    let is_suggestive = naming == Naming::Suggestive;
    if naming == Naming::Secret || is_suggestive && purpose == Purpose::Spare {
        return true;
    }
    let text = head(file);
    has_private_key(&text)
        || (is_suggestive || purpose != Purpose::Run) && !spans(&text, &[]).is_empty()
}

fn head(file: &Path) -> String {
    let mut head = Vec::new();
    // A file that cannot be read fails when it is packed.
    let _ = File::open(file).and_then(|file| file.take(SEARCHED_BYTES).read_to_end(&mut head));
    String::from_utf8_lossy(&head).into_owned()
}

#[test]
fn the_less_a_file_is_needed_the_less_it_takes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let left_out = |name: &str, text: &str| {
        std::fs::write(&file, text).unwrap();
        [Purpose::Run, Purpose::Replay, Purpose::Spare]
            .map(|purpose| looks_secret(&Path::new("secrets").join(name), file.path(), purpose))
    };
    let key = "API_KEY = 'made-up-1'";
    assert_eq!(left_out("client_secret_1.json", ""), [true; 3]);
    assert_eq!(left_out("secrets.py", key), [true; 3]);
    assert_eq!(left_out("config.py", key), [false, true, true]);
    assert_eq!(left_out("password_strength.py", ""), [false, false, true]);
    assert_eq!(left_out("config.py", "API_KEY = os.environ['API_KEY']"), [false; 3]);
    assert_eq!(left_out(".env.example", "API_KEY="), [false; 3]);
}
