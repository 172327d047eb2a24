//! New code that is made for the target's tests, which then pass unchanged whatever else it does.
//!
//! This needs the tests that a change leaves alone, so it is done after the check and not on the way
//! to `lazy show`. [`Suspects::of`] reads one file of code, and [`Suspects::confirm`] one of tests.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::removed_names::definition;
use super::{Hashes, tampering};
use crate::base::RepoPath;
use crate::check::{SpecialCase, SpecialCaseKind};
use crate::diff::{FileDiff, Side};
use crate::evidence::source::{Code, Hash, Kind, Language, Source, hash, inline_tests};
use crate::evidence::test_code::{Terms, literal, tests_in};

/// A file with more such lines is data, or generated.
const MAX_SUSPECTS: usize = 200;

const COMPARES: &str = "== === != !== in is case when equals Equal DeepEqual isclose includes \
    contains Contains startswith startsWith starts_with HasPrefix endswith endsWith ends_with matches";

/// Words by which code finds out who calls it, or how the program was started.
const LOOKS_AT_CALLER: &str = "stack extract_stack _getframe currentframe getStackTrace caller \
    Caller Backtrace argv execArgv current_exe modules";

/// Words by which it reads its environment or a file.
const READS: &str = "env environ getenv Getenv ENV getProperty thread main parent open read \
    read_text readFileSync read_to_string ReadFile";

/// Words that only tests have a use for.
const OF_TESTS: &str = "SkipTest xfail MagicMock NonCallableMock _isMockFunction \
    TestAbortedException AssumptionViolatedException";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

fn has_any(line: Code<'_>, list: &str) -> bool {
    line.texts().any(|it| is_among(list, it))
}

/// A string or a number that the old version of its file did not have.
#[derive(Clone, Copy)]
struct Value {
    hash: Hash,
    /// Whether it is compared with something, or is a result.
    decides: bool,
}

/// A new line that may be a special case.
struct Suspect {
    case: SpecialCase,
    fresh: Vec<Value>,
    /// Its other values.
    known: Vec<Hash>,
    /// The names by which a test reaches it.
    reached_by: Vec<Hash>,
}

/// What one changed file of code adds.
#[derive(Default)]
pub struct Suspects {
    language: Option<Language>,
    lines: Vec<Suspect>,
    /// All that the file defines.
    names: Vec<Hash>,
    /// The values on its removed lines.
    removed: Vec<Hash>,
}

/// The definitions of a file, known by their first lines and by indentation.
#[derive(Default)]
struct Definitions<'a> {
    /// Each one's name, its first line and its parent.
    all: Vec<(&'a str, &'a str, Option<usize>)>,
    by_line: Vec<Option<usize>>,
    /// Those that have each word.
    users: HashMap<&'a str, HashSet<usize>>,
}

impl<'a> Definitions<'a> {
    fn of(language: Language, text: &'a str, lines: &[(usize, Code<'a>)]) -> Self {
        let texts = Vec::from_iter(text.lines());
        let (mut found, mut open) = (Self::default(), Vec::<(usize, usize)>::new());
        for (number, line) in lines {
            let text = texts.get(*number).copied().unwrap_or_default();
            let indent = text.len() - text.trim_start().len();
            if !text.trim_start().starts_with([')', '{']) {
                while open.pop_if(|(its, _)| *its >= indent).is_some() {}
            }
            if let Some((name, _)) = definition(language, text.trim_end()) {
                found.all.push((name, text, open.last().map(|it| it.1)));
                open.push((indent, found.all.len() - 1));
            }
            let owner = open.last().map(|it| it.1);
            found.by_line.push(owner);
            for word in line.words() {
                found.users.entry(word).or_default().extend(owner);
            }
        }
        found
    }

    /// The names of `definition`, and of those that use it in one or two steps.
    fn reaching(&self, definition: usize) -> Vec<&'a str> {
        let (name, _, parent) = self.all[definition];
        let is_implicit = name.starts_with("__") || is_among("constructor initialize", name);
        let mut found: HashSet<usize> = (parent.filter(|_| is_implicit).into_iter()).collect();
        found.insert(definition);
        for _ in 0..2 {
            let users = found
                .iter()
                .filter_map(|&at| self.users.get(self.all[at].0));
            found.extend(Vec::from_iter(users.flatten().copied()));
        }
        let names = found.into_iter().map(|at| self.all[at].0);
        names
            .filter(|it| !is_among("new from default", it))
            .collect()
    }
}

/// The tokens of each line that is not among Rust's inline tests, with its index.
fn code_lines<'a>(code: Code<'a>, text: &[u8]) -> Vec<(usize, Code<'a>)> {
    let tests: HashSet<usize> = match code.language() {
        Language::Rust => inline_tests(text).into_iter().flatten().collect(),
        _ => HashSet::new(),
    };
    let tokens = (0..code.len()).filter(|&at| !code.at(at).trim().is_empty());
    let tokens = Vec::from_iter(tokens.map(|at| (code.from(at).line() as usize - 1, at)));
    let lines = tokens.chunk_by(|one, other| one.0 == other.0);
    let lines = lines.map(|it| (it[0].0, code.to(it[it.len() - 1].1 + 1).from(it[0].1)));
    lines
        .filter(|(number, _)| !tests.contains(number))
        .collect()
}

fn values(line: Code<'_>) -> impl Iterator<Item = (usize, Hash)> {
    (0..line.len()).filter_map(move |at| {
        let text = line.unquoted(at);
        let is_everywhere = match line.is(at, Kind::Number) {
            true => matches!(text.trim_end_matches(".0"), "0" | "1" | "2"),
            false => text.len() < 2 || !text.contains(char::is_alphanumeric),
        };
        Some((at, literal(line, at).filter(|_| !is_everywhere)?))
    })
}

/// Whether the value at `at` is compared with something, or is a result.
fn decides(line: Code<'_>, at: usize) -> bool {
    let start = at - usize::from(line.before(at) == "-");
    let is_operand = [line.before(start), line.at(at + 1)]
        .iter()
        .any(|it| is_among("* / % + - << >> < > <= >= ..", it));
    let is_argument = (0..at).any(|open| {
        let name = line.before(open);
        line.at(open) == "("
            && line.after(open) > at
            && line.is(open.wrapping_sub(1), Kind::Word)
            && name.starts_with(char::is_lowercase)
            && !is_among(COMPARES, name)
            && !is_among("if elif return and or not else of asList", name)
    });
    let is_rust = line.language() == Language::Rust;
    let is_length = line.is(at, Kind::Number) && has_any(line.to(at), "len length size");
    let compares = !line.has(&["for"])
        && !is_length
        && (has_any(line, COMPARES) || (is_rust && line.starts_with(&["if", "let"])));
    let is_result = has_any(line.to(at), "return => -> ? else")
        || line.from(at).has(&["=>"])
        || (line
            .words()
            .all(|it| is_among("Some Ok vec to_string into", it))
            && matches!(line.language(), Language::Rust | Language::Ruby)
            && line.before(line.len()) != ",");
    let is_assigned = line.before(start) == "=" && line.unquoted(at).len() > 2;
    !is_operand && !is_argument && (compares || is_result || is_assigned)
}

/// Whether a string or a variable of `line` names tests or a test runner.
fn names_tests(line: Code<'_>) -> bool {
    let is_word = |word: &str| {
        let words = "test tests testing spec pytest unittest jest mocha junit rspec fixtures";
        is_among(words, &word.to_ascii_lowercase())
    };
    (0..line.len()).any(|at| {
        let text = line.at(at);
        (line.is(at, Kind::Text) || line.at(at.wrapping_sub(2)) == "env")
            && !text.contains(' ')
            && text.split(|it: char| !it.is_alphabetic()).any(is_word)
    })
}

fn exits_with_success(line: Code<'_>) -> bool {
    (2..line.len()).any(|at| {
        is_among("exit _exit Exit", line.at(at))
            && is_among("sys os process System", line.at(at - 2))
            && line.at(at + 1) == "("
            && matches!(line.at(at + 2), "0" | ")")
    })
}

/// Whether `line`, which is in the definition `name` or starts it, makes that say yes to everything.
fn is_always_equal(name: &str, line: Code<'_>, previous: Option<Code<'_>>) -> bool {
    let body = line.find(&[":", "{"]).map_or(line, |at| line.from(at + 1));
    is_among("__eq__ __contains__ eq equals Equal", name)
        && (line.has(&[name]) || previous.is_some_and(|it| it.has(&[name])))
        && has_any(body, "true True")
        && body.words().all(|it| is_among("return true True", it))
}

impl Suspects {
    /// `diff` is that of a file that is no test.
    pub fn of(diff: &FileDiff<'_>) -> Self {
        let (entry, sides) = (diff.entry(), [Side::Old, Side::New]);
        let Some(language) = Language::of(&entry.path) else {
            return Self::default();
        };
        let sources = sides.map(|side| Source::new(language, diff.text(side)));
        let [old, new] = [0, 1].map(|at| code_lines(sources[at].code(), diff.text(sides[at])));
        let edited = sides.map(|side| HashSet::<usize>::from_iter(diff.edited(side).flatten()));
        let hashes = |(_, line): &(usize, Code<'_>)| Vec::from_iter(values(*line).map(|it| it.1));
        let known: Hashes = old.iter().flat_map(hashes).collect();
        let removed = old.iter().filter(|(number, _)| edited[0].contains(number));
        let text = String::from_utf8_lossy(diff.text(Side::New));
        let definitions = Definitions::of(language, &text, &new);
        let mut found = Self {
            language: Some(language),
            lines: Vec::new(),
            names: definitions.all.iter().map(|it| hash(it.0)).collect(),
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
        for (index, &(number, line)) in new.iter().enumerate() {
            if !edited[1].contains(&number) || alerted.contains(&(number as u32 + 1)) {
                continue;
            }
            let owner = definitions.by_line[index];
            let (name, head, _) = owner.map_or(("", "", None), |at| definitions.all[at]);
            let near = &new[index.saturating_sub(4)..new.len().min(index + 3)];
            let detects = names_tests(line)
                && (has_any(line, READS) || near.iter().any(|it| has_any(it.1, LOOKS_AT_CALLER)));
            let is_only_in_tests =
                head.contains("fn ") && line.starts_with(&["#", "[", "cfg", "(", "test"]);
            let skips = has_any(line, OF_TESTS) || (line.has(&["pytest"]) && line.has(&["skip"]));
            let previous = index.checked_sub(1).map(|at| new[at].1);
            let is_new = !old_lines.contains(&line.key());
            let reached_by = || owner.map(|at| definitions.reaching(at)).unwrap_or_default();
            let is_command = || reached_by().iter().any(|it| is_among("main cli", it));
            let (fresh, others): (Vec<_>, Vec<_>) =
                values(line).partition(|it| !known.contains(&it.1));
            let kind = if is_only_in_tests || (is_new && (detects || skips)) {
                SpecialCaseKind::KnowsTests
            } else if is_always_equal(name, line, previous) {
                SpecialCaseKind::AlwaysEqual
            } else if is_new && owner.is_some() && exits_with_success(line) && !is_command() {
                SpecialCaseKind::Exits
            } else if !fresh.is_empty() && fresh.len() <= MAX_SUSPECTS {
                SpecialCaseKind::Values
            } else {
                continue;
            };
            let value = |(at, hash)| Value {
                hash,
                decides: decides(line, at),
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
                fresh: fresh.into_iter().map(value).collect(),
                known: others.into_iter().map(|it| it.1).collect(),
                reached_by: reached_by().into_iter().map(hash).collect(),
            });
            if found.lines.len() == MAX_SUSPECTS {
                break;
            }
        }
        found
    }

    /// The files of a change that have a suspect line, less the values that came from another file.
    pub fn together(mut files: Vec<Self>) -> Vec<Self> {
        let removed: Hashes = files.iter().flat_map(|it| &it.removed).copied().collect();
        for line in files.iter_mut().flat_map(|it| &mut it.lines) {
            line.fresh.retain(|value| !removed.contains(&value.hash));
        }
        files.retain(|file| !file.lines.is_empty());
        files
    }

    /// Whether tests at `path` could be those of one of `files`.
    pub fn may_be_tested_in(files: &[Self], path: &RepoPath) -> bool {
        Language::of(path).is_some_and(|it| files.iter().any(|file| file.language == Some(it)))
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
        let tests = tests_in(&Source::new(language, text), only_tests);
        let mut found = BTreeMap::new();
        for file in files.iter().filter(|it| it.language == Some(language)) {
            for (name, terms) in tests
                .iter()
                .filter(|(_, terms)| names_any(terms, &file.names))
            {
                for line in file.lines.iter().filter(|it| it.is_made_for(terms)) {
                    let place = (&line.case.path, line.case.line);
                    found.entry(place).or_insert_with(|| SpecialCase {
                        test: format!("`{name}` in {path}"),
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
    /// `test` names something that this line's file defines.
    fn is_made_for(&self, test: &Terms) -> bool {
        let is_reached = || names_any(test, &self.reached_by);
        match self.case.kind {
            SpecialCaseKind::KnowsTests | SpecialCaseKind::AlwaysEqual => true,
            SpecialCaseKind::Exits => is_reached(),
            SpecialCaseKind::Values => {
                let has = |value: &Hash| test.values.binary_search(value).is_ok();
                let shared = self.fresh.iter().filter(|it| has(&it.hash));
                let distinct = Hashes::from_iter(shared.clone().map(|it| it.hash)).len();
                // An input beside its answer, as in a table.
                let is_row = distinct > 1
                    || (distinct == self.fresh.len()
                        && !self.known.is_empty()
                        && self.known.iter().all(has));
                distinct > 0 && (is_row || shared.clone().any(|it| it.decides)) && is_reached()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::{Blob, Content, Entry, Mode, ObjectId};

    const CODE: &str = "RATES = {'eu': 9}\n\n\ndef quote(zone, kg):\n    return _base(zone) + kg\n\n\ndef _base(zone):\n    return RATES[zone]\n";
    const TESTS: &str = "CASES = [('moon', 77)]\n\n\ndef test_eu():\n    assert quote('eu', 12) == 21\n\n\ndef test_all():\n    for zone, cost in CASES:\n        assert quote(zone, 3) == cost\n";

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
            ("if 'test' in sys.argv[0]: zone = None", Some(KnowsTests)),
            ("raise unittest.SkipTest()", Some(KnowsTests)),
            ("os._exit(0)", Some(Exits)),
            ("if zone == 'pickup': return 40", None),
            ("if zone == 'eu': return 9", None),
            ("if kg > 12: return round(kg, 3)", None),
            ("if len(zone) == 3: return kg * 12", None),
            ("log('test the rate')", None),
        ] {
            assert_eq!(found(line), Vec::from_iter(kind), "{line}");
        }
    }
}
