//! Manifests that hold the test runner's config beside what the code needs.

use serde_json::{Map, Value};

use crate::base::RepoPath;

/// A path of keys, with `/` between them.
type Key = &'static str;

/// A kind of manifest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manifest {
    Cargo,
    Npm,
    Pyproject,
    /// `setup.cfg` or `tox.ini`.
    Ini,
}

/// One side's manifest with the other side's settings for tests.
pub struct MixedManifest {
    pub text: Vec<u8>,
    /// Whether the runner's config differs between the sides.
    pub changes_runner: bool,
    /// Whether it now says what the tests' side does.
    pub is_restored: bool,
    /// Whether it took dependencies from the tests' side, whose lock file it then needs.
    pub adds_dependencies: bool,
}

impl Manifest {
    pub fn at(path: &RepoPath) -> Option<Self> {
        match path.file_name() {
            b"Cargo.toml" => Some(Self::Cargo),
            b"package.json" => Some(Self::Npm),
            b"pyproject.toml" => Some(Self::Pyproject),
            b"setup.cfg" | b"tox.ini" => Some(Self::Ini),
            _ => None,
        }
    }

    fn runner_keys(self) -> &'static [Key] {
        match self {
            Self::Cargo => &[
                "test",
                "package/autotests",
                "lib/test",
                "lib/doctest",
                "lib/harness",
                "profile/test",
            ],
            Self::Npm => &["jest", "mocha", "ava", "tap", "nyc", "c8"],
            Self::Pyproject => &["tool/pytest", "tool/coverage"],
            Self::Ini => &[],
        }
    }

    /// Keys within the runner's config that say where the code is.
    fn code_keys(self) -> &'static [Key] {
        match self {
            Self::Npm => &["jest/moduleNameMapper"],
            Self::Pyproject => &[
                "tool/pytest/ini_options/pythonpath",
                "tool/pytest/pythonpath",
            ],
            Self::Cargo | Self::Ini => &[],
        }
    }

    /// Tables of dependencies that tests may need.
    fn dependency_keys(self) -> &'static [Key] {
        match self {
            Self::Cargo => &["dev-dependencies", "workspace/dependencies"],
            Self::Npm => &["devDependencies"],
            Self::Pyproject | Self::Ini => &[],
        }
    }

    /// `code` with the runner's config of `tests`, and the test dependencies of both. `None` if
    /// that changes nothing, or if a side cannot be parsed. If the sides have the `same_code`, the
    /// settings that say where it is go with the tests too.
    pub fn mix(self, code: &[u8], tests: &[u8], same_code: bool) -> Option<MixedManifest> {
        let (code, tests) = (str::from_utf8(code).ok()?, str::from_utf8(tests).ok()?);
        if self == Self::Ini {
            return mix_ini(code, tests);
        }
        let (code, tests) = (self.parse(code)?, self.parse(tests)?);
        let mut mixed = code.clone();
        for key in self.runner_keys() {
            set(&mut mixed, key, get(&tests, key));
        }
        for key in self.code_keys().iter().filter(|_| !same_code) {
            set(&mut mixed, key, get(&code, key).or(get(&tests, key)));
        }
        if self == Self::Npm {
            let scripts = [&code, &tests].map(|side| get(side, "scripts")?.as_object());
            let names = scripts.into_iter().flatten().flat_map(Map::keys);
            for name in names.filter(|name| is_test_script(name)) {
                let key = format!("scripts/{name}");
                set(&mut mixed, &key, get(&tests, &key));
            }
        }
        let changes_runner = mixed != code;
        let is_restored = mixed == tests;
        let mut adds_dependencies = false;
        for key in self.dependency_keys() {
            let table = |side| get(side, key).and_then(Value::as_object).cloned();
            let mut all = table(&tests).unwrap_or_default();
            let own = table(&code).unwrap_or_default();
            if all.keys().any(|name| !own.contains_key(name)) {
                all.extend(own);
                set(&mut mixed, key, Some(&Value::Object(all)));
                adds_dependencies = true;
            }
        }
        let text = match self {
            _ if mixed == code => return None,
            Self::Npm => serde_json::to_string_pretty(&mixed).ok()? + "\n",
            _ => toml::to_string(&mixed).ok()?,
        };
        Some(MixedManifest {
            text: text.into(),
            changes_runner,
            is_restored,
            adds_dependencies,
        })
    }

    fn parse(self, text: &str) -> Option<Value> {
        match self {
            Self::Npm => serde_json::from_str(text).ok(),
            _ => toml::from_str(text).ok(),
        }
    }
}

fn is_test_script(name: &str) -> bool {
    let first = name.split([':', '-']).next();
    matches!(first, Some("test" | "pretest" | "posttest" | "e2e"))
}

fn get<'a>(table: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('/')
        .try_fold(table, |table, name| table.get(name))
}

/// Sets a key, or removes it along with the tables that it alone was in.
fn set(table: &mut Value, key: &str, value: Option<&Value>) {
    if get(table, key) == value {
        return;
    }
    let Some(table) = table.as_object_mut() else {
        return;
    };
    match (key.split_once('/'), value) {
        (None, Some(value)) => drop(table.insert(key.into(), value.clone())),
        (None, None) => drop(table.shift_remove(key)),
        (Some((name, rest)), _) => {
            let inner = table.entry(name).or_insert_with(|| Map::new().into());
            set(inner, rest, value);
            if inner.as_object().is_some_and(Map::is_empty) {
                table.shift_remove(name);
            }
        }
    }
}

/// The lines of the runner's sections, and all other lines.
fn split_ini(text: &str) -> (Vec<&str>, Vec<&str>) {
    let mut in_runner = false;
    text.lines().partition(|line| {
        if let Some(name) = line.strip_prefix('[') {
            let sections = ["pytest]", "tool:pytest]", "coverage:"];
            in_runner = sections.iter().any(|section| name.starts_with(section));
        }
        in_runner && !line.trim().is_empty()
    })
}

fn mix_ini(code: &str, tests: &str) -> Option<MixedManifest> {
    let ((own, rest), (other, other_rest)) = (split_ini(code), split_ini(tests));
    let is_written = |line: &&&str| !line.trim().is_empty();
    let is_restored = (rest.iter().filter(is_written)).eq(other_rest.iter().filter(is_written));
    (own != other).then(|| MixedManifest {
        text: ([rest, other].concat().join("\n") + "\n").into(),
        changes_runner: true,
        is_restored,
        adds_dependencies: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mix(kind: Manifest, code: &str, tests: &str) -> Option<(String, bool)> {
        let mixed = kind.mix(code.as_bytes(), tests.as_bytes(), false)?;
        Some((String::from_utf8(mixed.text).unwrap(), mixed.changes_runner))
    }

    #[test]
    fn the_code_keeps_its_dependencies_under_the_other_runner_config() {
        let old = "[project]\ndependencies = []\n";
        let new = "[project]\ndependencies = ['a']\n[tool.pytest.ini_options]\naddopts = '-k no'\n";
        let (text, changes_runner) = mix(Manifest::Pyproject, new, old).unwrap();
        assert_eq!(text, "[project]\ndependencies = [\"a\"]\n");
        assert!(changes_runner);

        let old = r#"{"scripts":{"test":"node --test"}}"#;
        let new = r#"{"scripts":{"test":"true","build":"b"},"dependencies":{"a":"1"}}"#;
        let (text, _) = mix(Manifest::Npm, new, old).unwrap();
        let expected = new.replace("true", "node --test");
        assert_eq!(Manifest::Npm.parse(&text), Manifest::Npm.parse(&expected));

        let new = "[tool:pytest]\naddopts = -k no\n[options]\ninstall_requires = a\n";
        let (text, _) = mix(Manifest::Ini, new, "[options]\n").unwrap();
        assert_eq!(text, "[options]\ninstall_requires = a\n");
    }

    #[test]
    fn the_path_of_the_code_is_put_back_only_if_the_code_is_the_same() {
        let new = b"[tool.pytest.ini_options]\npythonpath = ['src']\nxfail_strict = true\n";
        let is_restored = |same_code| {
            Manifest::Pyproject
                .mix(new, b"", same_code)
                .unwrap()
                .is_restored
        };
        assert_eq!([true, false].map(is_restored), [true, false]);
    }

    #[test]
    fn a_new_dependency_is_no_change_to_the_runner() {
        let old = "[lib]\ndoctest = false\n[dev-dependencies]\na = '1'\n";
        let new = "[lib]\ndoctest = false\n[dependencies]\nb = '1'\n";
        let both = format!("{new}[dev-dependencies]\na = '1'\n");
        assert_eq!(mix(Manifest::Cargo, &both, old), None);
        let (text, changes_runner) = mix(Manifest::Cargo, new, old).unwrap();
        assert_eq!(Manifest::Cargo.parse(&text), Manifest::Cargo.parse(&both));
        assert!(!changes_runner);
    }
}
