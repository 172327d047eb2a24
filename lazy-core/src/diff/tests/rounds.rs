//! One file's diffs at different commits of a task.

use std::collections::HashSet;

use super::*;

/// Forty numbered lines, with some replaced.
fn text(edits: &[(usize, &str)]) -> String {
    let line = |n| match edits.iter().find(|(at, _)| *at == n) {
        Some((_, text)) => text.to_string(),
        None => format!("line {n}\n"),
    };
    (1..=40).map(line).collect()
}

/// The changed lines of what `versions`, newest first, had and `now` lacks.
fn undone(now: &File, versions: &[&File]) -> Vec<String> {
    let versions = Vec::from_iter(versions.iter().map(|version| version.diff()));
    let undone = now.diff().undone(&versions).into_iter();
    let rows = undone.flat_map(|undone| undone.diff.rows);
    let changed = rows.filter(|(sign, _)| *sign != ' ');
    changed
        .map(|(sign, text)| format!("{sign}{text}"))
        .collect()
}

#[test]
fn an_edit_is_undone_unless_it_was_replaced_or_the_base_has_it() {
    let (base, both) = (text(&[]), text(&[(5, "a\n"), (30, "b\n")]));
    let read = edited(&base, &both);
    let now = |base: &str, edits| undone(&edited(base, text(edits)), &[&read]);
    assert_eq!(now(&base, &[(5, "a\n")]), ["-line 30", "+b"]);
    assert_eq!(now(&base, &[(5, "a\n"), (30, "c\n")]), [""; 0]);
    assert_eq!(
        now(&text(&[(30, "b\n")]), &[(5, "a\n"), (30, "b\n")]),
        [""; 0]
    );
    // The target changed the line too, and its version won.
    let theirs = now(&text(&[(30, "c\n")]), &[(5, "a\n"), (30, "c\n")]);
    assert_eq!(theirs, ["-line 30", "+b"]);
}

#[test]
fn going_back_to_a_version_that_was_read_undoes_the_later_one() {
    let version = |line| edited(text(&[]), text(&[(5, line)]));
    let (first, second) = (version("a\n"), version("fixed\n"));
    assert_eq!(undone(&second, &[&second, &first]), [""; 0]);
    assert_eq!(undone(&first, &[&second, &first]), ["-line 5", "+fixed"]);
}

#[test]
fn a_hunk_is_read_in_two_steps_only_if_each_changed_line_was_shown() {
    let mut seed = 7_u64;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    let mut carried = 0;
    for _ in 0..300 {
        let mut lines = Vec::from_iter((0..60).map(|n| format!("line {n}\n")));
        let mut texts = vec![lines.concat()];
        for round in 0..2 {
            for n in 0..4 {
                let at = random(lines.len());
                match random(4) {
                    0 => drop(lines.remove(at)),
                    1 => lines.insert(at, format!("new {round} {n}\n")),
                    2 => lines[at].insert(0, ' '),
                    _ => lines[at] = format!("edit {round} {n}\n"),
                }
            }
            texts.push(lines.concat());
        }
        let files = [(0, 2), (0, 1), (1, 2)].map(|(old, new)| edited(&texts[old], &texts[new]));
        let [whole, earlier, later] = files.each_ref().map(File::diff);
        let shown = match random(2) {
            0 => files[2].diff().ignoring_whitespace(),
            _ => files[2].diff(),
        };
        let changed = |diff: &FileDiff<'_>, keys: &HashSet<Digest>| {
            let hunks = (0..diff.hunk_count()).filter(|&at| keys.contains(&diff.hunk_keys()[at]));
            let rows = hunks.flat_map(|at| diff.hunk_rows(at, 0..999, &Colours::default()));
            let rows = rows.filter(|row| row.kind != RowKind::Context);
            HashSet::<_>::from_iter(rows.map(|row| (row.kind, row.text())))
        };
        let keys = [earlier.mark_keys(), shown.mark_keys()].concat();
        let read: HashSet<Digest> = keys.into_iter().filter(|_| random(4) > 0).collect();
        let steps = TwoSteps {
            earlier: &earlier,
            later: &later,
            shown: &shown,
        };
        let keys = HashSet::from_iter(whole.read_in(&steps, &read));
        let seen = &changed(&earlier, &read) | &changed(&shown, &read);
        assert!(changed(&whole, &keys).is_subset(&seen), "{texts:?}");
        carried += keys.len();
    }
    assert!(carried > 300, "{carried}");
}

#[test]
fn whitespace_is_ignored_within_lines_but_a_new_empty_line_is_a_change() {
    let hunks = |old: &str, new: &str| edited(old, new).diff().ignoring_whitespace().hunk_count();
    assert_eq!(hunks("a b\nc\n", "\ta  b \r\nc"), 0);
    assert_eq!(hunks("a\nc\n", "a\n\nc\n"), 1);
}
