//! The fixture that the walkthrough's tests share, and the claims that it accepts.

mod properties;
mod refusals;
mod stored;

use std::collections::BTreeMap;

use super::*;
use crate::base::RepoPath;
use crate::diff::{Blob, Change, Entry, Mode, ObjectId, Side};

fn blob(digit: &str) -> Blob {
    let id = ObjectId::parse(&digit.repeat(40)).unwrap();
    Blob {
        mode: Mode::File,
        id,
    }
}

/// `+path` is added, `-path` is deleted, `old>new` is renamed, and any other path is modified.
fn change(files: &[&str]) -> Change {
    let entry = |file: &&str| {
        let name = file.trim_start_matches(['+', '-']);
        let rename = name.split_once('>');
        Entry {
            path: rename.map_or(name, |(_, new)| new).into(),
            old_path: rename.map(|(old, _)| old.into()),
            old: (!file.starts_with('+')).then(|| blob("0")),
            new: (!file.starts_with('-')).then(|| blob("1")),
        }
    };
    Change::new(files.iter().map(entry).collect())
}

fn sample() -> Change {
    change(&[
        "src/retry.rs",
        "src/review/page.rs",
        "+tests/retry.rs",
        "-legacy.sh",
        "src/kit.rs>tests/kit.rs",
        "app/[slug]/page.tsx",
        "logo.png",
    ])
}

fn group(title: &str, files: &[&str]) -> Group {
    Group::new(title, Tier::Core, files.iter().copied().map(Item::file))
}

fn showing(title: &str, items: impl IntoIterator<Item = Item>) -> Group {
    Group::new(title, Tier::Core, items)
}

/// Files `groups` on the sample, as a use case does. A text file has 10 lines before and 20 after,
/// and `README.md` is unchanged.
fn file(groups: &[Group], previous: Option<&Walkthrough>) -> Result<Walkthrough, Refusal> {
    let (change, root) = (sample(), Some("/trees/task"));
    let look_up = |(path, side): (RepoPath, Side)| {
        let there = |entry: &&Entry| match side {
            Side::Old => *entry.old_path.as_ref().unwrap_or(&entry.path) == path,
            Side::New => entry.path == path,
        };
        let blob = match change.entries().iter().find(there) {
            Some(entry) => entry.blob(side)?.clone(),
            None => (path == "README.md".into()).then(|| blob("2"))?,
        };
        let lines = (path != "logo.png".into()).then_some(if side == Side::Old { 10 } else { 20 });
        Some(((path, side), Quotable { blob, lines }))
    };
    let wanted = snippet_files(groups, &change, root);
    let quotable: &BTreeMap<_, _> = &wanted.into_iter().filter_map(look_up).collect();
    let tree = &blob("f").id;
    resolve(
        groups,
        &ResolveFacts {
            change: &change,
            tree,
            root,
            previous,
            quotable,
        },
    )
}

fn members(groups: &[Group]) -> Vec<String> {
    let groups = file(groups, None).unwrap().groups;
    groups
        .iter()
        .map(|group| crate::base::text::list(&group.files, 99))
        .collect()
}

fn ids(groups: &[Group], previous: Option<&Walkthrough>) -> Vec<String> {
    file(groups, previous)
        .unwrap()
        .groups
        .into_iter()
        .map(|group| group.id)
        .collect()
}

fn titled(title: &str) -> Group {
    showing(title, [Item::prose("Words")])
}

#[test]
fn other_changes_appears_only_when_a_file_is_unclaimed() {
    let files = ChangedFiles::from_iter(["b", "a", "a"]).with_rename("old", "new");
    let some = partition(&[group("Some", &["old", "b"])], &files).unwrap();
    assert_eq!(some.regions()[0].files(), ["new".into(), "b".into()]);
    let other = some.other_changes().unwrap();
    assert_eq!(
        (other.id(), other.title()),
        ("other-changes", "Other changes")
    );
    assert_eq!(other.files(), ["a".into()]);
    let all = partition(&[group("All", &["**"])], &files).unwrap();
    assert_eq!((all.regions().len(), all.other_changes()), (1, None));
}

#[test]
fn paths_directories_and_globs_claim_files() {
    let groups = [
        group("A", &["app/[slug]/page.tsx", "./legacy.sh"]),
        group("B", &["src/review/"]),
        group("C", &["{src,tests}/retry.rs", "*.png"]),
    ];
    assert_eq!(
        members(&groups),
        [
            "app/[slug]/page.tsx, legacy.sh",
            "src/review/page.rs",
            "src/retry.rs, tests/retry.rs, logo.png"
        ]
    );
}

#[test]
fn untidy_values_match_as_if_normalized() {
    for value in [
        r"src\review\page.rs",
        " src/review/page.rs\n",
        "`src/review/page.rs`",
        "\"./src/review/\"",
        r".\src\review\*.rs",
        "“src/review/”",
        "/trees/task/src/review/page.rs",
        "/trees/task/src/review/",
    ] {
        assert_eq!(
            members(&[group("A", &[value])]),
            ["src/review/page.rs"],
            "{value}"
        );
    }
}

#[test]
fn a_path_as_written_wins_over_its_tidy_form() {
    let names = ["a/b", r"a\b", " a/b", "./a/b", "'a/b'", "a/*", r"a\x2fc"];
    let regions = partition(
        &names.map(|name| group("A", &[name])),
        &names.into_iter().collect(),
    );
    let regions = regions.unwrap();
    let claimed: Vec<_> = regions
        .regions()
        .iter()
        .flat_map(Region::files)
        .cloned()
        .collect();
    assert_eq!(claimed, names.map(RepoPath::from));
}

#[test]
fn a_moved_file_goes_to_the_directory_it_left_only_if_nothing_else_claims_it() {
    assert_eq!(
        members(&[group("A", &["src/*.rs"])]),
        ["src/retry.rs, tests/kit.rs"]
    );
    assert_eq!(members(&[group("A", &["src/k*"])]), ["tests/kit.rs"]);
    assert_eq!(
        members(&[group("A", &["src/*.rs"]), group("B", &["tests/"])]),
        ["src/retry.rs", "tests/kit.rs, tests/retry.rs"]
    );
}

#[test]
fn a_quoted_file_belongs_to_whoever_claims_it_else_to_the_first_to_quote_it() {
    let snippets =
        || ["src/retry.rs", "tests/retry.rs", "README.md"].map(|f| Item::snippet(f, 1, 2));
    let groups = [
        showing("A", snippets()),
        showing("B", snippets()),
        group("C", &["src/retry.rs"]),
    ];
    assert_eq!(members(&groups), ["tests/retry.rs", "", "src/retry.rs"]);
}

#[test]
fn git_is_asked_only_for_paths_inside_the_repository() {
    let values = [
        "../secret",
        "/etc/passwd",
        "a\0b",
        "",
        "/trees/task/README.md",
        "tests/kit.rs",
    ];
    let groups = [showing(
        "A",
        values.map(|v| Item::snippet(v, 1, 1).with_side(Side::Old)),
    )];
    assert_eq!(
        snippet_files(&groups, &sample(), Some("/trees/task/")),
        [
            ("README.md".into(), Side::Old),
            ("src/kit.rs".into(), Side::Old)
        ]
    );
}

#[test]
fn ids_are_slugs_made_unique() {
    let titles = [
        "The retry path!",
        "The retry path",
        "再試行",
        "other_changes",
        &"long ".repeat(40),
    ];
    let mut groups = titles.map(titled).to_vec();
    groups.push(titled("Given").with_id(" the-retry-path "));
    let ids = ids(&groups, None);
    assert_eq!(
        ids[..4],
        [
            "the-retry-path-2",
            "the-retry-path-3",
            "group",
            "other-changes-2"
        ]
    );
    assert_eq!((ids[4].len(), ids[5].as_str()), (61, "the-retry-path"));
}

#[test]
fn a_title_keeps_its_id_from_the_last_walkthrough() {
    let first = [
        titled("Backoff").with_id("retry"),
        titled("Docs"),
        titled("Docs"),
    ];
    let previous = file(&first, None).unwrap();
    let second = ["Retry", "Docs", "Backoff", "Docs"].map(titled);
    assert_eq!(
        ids(&second, Some(&previous)),
        ["retry-2", "docs", "retry", "docs-2"]
    );
    let taken = [titled("Backoff"), titled("New").with_id("retry")];
    assert_eq!(ids(&taken, Some(&previous)), ["backoff", "retry"]);
}
