use proptest::prelude::*;

use super::*;

/// Merges texts in which `|` ends a line.
fn merge_with(reverting: bool, versions: [&str; 3]) -> Option<String> {
    let [base, target, task] = versions.map(|text| text.replace('|', "\n").into_bytes());
    let changelogs = Changelogs {
        maintained: Vec::new(),
        reverting,
    };
    let merged = changelogs.merge(&base, &target, &task)?;
    Some(String::from_utf8(merged).unwrap().replace('\n', "|"))
}

#[track_caller]
fn merges(versions: [&str; 3], expected: &str) {
    assert_eq!(merge_with(false, versions).as_deref(), Some(expected));
}

#[test]
fn changelogs_are_documents_with_such_a_name_and_maintained_files() {
    let changelogs = Changelogs {
        maintained: vec!["docs/history".into()],
        reverting: false,
    };
    let is_changelog = changelogs.matcher();
    for path in
        "CHANGELOG ChangeLog a/changes.rst NEWS.md CHANGELOG-1.2.md docs/history/1.yml".split(' ')
    {
        assert!(is_changelog(&path.into(), Mode::File), "{path}");
    }
    for path in
        "changelog.rs NEWS.py news_feed.md NEWSLETTER.md CHANGELOG/a.md README.md".split(' ')
    {
        assert!(!is_changelog(&path.into(), Mode::File), "{path}");
    }
    assert!(!is_changelog(&"bin/news".into(), Mode::Executable));
    assert!(!is_changelog(&"NEWS".into(), Mode::Link));
}

#[test]
fn lines_added_at_one_place_are_both_kept_with_the_targets_first() {
    merges(
        ["# A|- 0|", "# A|- a|- 0|", "# A|- b|- 0|"],
        "# A|- a|- b|- 0|",
    );
    merges(["0", "0|a", "0|b"], "0|a|b");
    merges(["0\r|", "0\r|a", "0\r|b\r|"], "0\r|a\r|b\r|");
    merges(["", "# A||- a|", "# A||- b|"], "# A||- a|- b|");
}

#[test]
fn edits_elsewhere_are_merged_as_usual() {
    merges(
        ["1|2|3|4|5|", "one|2|3|a|4|5|", "1|2|3|b|4|"],
        "one|2|3|a|b|4|",
    );
}

#[test]
fn a_changed_or_deleted_line_at_that_place_conflicts() {
    for [one, other] in [
        ["1|two|3|", "1|2|b|3|"],
        ["1|two|3|", "1|b|2|3|"],
        ["1|3|", "1|2|b|3|"],
        ["1|two|3|", "1|deux|3|"],
        ["1|a|2|3|\0", "1|b|2|3|"],
    ] {
        assert_eq!(merge_with(false, ["1|2|3|", one, other]), None, "{one}");
        assert_eq!(merge_with(false, ["1|2|3|", other, one]), None, "{one}");
    }
}

#[test]
fn a_shared_heading_or_entry_is_written_once() {
    merges(
        ["0|", "0|### Fixed|- a|", "0|### Fixed|- b|"],
        "0|### Fixed|- a|- b|",
    );
    merges(["0|", "0|- a|- b|- c|", "0|- b|"], "0|- a|- b|- c|");
}

#[test]
fn entries_that_begin_or_end_alike_stay_whole() {
    let (a, b) = (
        "- type: fix|  text: a|  by: x|",
        "- type: fix|  text: b|  by: x|",
    );
    merges(["", a, b], &format!("{a}{b}"));
}

#[test]
fn an_entry_does_not_end_up_in_a_release_that_the_other_side_made() {
    let (base, released) = ("## Next|- 0|", "## Next||## 1.0|- 0|");
    merges(
        [base, released, "## Next|- b|- 0|"],
        "## Next|- b||## 1.0|- 0|",
    );
    merges(
        [base, released, "## Next|### Added|- b|- 0|"],
        "## Next|### Added|- b||## 1.0|- 0|",
    );
    merges(
        ["N|- 0|", "N|1.0|---|- 0|", "N|- b|- 0|"],
        "N|- b|1.0|---|- 0|",
    );
}

#[test]
fn a_revert_removes_an_entry_from_between_later_ones() {
    let reverted = |versions| merge_with(true, versions);
    assert_eq!(reverted(["0|b|", "0|a|b|c|", "0|"]).unwrap(), "0|a|c|");
    assert_eq!(
        reverted(["0|## Fixed||- b|", "0|## Fixed||- b|- c|", "0|"]).unwrap(),
        "0|## Fixed||- c|"
    );
    assert_eq!(reverted(["0|b|", "0|B|c|", "0|"]), None);
    assert_eq!(reverted(["0|a|b|", "0|a|x|b|", "0|"]), None);
    assert_eq!(reverted(["0|a|b|", "0|w|a|x|b|", "0|"]), None);
}

/// A base of 8 lines, with new lines named after `side` at these places.
fn with_lines(side: &str, places: &[usize]) -> Vec<String> {
    let added = |at| (0..places.len()).filter(move |&n| places[n] == at);
    let block = |at| {
        let new = added(at).map(move |n| format!("- {side}{n}|"));
        new.chain((at < 8).then(|| format!("- {at}|")))
    };
    (0..=8).flat_map(block).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_side_is_the_merge_without_the_others_lines(
        ours in prop::collection::vec(0..=8usize, 0..6),
        theirs in prop::collection::vec(0..=8usize, 0..6),
    ) {
        let base = with_lines("", &[]).concat();
        let (target, task) = (with_lines("a", &ours).concat(), with_lines("b", &theirs).concat());
        let merged = merge_with(false, [&base, &target, &task]).unwrap();
        let without = |side| -> String {
            merged.split_inclusive('|').filter(|line| !line.contains(side)).collect()
        };
        prop_assert_eq!(without('b'), target);
        prop_assert_eq!(without('a'), task);
    }
}
