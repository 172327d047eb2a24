//! The wording of every refusal.

use insta::assert_snapshot;

use super::*;

fn refusal(groups: &[Group]) -> Refusal {
    file(groups, None).unwrap_err()
}

#[test]
fn an_overlap_names_both_groups_and_the_file() {
    let groups = [
        group("Retry", &["src/retry.rs", "src/kit.rs"]),
        group("Again", &["./src/retry.rs"]),
        group("Rust", &["**/*.rs"]),
    ];
    assert_snapshot!(refusal(&groups), @"
    the walkthrough was refused:
      - presentation.groups[1].items[0]: `src/retry.rs` is claimed whole by two groups, `Retry` (groups[0]) and `Again`. A file belongs to one group: narrow either claim, or quote its lines with a snippet.
      - presentation.groups[2].items[0]: `src/retry.rs`, `tests/kit.rs` are claimed whole by two groups, `Retry` (groups[0]) and `Rust`. A file belongs to one group: narrow either claim, or quote its lines with a snippet.
    ");
}

#[test]
fn an_overlap_of_thousands_is_one_short_problem() {
    let files = (0..5000).map(|n| RepoPath::from_bytes(format!("d/{n:04}")));
    let groups = [group("A", &["d/"]), group("B", &["d/*"])];
    assert_snapshot!(partition(&groups, &files.collect()).unwrap_err(), @"
    the walkthrough was refused:
      - presentation.groups[1].items[0]: `d/0000`, `d/0001`, `d/0002`, `d/0003`, `d/0004`, `d/0005`, `d/0006`, `d/0007`, `d/0008`, `d/0009` and 4990 more are claimed whole by two groups, `A` (groups[0]) and `B`. A file belongs to one group: narrow either claim, or quote its lines with a snippet.
    ");
}

#[test]
fn a_claim_of_nothing_names_what_was_probably_meant() {
    let values = [
        "src/retyr.rs",
        "SRC/RETRY.RS",
        "review/page.rs",
        "/trees/task-2/logo.png",
        "src/review",
        "docs/",
        "tests/*.py",
        "app/*",
        "src/*/",
    ];
    assert_snapshot!(refusal(&[group("A", &values)]), @"
    the walkthrough was refused:
      - presentation.groups[0].items[0]: `src/retyr.rs` matches no file that this task changed. The nearest changed path is `src/retry.rs`.
      - presentation.groups[0].items[1]: `SRC/RETRY.RS` matches no file that this task changed. The nearest changed path is `src/retry.rs`.
      - presentation.groups[0].items[2]: `review/page.rs` matches no file that this task changed. The nearest changed path is `src/review/page.rs`.
      - presentation.groups[0].items[3]: `/trees/task-2/logo.png` matches no file that this task changed. The nearest changed path is `logo.png`.
      - presentation.groups[0].items[4]: `src/review` is a directory, which needs its trailing slash: write `src/review/`.
      - presentation.groups[0].items[5]: `docs/` matches no file that this task changed. The changed paths are: app/[slug]/page.tsx, legacy.sh, logo.png, src/retry.rs, src/review/page.rs and 2 more.
      - presentation.groups[0].items[6]: `tests/*.py` matches no file that this task changed. The changed paths are: app/[slug]/page.tsx, legacy.sh, logo.png, src/retry.rs, src/review/page.rs and 2 more.
      - presentation.groups[0].items[7]: `app/*` matches no file that this task changed. To claim the directory, write `app/`.
      - presentation.groups[0].items[8]: `src/*/` matches no file that this task changed: a directory is taken literally. For a glob, write `src/*/**`.
    ");
    let nothing = partition(&[group("A", &["a.rs"])], &ChangedFiles::default());
    assert_snapshot!(nothing.unwrap_err(), @"
    the walkthrough was refused:
      - presentation.groups[0].items[0]: `a.rs` matches no file that this task changed. The task has changed no files.
    ");
}

#[test]
fn the_nearest_path_is_found_among_thousands() {
    let files = (0..5000).map(|n| RepoPath::from_bytes(format!("src/m{n}/handler.rs")));
    let refusal = partition(&[group("A", &["src/m4321/handlr.rs"])], &files.collect()).unwrap_err();
    assert!(
        refusal.to_string().ends_with("`src/m4321/handler.rs`."),
        "{refusal}"
    );
}

#[test]
fn a_value_that_is_no_pattern_says_why() {
    let (long, deep) = ("a".repeat(5000), "{".repeat(100));
    assert_snapshot!(refusal(&[group("A", &["", "src/[a", &long, &deep])]), @"
    the walkthrough was refused:
      - presentation.groups[0].items[0]: `` names no path; write a file, a directory such as `src/`, or `**` for every file.
      - presentation.groups[0].items[1]: `src/[a` is not a valid glob: unclosed character class; missing ']'.
      - presentation.groups[0].items[2]: `aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa…` is longer than 4096 bytes; split it into several patterns.
      - presentation.groups[0].items[3]: `{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{` has more than 64 wildcards; split it into several patterns.
    ");
}

#[test]
fn a_snippet_must_quote_lines_that_exist() {
    let snippets = [
        Item::snippet("src/retry.rs", 0, 3),
        Item::snippet("src/retry.rs", 9, 3),
        Item::snippet("src/retry.rs", 21, 30),
        Item::snippet("src/retry.rs", 11, 12).with_side(Side::Old),
        Item::snippet("src/retri.rs", 1, 2),
        Item::snippet("legacy.sh", 1, 2),
        Item::snippet("tests/retry.rs", 1, 2).with_side(Side::Old),
        Item::snippet("logo.png", 1, 2),
    ];
    assert_snapshot!(refusal(&[showing("A", snippets)]), @r#"
    the walkthrough was refused:
      - presentation.groups[0].items[0]: the snippet of `src/retry.rs` starts at line 0. Lines count from 1.
      - presentation.groups[0].items[1]: the snippet of `src/retry.rs` starts at line 9, after its end at line 3. `end` is its last line, not its length.
      - presentation.groups[0].items[2]: `src/retry.rs` has 20 lines after the change, so a snippet cannot start at line 21. Check its line numbers and its `side`.
      - presentation.groups[0].items[3]: `src/retry.rs` has 10 lines before the change, so a snippet cannot start at line 11. Check its line numbers and its `side`.
      - presentation.groups[0].items[4]: `src/retri.rs` is not a file, and a snippet quotes exactly one. The nearest changed path is `src/retry.rs`.
      - presentation.groups[0].items[5]: `legacy.sh` was deleted, so it has no new lines. Set `side` to "old".
      - presentation.groups[0].items[6]: `tests/retry.rs` was added, so it has no old lines. Set `side` to "new".
      - presentation.groups[0].items[7]: `logo.png` has no lines to quote: it is binary, too large or a submodule. If it changed, claim it with a file item.
    "#);
}

#[test]
fn ids_and_titles_must_be_the_groups_own() {
    let groups = [
        titled("A").with_id("retry"),
        titled("B").with_id("retry"),
        titled("C").with_id("Other-Changes"),
        titled("D").with_id("--the retry path"),
        titled(" other \u{200b} changes"),
        showing(" ", []),
        showing("E", [Item::prose("\n")]),
    ];
    assert_snapshot!(refusal(&groups), @r#"
    the walkthrough was refused:
      - presentation.groups[1].id: `retry` is already the id of groups[0]. Give each group its own.
      - presentation.groups[2].id: `Other-Changes` is the id of the group that lazy appends for unclaimed files. Choose another.
      - presentation.groups[3].id: `--the retry path` cannot be used in a link. Use up to 64 ASCII letters, digits, `-`, `_` and `.`, starting with a letter or digit, such as `the-retry-path`.
      - presentation.groups[4].title: "Other changes" is the group that lazy appends for unclaimed files. Choose another title, or leave these files unclaimed.
      - presentation.groups[5].title: the title is blank. Say in a few words what the group is about.
      - presentation.groups[5].items: the group has no items. Add one, or leave the group out.
      - presentation.groups[6].items[0]: the prose is blank. Write it, or leave it out.
    "#);
}

#[test]
fn caps_are_checked_before_anything_else() {
    let mut items = vec![Item::file("missing"); 16];
    items.extend([Item::prose("Words"), Item::snippet("README.md", 1, 1)]);
    let groups = vec![showing("A", items); 33];
    let refusal = refusal(&groups);
    assert_snapshot!(refusal, @"
    the walkthrough was refused:
      - presentation.groups: the walkthrough has 33 groups, over the cap of 32. Merge related groups.
      - presentation.groups: the walkthrough has 528 file items, over the cap of 512. Claim many files with one item: a directory (`src/review/`) or a glob (`tests/*.rs`).
      - presentation.groups: the walkthrough has 66 snippet and prose items, over the cap of 64. Keep those that matter most, and claim the other files whole.
    ");
    assert_snapshot!(serde_json::to_string(&refusal.cap()).unwrap(), @r#"{"cap":"groups","limit":32,"sent":33}"#);
    assert_eq!(snippet_files(&groups, &sample(), None), []);
}
