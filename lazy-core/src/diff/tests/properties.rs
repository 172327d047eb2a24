//! Properties that hold for any two versions of a file.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::text;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Versions that share most lines, out of few enough parts that lines repeat.
fn versions<const N: usize>() -> impl Strategy<Value = [Vec<u8>; N]> {
    const PARTS: &[&[u8]] = &[
        b"a\n",
        b"b\n",
        b"c\r\n",
        b"\n",
        b"  }\n",
        b"f(x) y\n",
        b"\xe9\n",
        b"\x1b",
        b"\xe2\x80\xae",
        b"d ",
        b"\r",
    ];
    let part = (
        select(PARTS),
        prop::array::uniform::<_, N>(prop::bool::weighted(0.92)),
    );
    vec(part, 0..70).prop_map(|parts| {
        std::array::from_fn(|n| {
            let kept = parts.iter().filter(|(_, kept)| kept[n]);
            kept.flat_map(|(part, _)| part.iter().copied()).collect()
        })
    })
}

fn split(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Applies a patch strictly: every position, count and old line must be exact.
fn apply(old: &[u8], patch: &[u8]) -> Vec<u8> {
    let (old, mut new, mut at) = (split(old), Vec::new(), 0);
    let mut lines = split(patch)
        .into_iter()
        .skip_while(|line| !line.starts_with(b"@@"))
        .peekable();
    while let Some(header) = lines.next() {
        let header = String::from_utf8_lossy(header);
        let [from, to] = [1, 2].map(|n| {
            let range = &header.split(' ').nth(n).unwrap()[1..];
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            let [start, count] = [start, count].map(|n| n.parse::<usize>().unwrap());
            let start = start - count.min(1);
            start..start + count
        });
        new.extend(&old[at..from.start]);
        at = from.start;
        assert_eq!(new.len(), to.start);
        while let Some(line) = lines.next_if(|line| !line.starts_with(b"@@")) {
            let unended = lines.next_if(|line| line.starts_with(b"\\")).is_some();
            let text = &line[1..line.len() - usize::from(unended)];
            if line[0] != b'+' {
                assert_eq!(old[at], text);
                at += 1;
            }
            if line[0] != b'-' {
                new.push(text);
            }
        }
        assert_eq!((at, new.len()), (from.end, to.end));
    }
    [&new, &old[at..]].concat().concat()
}

fn patched(file: &File, include: &dyn Fn(&Digest) -> bool) -> Vec<u8> {
    let mut patch = Vec::new();
    file.diff().write_patch(&mut patch, include);
    apply(&file.old, &patch)
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn the_patch_gives_the_new_file([old, new] in versions()) {
        prop_assert_eq!(patched(&edited(old, &new), &|_| true), new);
    }

    #[test]
    fn any_one_hunk_applies_alone([old, new] in versions()) {
        let file = edited(&old, new);
        for mark in file.diff().summary().marks.iter() {
            let lines = split(&patched(&file, &|key| *key == mark.key)).len();
            prop_assert_eq!(lines + mark.removed as usize, split(&old).len() + mark.added as usize);
        }
    }

    #[test]
    fn utf16_has_the_rows_of_its_text(texts in versions::<2>()) {
        let [old, new] = texts.map(|text| String::from_utf8_lossy(&text).into_owned());
        let wide = edited(utf16(&old, u16::to_le_bytes), utf16(&new, u16::to_be_bytes));
        prop_assert_eq!(wide.rows(), edited(old, new).rows());
    }

    #[test]
    fn every_changed_line_is_in_a_safe_row([old, new] in versions()) {
        let file = edited(&old, &new);
        let diff = file.diff();
        let hunks = diff.hunks(&Colours::default());
        let rows = || hunks.iter().flat_map(|hunk| &hunk.rows);
        let removed: Vec<_> = rows().filter(|r| r.kind == RowKind::Removed).flat_map(|r| r.old).collect();
        let added: Vec<_> = rows().filter(|r| r.kind == RowKind::Added).flat_map(|r| r.new).collect();
        let rest = |text, shown: &[u32]| -> Vec<_> {
            (1..).zip(split(text)).filter(|(n, _)| !shown.contains(n)).map(|(_, line)| line).collect()
        };
        prop_assert_eq!(rest(&old, &removed), rest(&new, &added));
        prop_assert_eq!(diff.changed_lines(Side::Old), removed);
        prop_assert_eq!(diff.changed_lines(Side::New), added);
        prop_assert!(rows().all(|row| !row.text().contains(text::is_invisible)));
    }

    #[test]
    fn a_window_is_a_slice_of_its_hunk([old, new] in versions(), start in 0..9_usize) {
        let file = edited(old, new);
        let (diff, plain) = (file.diff(), Colours::default());
        for (index, (hunk, mark)) in diff.hunks(&plain).iter().zip(diff.summary().marks.iter()).enumerate() {
            prop_assert_eq!((hunk.key, hunk.rows.len()), (mark.key, mark.row_count()));
            let slice: Vec<_> = hunk.rows.iter().skip(start).take(3).cloned().collect();
            prop_assert_eq!(diff.hunk_rows(index, start..start + 3, &plain), slice);
        }
    }

    #[test]
    fn keys_survive_edits_elsewhere(at in 20..40_usize, other in 1..12_usize, lines in 0..5_usize) {
        let (ours, theirs) = ((at, "x\n"), (other, &*"y\n".repeat(lines)));
        let keys = edited(numbered(40, &[]), numbered(40, &[ours])).keys();
        let both = numbered(40, &[ours, theirs]);
        prop_assert_eq!(&edited(numbered(40, &[theirs]), &both).keys(), &keys);
        prop_assert_eq!(&edited(numbered(40, &[]), &both).keys()[1..], keys);
    }

    #[test]
    fn only_rows_that_were_read_are_seen([base, first, rebased, second] in versions()) {
        let (earlier, now) = (edited(base, first), edited(rebased, second));
        let (earlier, now, plain) = (earlier.diff(), now.diff(), Colours::default());
        let read: Vec<Row> = earlier.hunks(&plain).into_iter().flat_map(|hunk| hunk.rows).collect();
        for (index, hunk) in now.hunks(&plain).iter().enumerate() {
            let Some(since) = now.compare_with_read(&earlier, &|_| true, index) else { continue };
            for (row, seen) in hunk.rows.iter().zip(since.seen) {
                prop_assert!(!seen || read.iter().any(|r| (r.kind, r.text()) == (row.kind, row.text())));
            }
            prop_assert!(since.gone.iter().all(|gone| gone.before <= hunk.rows.len()));
        }
    }
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn a_patch_of_many_windows_gives_the_new_file(
        kinds in select(&[3, 300, 100_000][..]),
        lines in vec((any::<u32>(), 0..20), 6000),
    ) {
        let [old, new] = [0, 1].map(|side| {
            let kept = lines.iter().filter(|(_, dropped_from)| *dropped_from != side);
            kept.map(|(line, _)| format!("{}\n", line % kinds)).collect::<String>()
        });
        prop_assert_eq!(patched(&edited(old, &new), &|_| true), new.into_bytes());
    }
}
