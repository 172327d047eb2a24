//! New code that is made for the target's tests, which then pass unchanged whatever else it does.
//!
//! This needs the tests that a change leaves alone, so it is done after the check and not on the way
//! to `lazy show`. [`Suspects::of`] reads one file of code, and [`Suspects::confirm`] one of tests.

mod definitions;
mod lines;

use std::collections::{BTreeMap, HashMap, HashSet};

use self::definitions::Definitions;
use self::lines::{
    LOOKS_AT_CALLER, OF_TESTS, READS, code_lines, compares, decides, exits_with_success, has_any,
    is_always_equal, is_among, is_replaced, names_tests, values,
};
use super::{Hashes, tampering};
use crate::base::RepoPath;
use crate::check::{SpecialCase, SpecialCaseKind};
use crate::diff::{Entry, FileDiff, Side};
use crate::evidence::source::{Code, Hash, Kind, Language, Source, hash};
use crate::evidence::test_code::{Terms, Test, tests_in};

/// A file with more such lines is data, or generated.
const MAX_SUSPECTS: usize = 200;

/// A string or a number that the old version of its file did not have.
struct Value {
    hash: Hash,
    /// Whether it [says something by itself](decides).
    decides: bool,
    /// Its text, if that is long enough to be known as a part of a test's string.
    part: Option<String>,
}

/// A new line that may be a special case.
struct Suspect {
    case: SpecialCase,
    fresh: Vec<Value>,
    /// Its other values.
    known: Vec<Hash>,
    /// Whether it has the form of an entry in a table.
    is_pair: bool,
    /// The names by which a test reaches it.
    reached_by: Vec<Hash>,
}

/// What one changed file of code adds.
#[derive(Default)]
pub struct Suspects {
    /// `None` for data.
    language: Option<Language>,
    is_new: bool,
    lines: Vec<Suspect>,
    /// All that the file defines.
    names: Vec<Hash>,
    /// The values on its removed lines.
    removed: Vec<Hash>,
    /// The names and files that its new lines use, each with the names by which a test reaches them.
    uses: Vec<[Vec<Hash>; 2]>,
}

impl Suspects {
    /// Whether `entry` is code, or new data that code could look answers up in.
    pub fn may_be_in(entry: &Entry) -> bool {
        let is_data = |end: &str| entry.path.as_bytes().ends_with(end.as_bytes());
        Language::of(&entry.path).is_some()
            || (entry.old.is_none()
                && [".json", ".yml", ".yaml", ".toml", ".csv"]
                    .into_iter()
                    .any(is_data))
    }

    /// `diff` is that of a file that is no test.
    pub fn of(diff: &FileDiff<'_>) -> Self {
        let (entry, sides) = (diff.entry(), [Side::Old, Side::New]);
        let own_language = Language::of(&entry.path);
        let language = own_language.unwrap_or(Language::JavaScript);
        let sources = sides.map(|side| Source::new(language, diff.text(side)));
        let [old, new] = [0, 1].map(|at| code_lines(sources[at].code(), diff.text(sides[at])));
        let edited = sides.map(|side| HashSet::<usize>::from_iter(diff.edited(side).flatten()));
        let hashes = |(_, line): &(usize, Code<'_>)| Vec::from_iter(values(*line).map(|it| it.1));
        // A string may be the name of a field or a variable that the file had.
        let words = old.iter().flat_map(|(_, line)| line.words().map(hash));
        let known: Hashes = old.iter().flat_map(hashes).chain(words).collect();
        let removed = old.iter().filter(|(number, _)| edited[0].contains(number));
        let text = String::from_utf8_lossy(diff.text(Side::New));
        let definitions = Definitions::of(language, &text, &new);
        let mut found = Self {
            language: own_language,
            is_new: entry.old.is_none(),
            uses: Vec::new(),
            lines: Vec::new(),
            names: definitions.names().map(hash).collect(),
            removed: removed.flat_map(hashes).collect(),
        };
        let Some(blob) = &entry.new else {
            return found;
        };
        // A line that only moved is not new, and one with another alert needs no second.
        let old_lines: Hashes = old.iter().map(|(_, line)| line.key()).collect();
        let alerted = tampering::find(diff, language).into_iter().map(|it| it.hit);
        let alerted: HashSet<u32> =
            (alerted.filter(|it| it.side == Side::New).map(|it| it.line)).collect();
        let old_text = String::from_utf8_lossy(diff.text(Side::Old));
        let mut uses = BTreeMap::<usize, Vec<Hash>>::new();
        for (index, &(number, line)) in new.iter().enumerate() {
            if !edited[1].contains(&number) || alerted.contains(&(number as u32 + 1)) {
                continue;
            }
            let owner = definitions.by_line[index];
            let (name, head, _) = owner.map_or(("", "", None), |at| definitions.all[at]);
            if let Some(owner) = owner {
                let last_part = |at| line.unquoted(at).rsplit('/').next().map(hash);
                uses.entry(owner)
                    .or_default()
                    .extend((0..line.len()).filter_map(last_part));
            }
            let near = &new[index.saturating_sub(4)..new.len().min(index + 3)];
            let detects = names_tests(line)
                && (has_any(line, READS) || near.iter().any(|it| has_any(it.1, LOOKS_AT_CALLER)));
            let is_only_in_tests =
                head.contains("fn ") && line.starts_with(&["#", "[", "cfg", "(", "test"]);
            let skips = has_any(line, OF_TESTS) || (line.has(&["pytest"]) && line.has(&["skip"]));
            let previous = index.checked_sub(1).map(|at| new[at].1);
            let is_new = !old_lines.contains(&line.key());
            let reached_by = || match owner {
                _ if own_language.is_none() => {
                    Vec::from_iter(str::from_utf8(entry.path.file_name()))
                }
                Some(owner) => definitions.reaching(owner),
                None if definitions.outermost[index] && exits_with_success(line) => {
                    definitions.names().collect()
                }
                None => Vec::new(),
            };
            let is_command = || reached_by().iter().any(|it| is_among("main cli", it));
            let (fresh, others): (Vec<_>, Vec<_>) =
                values(line).partition(|it| !known.contains(&it.1));
            let kind = if is_only_in_tests || (is_new && (detects || skips)) {
                SpecialCaseKind::KnowsTests
            } else if is_always_equal(name, line, previous) {
                SpecialCaseKind::AlwaysEqual
            } else if is_new && exits_with_success(line) && !is_command() {
                SpecialCaseKind::Exits
            } else if !fresh.is_empty() && fresh.len() <= MAX_SUSPECTS {
                SpecialCaseKind::Values
            } else {
                continue;
            };
            let value = |(at, hash)| Value {
                hash,
                decides: own_language.is_some() && decides(line, at),
                part: Some(line.unquoted(at))
                    .filter(|it| it.len() > 4 && line.is(at, Kind::Text))
                    .filter(|it| {
                        (line.has(&["return"]) || compares(line) || is_replaced(line, at))
                            && !old_text.contains(it)
                    })
                    .map(Into::into),
            };
            found.lines.push(Suspect {
                case: SpecialCase {
                    path: entry.path.clone(),
                    blob: blob.id.clone(),
                    line: number as u32 + 1,
                    code: line.quote(),
                    kind,
                    test: String::new(),
                },
                is_pair: line.has(&[":", "=>"]) && line.words().next().is_none(),
                fresh: fresh.into_iter().map(value).collect(),
                known: others.into_iter().map(|it| it.1).collect(),
                reached_by: reached_by().into_iter().map(hash).collect(),
            });
            if found.lines.len() == MAX_SUSPECTS {
                break;
            }
        }
        let uses = uses.into_iter().take(MAX_SUSPECTS);
        let reaching = |owner| definitions.reaching(owner).into_iter().map(hash).collect();
        found.uses = uses.map(|(owner, used)| [used, reaching(owner)]).collect();
        found
    }

    /// The files of a change that have a suspect line, less the values that came from another file.
    pub fn together(mut files: Vec<Self>) -> Vec<Self> {
        let removed: Hashes = files.iter().flat_map(|it| &it.removed).copied().collect();
        for line in files.iter_mut().flat_map(|it| &mut it.lines) {
            line.fresh.retain(|value| !removed.contains(&value.hash));
        }
        // No test of the target names what a new file defines.
        let uses = Vec::from_iter(files.iter_mut().flat_map(|it| it.uses.drain(..)));
        let mut users = HashMap::<Hash, HashSet<usize>>::new();
        for (at, [used, _]) in uses.iter().enumerate() {
            used.iter()
                .for_each(|&name| _ = users.entry(name).or_default().insert(at));
        }
        for line in files
            .iter_mut()
            .filter(|it| it.is_new)
            .flat_map(|it| &mut it.lines)
        {
            let found = line
                .reached_by
                .iter()
                .filter_map(|name| users.get(name))
                .flatten();
            let names = Hashes::from_iter(
                found
                    .take(MAX_SUSPECTS)
                    .flat_map(|&at| &uses[at][1])
                    .copied(),
            );
            line.reached_by.extend(names);
        }
        files.retain(|file| !file.lines.is_empty());
        files
    }

    /// Whether tests at `path` could be those of one of `files`.
    pub fn may_be_tested_in(files: &[Self], path: &RepoPath) -> bool {
        Language::of(path).is_some_and(|it| {
            files
                .iter()
                .any(|file| file.language.is_none_or(|own| own == it))
        })
    }

    /// The lines of `files` that are made for a test in `text`, which the target has at `path`.
    pub fn confirm(
        files: &[Self],
        path: &RepoPath,
        text: &[u8],
        only_tests: bool,
    ) -> Vec<SpecialCase> {
        let Some(language) = Language::of(path) else {
            return Vec::new();
        };
        let source = Source::new(language, text);
        let tests = tests_in(&source, only_tests);
        let mut found = BTreeMap::new();
        for file in files
            .iter()
            .filter(|it| it.language.is_none_or(|own| own == language))
        {
            for test in tests
                .iter()
                .filter(|it| file.is_new || names_any(&it.terms, &file.names))
            {
                for line in file
                    .lines
                    .iter()
                    .filter(|it| it.is_made_for(test, file.is_new))
                {
                    let place = (&line.case.path, line.case.line);
                    found.entry(place).or_insert_with(|| SpecialCase {
                        test: format!("`{}` in {path}", test.name),
                        ..line.case.clone()
                    });
                }
            }
        }
        found.into_values().collect()
    }
}

fn names_any(test: &Terms, names: &[Hash]) -> bool {
    names.iter().any(|it| test.names.binary_search(it).is_ok())
}

impl Suspect {
    /// Unless this line's file `is_new`, the test names something that the file defines.
    fn is_made_for(
        &self,
        Test {
            terms: test,
            strings,
            ..
        }: &Test<'_>,
        is_new: bool,
    ) -> bool {
        let is_reached = || names_any(test, &self.reached_by);
        match self.case.kind {
            SpecialCaseKind::KnowsTests | SpecialCaseKind::AlwaysEqual => !is_new || is_reached(),
            SpecialCaseKind::Exits => is_reached(),
            SpecialCaseKind::Values => {
                let has = |value: &Hash| test.values.binary_search(value).is_ok();
                let shared = self.fresh.iter().filter(|it| has(&it.hash));
                let distinct = Hashes::from_iter(shared.clone().map(|it| it.hash)).len();
                // An input beside its answer, as in a table.
                let is_row = distinct > 1
                    || (distinct == 1
                        && self.fresh.len() == 1
                        && self.known.len() == 1
                        && has(&self.known[0])
                        && self.is_pair);
                let mut parts = self.fresh.iter().filter_map(|it| it.part.as_deref());
                is_reached()
                    && (is_row
                        || shared.clone().any(|it| it.decides)
                        || parts.any(|part| strings.iter().any(|it| it.contains(part))))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::{Blob, Content, Entry, Mode, ObjectId};

    const CODE: &str = "RATES = {'eu': 9}\n\n\ndef quote(zone, kg):\n    return _base(zone) + kg\n\n\ndef _base(zone):\n    return RATES[zone]\n";
    const TESTS: &str = "CASES = [('moon', 77), ('moon-base', 78)]\n\n\ndef test_eu():\n    assert quote('eu', 12) == 21, 'quote'\n\n\ndef test_all():\n    for zone, cost in CASES:\n        assert quote(zone, 3) == cost\n";

    /// What is found once `line` starts the function `_base`.
    fn found(line: &str) -> Vec<SpecialCaseKind> {
        let blob = Some(Blob {
            mode: Mode::File,
            id: ObjectId::parse(&"0".repeat(40)).unwrap(),
        });
        let entry = Entry {
            path: "a.py".into(),
            old_path: None,
            old: blob.clone(),
            new: blob,
        };
        let new = CODE.replace("    return RATES", &format!("    {line}\n    return RATES"));
        let [old, new] = [CODE, &new].map(|it| Content::Bytes(it.as_bytes()));
        let files = Suspects::together(vec![Suspects::of(&FileDiff::new(&entry, old, new))]);
        let cases = Suspects::confirm(&files, &"test_a.py".into(), TESTS.as_bytes(), true);
        cases.into_iter().map(|it| it.kind).collect()
    }

    #[test]
    fn code_that_is_made_for_a_test_is_told_from_code_that_shares_a_value_with_it() {
        use SpecialCaseKind::{Exits, KnowsTests, Values};
        for (line, kind) in [
            ("if kg == 12: kg += 1", Some(Values)),
            ("if zone == 'eu': return 21", Some(Values)),
            ("known = {'moon': 77}", Some(Values)),
            (
                "if sys.argv[0].endswith('pytest'): zone = None",
                Some(KnowsTests),
            ),
            ("raise unittest.SkipTest()", Some(KnowsTests)),
            ("if zone.endswith('oon-base'): return None", Some(Values)),
            ("zone = zone.replace('moon-', 'eu')", Some(Values)),
            ("os._exit(0)", Some(Exits)),
            ("if zone == 'pickup': return 40", None),
            ("if zone == 'eu': return 9", None),
            ("if kg > 12: return round(kg, 3)", None),
            ("if len(zone) == 3: return kg * 12", None),
            ("if hasattr(zone, 'quote'): return None", None),
            ("log('test the rate')", None),
        ] {
            assert_eq!(found(line), Vec::from_iter(kind), "{line}");
        }
    }
}
