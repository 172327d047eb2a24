//! Reading an lcov or Cobertura file, and finding the changed lines that no test ran.

use std::collections::{BTreeMap, HashMap};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::base::RepoPath;
use crate::check::CoverageError;
use crate::diff::{FileDiff, Side};

/// The size of the largest coverage file that is read.
pub const MAX_COVERAGE_BYTES: u64 = 256 << 20;

/// For each file that was measured, the lines that never ran, in order.
pub type MissedLines = BTreeMap<RepoPath, Vec<u32>>;

/// For each line of a file, whether it ran.
type Hits = BTreeMap<u32, bool>;

/// A coverage file, with its paths as it writes them.
#[derive(Default)]
struct Report {
    /// Cobertura's folders, from which its paths start.
    sources: Vec<String>,
    files: BTreeMap<String, Hits>,
}

/// Where a coverage file was written.
pub struct CoveragePlace<'a> {
    pub checkout: &'a str,
    pub file: &'a RepoPath,
    /// Every file of the tree that was checked.
    pub paths: &'a [RepoPath],
}

pub fn missed_lines(bytes: &[u8], place: &CoveragePlace<'_>) -> Result<MissedLines, CoverageError> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let report = match text.starts_with('<') {
        true => cobertura(text).map_err(|error| CoverageError::Xml(error.to_string()))?,
        false => lcov(text),
    };
    if report.files.is_empty() {
        return Err(CoverageError::UnknownFormat);
    }
    let (paths, mut files) = (Paths::new(place), BTreeMap::<&RepoPath, Hits>::new());
    for (written, hits) in &report.files {
        if let Some(path) = paths.find(written, &report.sources) {
            let known = files.entry(path).or_default();
            (hits.iter()).for_each(|(&line, &ran)| *known.entry(line).or_default() |= ran);
        }
    }
    let missed = |hits: Hits| hits.into_iter().filter(|hit| !hit.1).map(|hit| hit.0);
    let files = (files.into_iter()).map(|(path, hits)| (path.clone(), missed(hits).collect()));
    let files: MissedLines = files.collect();
    Some(files)
        .filter(|files| !files.is_empty())
        .ok_or(CoverageError::NoFiles)
}

/// A line may be listed more than once, as for each test or each instance of a generic function.
fn add_hit(hits: &mut Hits, line: &str, count: &str) {
    if let (Ok(line), Ok(count)) = (line.trim().parse(), count.trim().parse::<f64>()) {
        *hits.entry(line).or_default() |= count != 0.0;
    }
}

fn lcov(text: &str) -> Report {
    let (mut report, mut file) = (Report::default(), None);
    for line in text.lines() {
        match (line.trim().split_once(':'), &mut file) {
            (Some(("SF", path)), _) => file = Some(report.files.entry(path.into()).or_default()),
            (Some(("DA", fields)), Some(hits)) => {
                let mut fields = fields.split(',');
                if let Some((line, count)) = fields.next().zip(fields.next()) {
                    add_hit(hits, line, count);
                }
            }
            _ => {}
        }
    }
    report
}

fn attribute(element: &BytesStart<'_>, name: &str) -> quick_xml::Result<Option<String>> {
    let Some(attribute) = element.try_get_attribute(name)? else {
        return Ok(None);
    };
    let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0)?;
    Ok(Some(value.into_owned()))
}

fn cobertura(text: &str) -> quick_xml::Result<Report> {
    let (mut report, mut file) = (Report::default(), None);
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event()? {
            Event::Start(element) if element.name().as_ref() == "source" => {
                let source = reader.read_text(element.name())?;
                let source = quick_xml::escape::unescape(&source)?;
                report.sources.push(source.trim().into());
            }
            Event::Start(element) | Event::Empty(element) => match element.name().as_ref() {
                "class" => {
                    let name = attribute(&element, "filename")?;
                    file = name.map(|name| report.files.entry(name).or_default());
                }
                "line" => {
                    let hit = attribute(&element, "number")?.zip(attribute(&element, "hits")?);
                    if let Some((hits, (line, count))) = file.as_mut().zip(hit) {
                        add_hit(hits, &line, &count);
                    }
                }
                _ => {}
            },
            Event::Eof => return Ok(report),
            _ => {}
        }
    }
}

/// Finds the file of the tree that a coverage file means.
struct Paths<'a> {
    place: &'a CoveragePlace<'a>,
    /// Every tail of every path, in whole components, and the path if only one has that tail.
    tails: HashMap<&'a [u8], Option<&'a RepoPath>>,
    whole: HashMap<&'a [u8], &'a RepoPath>,
}

fn tails(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let later = memchr::memchr_iter(b'/', path).map(|at| &path[at + 1..]);
    std::iter::once(path).chain(later)
}

/// `path` without `.`, `..` and empty components.
fn normalize(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
}

impl<'a> Paths<'a> {
    fn new(place: &'a CoveragePlace<'a>) -> Self {
        let mut by_tail = HashMap::new();
        for path in place.paths {
            for tail in tails(path.as_bytes()) {
                let entry = by_tail.entry(tail);
                entry.and_modify(|path| *path = None).or_insert(Some(path));
            }
        }
        let whole = place.paths.iter().map(|path| (path.as_bytes(), path));
        Self {
            place,
            tails: by_tail,
            whole: whole.collect(),
        }
    }

    fn find(&self, written: &str, sources: &[String]) -> Option<&'a RepoPath> {
        let exact = |path: &str| {
            let inside = path.strip_prefix(self.place.checkout).unwrap_or(path);
            self.whole.get(normalize(inside).as_bytes()).copied()
        };
        // An installed or generated file of the checkout must not pass for a source of its name.
        if written.starts_with(self.place.checkout) {
            return exact(written);
        }
        // A tool that runs in a package writes its paths from there, and its report below there.
        let file = self.place.file.to_text();
        let folders = file.rmatch_indices('/').map(|(at, _)| &file[..at]);
        let mut starts = (sources.iter().map(String::as_str)).chain(folders.chain([""]));
        let path = normalize(written);
        // Java's paths start at a package, and Go's at the name of a module.
        let by_tail = || *self.tails.get(path.as_bytes())?;
        let by_prefix = || tails(path.as_bytes()).find_map(|tail| self.whole.get(tail).copied());
        let is_dependency = path.contains("node_modules/") || path.contains("site-packages/");
        (starts.find_map(|start| exact(&format!("{start}/{written}"))))
            .or_else(by_tail)
            .or_else(|| by_prefix().filter(|_| !is_dependency))
    }
}

/// Those of the `missed` lines that `diff` adds, as the first and last line of each stretch.
pub fn uncovered_changes(diff: &FileDiff<'_>, missed: &[u32]) -> Vec<(u32, u32)> {
    let is_added = |&line: &u32| {
        (1..=diff.line_count(Side::New)).contains(&line)
            && diff.changes_within(Side::New, &(line..=line))
    };
    let lines: Vec<u32> = missed.iter().copied().filter(is_added).collect();
    let stretches = lines.chunk_by(|line, next| line + 1 == *next);
    (stretches.map(|lines| (lines[0], lines[lines.len() - 1]))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missed(file: &str, report: &str) -> Result<String, CoverageError> {
        let paths = ["a.js", "java/org/A.java", "src/a.js", "web/src/a.js"].map(RepoPath::from);
        let place = CoveragePlace {
            checkout: "/w",
            file: &file.into(),
            paths: &paths,
        };
        Ok(format!("{:?}", missed_lines(report.as_bytes(), &place)?))
    }

    #[test]
    fn a_line_is_missed_only_if_no_record_ran_it() {
        let report = "TN:\nSF:/w/a.js\nDA:1,0\nDA:2,0,sum\nend_of_record\nSF:./a.js\r\nDA:1,3\r\n";
        assert_eq!(missed("lcov.info", report).unwrap(), r#"{"a.js": [2]}"#);
    }

    #[test]
    fn paths_are_found_however_a_tool_writes_them() {
        for (file, written, path) in [
            ("out/lcov.info", "src/a.js", "src/a.js"),
            ("web/out/lcov.info", "src/a.js", "web/src/a.js"),
            ("lcov.info", "org/A.java", "java/org/A.java"),
            ("lcov.info", "example.com/m/web/src/a.js", "web/src/a.js"),
        ] {
            let found = missed(file, &format!("SF:{written}\nDA:1,0\n"));
            assert_eq!(found.unwrap(), format!("{{{path:?}: [1]}}"));
        }
        let installed = missed("lcov.info", "SF:/w/node_modules/b/a.js\nDA:1,0\n");
        assert_eq!(installed, Err(CoverageError::NoFiles));
    }

    #[test]
    fn cobertura_paths_start_at_its_sources() {
        let report = r#"<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd">
            <coverage><sources><source>/w/web</source></sources><class filename="src/a.js">
            <lines><line number="1" hits="2"/><line number="4" hits="0"></line></lines></class></coverage>"#;
        assert_eq!(missed("c.xml", report).unwrap(), r#"{"web/src/a.js": [4]}"#);
        assert!(matches!(missed("c", "<a></b>"), Err(CoverageError::Xml(_))));
        assert_eq!(missed("c", "mode: set"), Err(CoverageError::UnknownFormat));
    }
}
