//! Path patterns: a file, a directory or a glob, in a walkthrough's claims and in `lazy.toml`.

mod glob;
mod glob_regex;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub(crate) use self::glob::is_glob;
use self::glob::{Glob, MAX_WILDCARDS};
use super::RepoPath;

/// The longest pattern, in bytes: the longest path that Linux allows.
pub const MAX_PATTERN_BYTES: usize = 4096;

/// Why a value is not a pattern. The message is written to follow the value: "`a[` is not a valid
/// glob".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    /// The value is blank, or is the root.
    #[error("names no path; write a file, a directory such as `src/`, or `**` for every file")]
    Empty,
    /// The value is longer than any path.
    #[error("is longer than {MAX_PATTERN_BYTES} bytes; split it into several patterns")]
    TooLong,
    /// The value would be slow to compile.
    #[error("has more than {MAX_WILDCARDS} wildcards; split it into several patterns")]
    TooComplex,
    /// The value's brackets or braces are malformed.
    #[error("is not a valid glob: {0}")]
    Glob(&'static str),
}

/// A file, a directory or a glob, from the repository's root.
///
/// In a glob, `*` stops at `/`, `**` does not, `?` is one character, and dotfiles match. Brackets
/// and braces also match themselves, as in `app/[slug]/*.tsx`.
#[derive(Clone, Debug)]
pub struct Pattern {
    written: String,
    ignore_case: bool,
    /// The value as a literal path, which the pattern always matches.
    file: RepoPath,
    /// The value as a directory, with its `/`.
    directory: Option<RepoPath>,
    /// Alternatives with a common prefix.
    globs: Vec<Glob>,
}

impl Pattern {
    /// A walkthrough's claim: case matters, and a directory ends in `/` and is taken literally.
    pub fn claim(value: &str) -> Result<Self, PatternError> {
        let text = checked(value.strip_prefix("./").unwrap_or(value))?;
        let is_directory = text.ends_with('/');
        let glob = (!is_directory && is_glob(text)).then(|| Glob::new(text));
        Ok(Self {
            written: value.into(),
            ignore_case: false,
            file: RepoPath::from_text(text),
            directory: is_directory.then(|| RepoPath::from_text(text)),
            globs: glob.into_iter().collect::<Result<_, _>>()?,
        })
    }

    /// A pattern in `lazy.toml`. These guard files, so they err towards matching: case and Unicode
    /// normalization are ignored, and a directory needs no `/`.
    pub fn loose(value: &str) -> Result<Self, PatternError> {
        let rooted = value.trim_start_matches("./").trim_start_matches('/');
        let text = fold_text(checked(rooted)?);
        let stem = text.trim_end_matches('/');
        let below = format!("{stem}/**");
        let forms = match text.chars().next_back() {
            _ if !is_glob(stem) => vec![],
            Some('*') => vec![stem],
            Some('/') => vec![&*below],
            _ => vec![stem, &below],
        };
        let globs = forms.into_iter().map(Glob::new).collect::<Result<_, _>>()?;
        let directory = format!("{}/", stem.trim_end_matches("/**"));
        Ok(Self {
            written: value.into(),
            ignore_case: true,
            file: RepoPath::from_text(&text),
            directory: Some(RepoPath::from_text(&directory)),
            globs,
        })
    }

    /// The value as it was written.
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// Whether `path` is this file, is below this directory, or matches this glob.
    pub fn matches(&self, path: &RepoPath) -> bool {
        let path = match self.ignore_case {
            true => Cow::Owned(fold(path.as_bytes())),
            false => Cow::Borrowed(path.as_bytes()),
        };
        let holds = |directory: &RepoPath| path.starts_with(directory.as_bytes());
        *path == *self.file.as_bytes()
            || self.directory.as_ref().is_some_and(holds)
            || self.globs.iter().any(|glob| glob.matches(&path))
    }

    /// The prefix of every match, and a literal that every match contains. Either may be empty.
    pub(crate) fn clues(&self) -> (&[u8], &[u8]) {
        match self.globs.first() {
            _ if self.ignore_case => (&[], &[]),
            Some(glob) => (glob.prefix.as_bytes(), glob.longest_literal()),
            None => (self.file.as_bytes(), &[]),
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.written, self.ignore_case) == (&other.written, other.ignore_case)
    }
}

impl Eq for Pattern {}

fn checked(text: &str) -> Result<&str, PatternError> {
    match text.trim() {
        "" | "." => Err(PatternError::Empty),
        _ if text.len() > MAX_PATTERN_BYTES => Err(PatternError::TooLong),
        _ => Ok(text),
    }
}

/// A canonical form for text that differs only in case or normalization, mapped character by
/// character.
fn fold_text(text: &str) -> String {
    fn or_same(c: char, mut mapped: impl ExactSizeIterator<Item = char>) -> char {
        mapped.next().filter(|_| mapped.len() == 0).unwrap_or(c)
    }
    // Convert to upper case first, since `ς` and `σ` are both lower case.
    let upper = text.nfc().map(|c| or_same(c, c.to_uppercase()));
    upper.map(|c| or_same(c, c.to_lowercase())).collect()
}

fn fold(bytes: &[u8]) -> Vec<u8> {
    if bytes.is_ascii() {
        return bytes.to_ascii_lowercase();
    }
    let mut folded = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        folded.extend(fold_text(chunk.valid()).as_bytes());
        folded.extend(chunk.invalid());
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_follow_the_walkthroughs_rules() {
        for (value, path, expected) in [
            ("./src/a.rs", "src/a.rs", true),
            ("src", "src/a.rs", false),
            ("src/", "src/deep/a.rs", true),
            ("src/", "src2/a.rs", false),
            ("app/[slug]/", "app/[slug]/page.tsx", true),
            ("app/[slug]/", "app/s/page.tsx", false),
            ("src/*.rs", "src/.hidden.rs", true),
            ("src/*.rs", "src/deep/a.rs", false),
            ("src/*.rs", "SRC/a.rs", false),
            ("*.rs", "src/a.rs", false),
            ("**/*.rs", "a.rs", true),
            ("src/**", "src/new\nline/a.rs", true),
            ("a{,.test}.ts", "a.ts", true),
            (r"a\[1\]*", "a[1].txt", true),
            ("app/[slug]/*.tsx", "app/[slug]/page.tsx", true),
            ("test/?.txt", "test/é.txt", true),
            ("test/??.txt", "test/é.txt", false),
            ("a?b", "a/b", false),
            ("[à-ü].txt", "é.txt", true),
            ("[!é].txt", "è.txt", true),
            ("[!é].txt", "é.txt", false),
            ("a[!x]b", "a/b", false),
            ("[]^&-]", "&", true),
            ("{src/**,*.md}", "src/deep/a.rs", true),
        ] {
            let matches = Pattern::claim(value).unwrap().matches(&path.into());
            assert_eq!(matches, expected, "{value} on {path}");
        }
        let not_utf8 = RepoPath::from_bytes(b"bad\xff.txt");
        assert!(Pattern::claim("*.txt").unwrap().matches(&not_utf8));
    }

    #[test]
    fn loose_patterns_err_towards_matching() {
        for (value, path, expected) in [
            ("tests", "Tests/a.rs", true),
            ("/tests/", "tests/a.rs", true),
            ("./ÉTÉ/*.md", "été/A.MD", true),
            ("tests", "tests2/a.rs", false),
            ("tests", "src/tests/a.rs", false),
            ("**/migrations", "db/migrations/1.sql", true),
            ("crates/*/", "crates/a/src/lib.rs", true),
            ("docs/*", "docs/deep/a.md", false),
            ("app/[slug]/page.tsx", "app/[slug]/page.tsx", true),
            ("app/[post-id]/**", "app/[post-id]/page.tsx", true),
            ("app/[slug]/*.tsx", "app/[slug]/page.tsx", true),
            ("app/[slug]/*.tsx", "app/[slug]/page.css", false),
            ("app/[post-id]/*.tsx", "app/[post-id]/page.tsx", true),
            ("**/[[...all]]/*.[jt]sx", "app/[[...all]]/page.tsx", true),
            (
                "app/(shop)/[id]/*.{ts,tsx}",
                "app/(shop)/[id]/page.tsx",
                true,
            ),
            ("{{name}}/*.py", "{{name}}/setup.py", true),
            ("test/?.txt", "test/e\u{301}.txt", true),
            ("test/?.txt", "test/İ.txt", true),
            ("cafe\u{301}", "CAFÉ/menu", true),
            ("ΟΔΟΣ/*", "οδος/a", true),
        ] {
            let matches = Pattern::loose(value).unwrap().matches(&path.into());
            assert_eq!(matches, expected, "{value} on {path}");
        }
    }

    #[test]
    fn what_is_no_pattern_is_refused() {
        let nested = format!("{}a{}", "{".repeat(2000), "}".repeat(2000));
        for parse in [Pattern::claim, Pattern::loose] {
            assert_eq!(parse("./"), Err(PatternError::Empty));
            assert_eq!(parse(&"*".repeat(1 << 20)), Err(PatternError::TooLong));
            assert_eq!(parse(&nested), Err(PatternError::TooComplex));
            assert!(matches!(parse("a[b"), Err(PatternError::Glob(_))));
        }
    }
}
