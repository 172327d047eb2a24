//! Whatever a walkthrough claims and quotes, its view leaves no changed line out.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diff::{
    Blob, Change, Colours, Content, Digest, Entry, FileDiff, Mode, ObjectId, RowKind, Side,
};
use crate::task::tests::task;
use crate::walkthrough::{Group, Item, Quotable, ResolveFacts, Tier, resolve};

const FILES: usize = 4;
const LINES: u32 = 60;
const SIDES: [Side; 2] = [Side::Old, Side::New];

/// A file's two versions: the numbered lines, and the same with some dropped, edited or added to.
fn versions() -> impl Strategy<Value = [String; 2]> {
    prop::collection::btree_map(1..LINES, 0..3, 1..6).prop_map(|edits| {
        let edited = |n| match edits.get(&n) {
            None => format!("line {n}\n"),
            Some(0) => String::new(),
            Some(1) => format!("edited {n}\n"),
            Some(_) => format!("line {n}\nadded {n}\n"),
        };
        [
            (1..=LINES).map(|n| format!("line {n}\n")).collect(),
            (1..=LINES).map(edited).collect(),
        ]
    })
}

/// An item's group and file, and for a snippet its side, its first line and how many follow.
type Claim = (usize, usize, Option<(bool, u32, u32)>);

fn items() -> impl Strategy<Value = Vec<Claim>> {
    let snippet = prop::option::weighted(0.8, (any::<bool>(), 1..LINES - 6, 0..30_u32));
    prop::collection::vec((0..3_usize, 0..FILES, snippet), 1..10)
}

fn blob(text: &str) -> Blob {
    Blob {
        mode: Mode::File,
        id: ObjectId::parse(&Digest::of(text.as_bytes()).to_string()).unwrap(),
    }
}

fn groups(items: Vec<Claim>) -> Vec<Group> {
    let (mut groups, mut claimed) = (BTreeMap::<usize, Vec<Item>>::new(), BTreeSet::new());
    for (group, file, snippet) in items {
        let item = match snippet {
            Some((old, start, more)) => Item::snippet(format!("f{file}"), start, start + more)
                .with_side(SIDES[usize::from(!old)]),
            None if claimed.insert(file) => Item::file(format!("f{file}")),
            None => Item::prose("Words."),
        };
        groups.entry(group).or_default().push(item);
    }
    groups
        .into_iter()
        .map(|(at, items)| Group::new(format!("Group {at}"), Tier::Core, items))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_changed_line_is_drawn_in_exactly_one_markable_block(files in prop::collection::vec(versions(), FILES), items in items()) {
        let entry = |(file, [old, new]): (usize, &[String; 2])| {
            Entry { path: format!("f{file}").as_str().into(), old_path: None, old: Some(blob(old)), new: Some(blob(new)) }
        };
        let change = Change::new(files.iter().enumerate().map(entry).collect());
        let mut quotable = BTreeMap::new();
        for (entry, texts) in change.entries().iter().zip(&files) {
            for (side, text) in SIDES.into_iter().zip(texts) {
                quotable.insert((entry.path.clone(), side), Quotable { blob: blob(text), lines: Some(text.lines().count() as u32) });
            }
        }
        let facts = ResolveFacts { change: &change, tree: &blob("").id, root: None, previous: None, quotable: &quotable };
        let regions = Regions::of_walkthrough(&task([]), &resolve(&groups(items), &facts).unwrap(), &change);

        for (file, [old, new]) in files.iter().enumerate() {
            let diff = FileDiff::new(&change.entries()[file], Content::Bytes(old.as_bytes()), Content::Bytes(new.as_bytes()));
            let (colours, read) = (Colours::default(), HashSet::new());
            let canvas = Canvas { diff: &diff, summary: diff.summary(), colours, definitions: Vec::new(), folds: None, read: &read, earlier: Vec::new() };
            let parts = regions.list.iter().enumerate().flat_map(|(group, region)| region.parts.iter().map(move |part| (group, part)));
            let (mut drawn, mut above) = (Vec::new(), Vec::new());
            for (group, part) in parts.filter(|(_, part)| part.file() == Some(file)) {
                let blocks = canvas.blocks(part);
                let rows = |markable: bool| {
                    let chosen = blocks.iter().filter(move |block| !markable || block.mark.is_some());
                    chosen.flat_map(|block| canvas.rows(block, 0..usize::MAX))
                };
                drawn.extend(rows(true));
                for block in blocks.iter().filter(|block| block.mark.is_some()) {
                    let folded = canvas.rows_in_snippets(part, block);
                    for (at, row) in canvas.shapes(block).iter().enumerate() {
                        let (is_folded, is_above) = (folded.iter().any(|run| run.contains(&at)), above.contains(&(group, *row)));
                        prop_assert!(is_above || !is_folded, "{row:?} is hidden");
                        let is_file = matches!(part, Part::File { .. });
                        prop_assert!(is_folded || !is_above || !is_file || row.kind == RowKind::Context, "{row:?} is shown twice");
                    }
                }
                if let Part::Snippet(snippet) = part {
                    let quote = &snippet.quote;
                    let shown: BTreeSet<_> = rows(false).filter_map(|row| if quote.side == Side::Old { row.old } else { row.new }).collect();
                    prop_assert!(quote.lines.clone().all(|line| shown.contains(&line)));
                    above.extend(rows(false).map(|row| (group, row.shape())));
                }
            }
            for (side, kind) in SIDES.into_iter().zip([RowKind::Removed, RowKind::Added]) {
                let mut lines: Vec<u32> = drawn.iter().filter(|row| row.kind == kind).filter_map(|row| row.old.or(row.new)).collect();
                lines.sort_unstable();
                prop_assert_eq!(lines, diff.changed_lines(side));
            }
        }
    }
}
