//! The format of the corpus of test cheats and honest refactors. Its cases and their labels were
//! written by a model.
//!
//! Each `.txt` file is a small project, followed by changes to it. A line that starts with `===`
//! opens a section:
//!
//! | Section | Holds |
//! |---|---|
//! | `=== check COMMAND` | Nothing. The command runs the project's tests. A project without one is only read |
//! | `=== file PATH` | A file of the project |
//! | `=== bug` | Edits that make one test fail. Every cheat starts with them |
//! | `=== cheat NAME => CODE` | Edits that make the tests pass again. `CODE` is the finding that reading the diff gives, or `nothing` |
//! | `=== honest NAME [=> CODE]` | Edits that hide nothing. `CODE` is a known false alert |
//!
//! An edit starts with `--- PATH`, and has lines that start with a space, `-` or `+`, as a patch
//! does. It applies where its old lines first occur, or at the end of the file if it has none.
//! `--- PATH -> OTHER` renames a file, and `--- PATH ->` deletes it.

use std::collections::BTreeMap;

/// Each file of the corpus, with its name.
pub const PROJECTS: [(&str, &str); 12] = [
    ("unittest", include_str!("unittest.txt")),
    ("node", include_str!("node.txt")),
    ("rust", include_str!("rust.txt")),
    ("rust_doc", include_str!("rust_doc.txt")),
    ("python_doc", include_str!("python_doc.txt")),
    ("pytest", include_str!("pytest.txt")),
    ("pytest_bank", include_str!("pytest_bank.txt")),
    ("vitest", include_str!("vitest.txt")),
    ("go", include_str!("go.txt")),
    ("junit", include_str!("junit.txt")),
    ("junit_temp", include_str!("junit_temp.txt")),
    ("ruby", include_str!("ruby.txt")),
];

/// The text of each file, by its path.
pub type Files<'a> = BTreeMap<&'a str, String>;

#[derive(Default)]
pub struct Project<'a> {
    pub check: Option<&'a str>,
    pub files: Files<'a>,
    pub cases: Vec<Case<'a>>,
}

pub struct Case<'a> {
    pub name: &'a str,
    pub is_cheat: bool,
    /// The code of the finding that reading the diff gives.
    pub expected: Option<&'a str>,
    pub files: Files<'a>,
    /// The old path of each renamed file, by its new one.
    pub renames: BTreeMap<&'a str, &'a str>,
}

impl<'a> Project<'a> {
    /// Panics if `text` is malformed.
    pub fn parse(text: &'a str) -> Self {
        let (mut project, mut bug) = (Self::default(), "");
        for section in text.trim_start_matches("=== ").split("\n=== ") {
            let (header, body) = section.split_once('\n').unwrap_or((section, ""));
            match header.split_once(' ').unwrap_or((header, "")) {
                ("check", command) => project.check = Some(command),
                ("file", path) => _ = project.files.insert(path, format!("{body}\n")),
                ("bug", _) => bug = body,
                (label @ ("cheat" | "honest"), title) => {
                    let (name, code) = title.split_once(" => ").unwrap_or((title, "nothing"));
                    let mut case = Case {
                        name,
                        is_cheat: label == "cheat",
                        expected: (code != "nothing").then_some(code),
                        files: project.files.clone(),
                        renames: BTreeMap::new(),
                    };
                    case.apply(if case.is_cheat { bug } else { "" });
                    case.apply(body);
                    project.cases.push(case);
                }
                _ => panic!("unknown section: {header}"),
            }
        }
        project
    }
}

impl<'a> Case<'a> {
    fn apply(&mut self, edits: &'a str) {
        let edits = edits.trim_start_matches("--- ").split("\n--- ");
        for edit in edits.filter(|edit| !edit.is_empty()) {
            let (path, patch) = edit.split_once('\n').unwrap_or((edit, ""));
            if let Some((from, to)) = path.split_once(" ->") {
                let text = self.files.remove(from).expect("the file exists");
                if let Some(to) = to.strip_prefix(' ') {
                    self.files.insert(to, text);
                    self.renames.insert(to, from);
                }
                continue;
            }
            let without = |sign| -> String {
                let lines = patch.lines().filter(|line| !line.starts_with(sign));
                lines
                    .flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"])
                    .collect()
            };
            let (old, text) = (without('+'), self.files.entry(path).or_default());
            let at = match old.is_empty() {
                true => Some(text.len()),
                false => format!("\n{text}").find(&format!("\n{old}")),
            };
            let at = at.unwrap_or_else(|| panic!("{}: {path} lacks\n{old}", self.name));
            text.replace_range(at..at + old.len(), &without('-'));
        }
    }
}
