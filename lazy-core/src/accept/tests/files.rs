//! Which changed files are protected, and which decide what the check runs.

use super::*;
use crate::check::check_inputs;
use crate::config::Config;
use crate::diff::{Blob, Change, Entry, Mode};

/// `old` is the file's name before, and `new` its name after.
fn entry(old: Option<&str>, new: Option<&str>) -> Entry {
    let blob = |digit| Blob {
        mode: Mode::File,
        id: id(digit),
    };
    Entry {
        path: new.or(old).unwrap().into(),
        old_path: old.filter(|_| new.is_some() && new != old).map(Into::into),
        old: old.map(|_| blob('a')),
        new: new.map(|_| blob('b')),
    }
}

#[test]
fn a_file_is_protected_under_its_old_name_and_free_when_new() {
    use Protection::{Needed, New, None as Free};
    let config = |more| {
        Config::parse(
            format!("[permissions]\nprotected = ['tests', '**/*.snap']\n{more}").as_bytes(),
        )
        .unwrap()
    };
    let (usual, strict) = (config(""), config("protect_new = true"));
    for (old, new, expected) in [
        (Some("tests/a.rs"), Some("tests/a.rs"), [Needed, Needed]),
        (Some("Tests/A.rs"), None, [Needed, Needed]),
        (Some("tests/a.rs"), Some("src/a.rs"), [Needed, Needed]),
        (Some("src/x/a.snap"), Some("src/x/a.snap"), [Needed, Needed]),
        (Some("src/a.rs"), Some("tests/a.rs"), [New, Needed]),
        (None, Some("tests/b.rs"), [New, Needed]),
        (None, Some("lazy.toml"), [Needed, Needed]),
        (Some("x.toml"), Some("LAZY.toml"), [Needed, Needed]),
        (Some("lazy.toml"), None, [Needed, Needed]),
        (None, Some("docs/lazy.toml"), [Free, Free]),
        (Some("tests.rs"), None, [Free, Free]),
    ] {
        let found = [&usual, &strict].map(|config| Protection::of(&entry(old, new), config));
        assert_eq!(found, expected, "{old:?} to {new:?}");
    }
}

#[test]
fn the_check_depends_on_the_files_it_names_and_on_entry_points() {
    for (command, path, expected) in [
        ("./ci/check.sh --all", "ci/check.sh", true),
        ("cd ci && sh check.sh", "ci/check.sh", true),
        ("sh \"$PWD/ci/check.sh\"", "ci/check.sh", true),
        ("sh 'my checks.sh'", "my checks.sh", true),
        ("tsc --project=web/app.json", "web/app.json", true),
        ("true", "web/package.json", true),
        ("true", "tsconfig.build.json", true),
        ("true", "crates/a/.cargo/config.toml", true),
        ("true", "Makefile", true),
        ("true", "tsconfig/notes.json", false),
        ("sh check.sh", "recheck.sh", false),
        ("cargo test", "src/lib.rs", false),
    ] {
        for entry in [entry(None, Some(path)), entry(Some(path), Some("moved"))] {
            let inputs = check_inputs([command], &Change::new(vec![entry]));
            assert_eq!(!inputs.is_empty(), expected, "{command}, {path}");
        }
    }
}
