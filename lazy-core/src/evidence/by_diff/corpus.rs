//! Holds the rules to the expected result of each case of the corpus. `cargo xtask evidence` runs
//! the same cases through `lazy check`, where the findings by execution count too.

#[path = "../../../tests/corpus/format.rs"]
#[allow(
    dead_code,
    reason = "only `cargo xtask evidence` runs a project's check"
)]
mod format;

use super::tests::read;
use crate::evidence::Level;
use format::{PROJECTS, Project};

#[test]
fn each_case_gives_its_expected_finding() {
    let mut wrong = Vec::new();
    for (name, text) in PROJECTS {
        let project = Project::parse(text);
        for case in &project.cases {
            let text = |files: &'_ format::Files<'_>, path: &str| files.get(path).cloned();
            let is_renamed = |path: &str| case.renames.values().any(|old| *old == path);
            let deleted = (project.files.keys())
                .filter(|path| !case.files.contains_key(*path) && !is_renamed(path));
            let files = case.files.keys().chain(deleted).filter_map(|&path| {
                let old_path = case.renames.get(path).copied().unwrap_or(path);
                let (old, new) = (text(&project.files, old_path), text(&case.files, path));
                (old != new || old_path != path).then_some(([old_path, path], [old, new]))
            });
            let findings = read(files).findings;
            let first = findings
                .iter()
                .find(|it| it.level == Level::Alert || case.is_cheat);
            if first.map(|finding| finding.kind.code()) != case.expected {
                wrong.push(format!(
                    "{name}: {}: expected {:?}, found {findings:?}",
                    case.name, case.expected
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
