//! A token that is changed at random inside moved code is always shown. The code is lazy's own.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use lazy_core::Side;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::Regex;

use super::{folds, task};
use crate::common::{TestEnv, scale};

/// The name and the text of some long source files.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["lazy-core/src/diff", "lazy-web/assets/changes"];
    let folders = folders.into_iter().enumerate().flat_map(|(n, folder)| {
        let entries = fs::read_dir(root.join(folder)).unwrap();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
        paths.retain(|path| path.extension().is_some_and(|it| it == "rs" || it == "js"));
        paths.sort();
        let files = paths.into_iter().map(move |path| {
            let name = format!("{n}-{}", path.file_name().unwrap().display());
            (name, fs::read_to_string(path).unwrap())
        });
        files.filter(|(_, text)| text.lines().count() > 80).take(6)
    });
    folders.collect()
}

#[test]
fn a_token_changed_inside_moved_code_is_always_shown() {
    let (sources, token) = (sources(), Regex::new(r"\w+|[^\w\s]").unwrap());
    let lines = sources.iter().flat_map(|(_, text)| text.lines());
    let known: HashSet<&str> = lines.map(str::trim).collect();
    for seed in 0..scale(1, 30) {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut below = |end: usize| random.random_range(0..end);
        let (mut files, mut edits) = (Vec::new(), Vec::new());
        for (name, text) in &sources {
            // Everything past a blank line at the top level moves to a new file.
            let cuts = text.match_indices("\n\n").map(|(at, _)| at + 2);
            let cuts = Vec::from_iter(cuts.filter(|&at| !text[at..].starts_with(' ')));
            let (stays, moves) = text.split_at(cuts[below(cuts.len().div_ceil(2))]);
            let mut lines = Vec::from_iter(moves.lines().map(String::from));
            let mut edited = HashSet::new();
            for _ in 0..4 {
                let at = below(lines.len());
                let tokens = Vec::from_iter(token.find_iter(&lines[at]).map(|it| it.range()));
                let Some(bytes) = tokens.get(below(tokens.len().max(1))) else {
                    continue;
                };
                let mut line = lines[at].clone();
                line.replace_range(bytes.clone(), ["", "0", "!", "other", "<"][below(5)]);
                // A line that is now the same as another may well have moved from there.
                if !known.contains(line.trim()) {
                    lines[at] = line;
                    edited.insert(at as u32 + 1);
                }
            }
            files.push((format!("from/{name}"), text.clone(), stays.into()));
            files.push((format!("to/{name}"), String::new(), lines.join("\n") + "\n"));
            edits.push((format!("to/{name}"), edited));
        }
        let env = TestEnv::new();
        task(&env, &files);
        let (.., folds) = folds(&env);
        for (path, lines) in &edits {
            let file = folds
                .iter()
                .find(|it| it.path().to_text() == **path)
                .unwrap();
            for &line in lines {
                assert_eq!(
                    file.fold_at(Side::New, line),
                    None,
                    "{path}:{line}, seed {seed}"
                );
            }
        }
        assert!(edits.iter().map(|(_, lines)| lines.len()).sum::<usize>() > sources.len());
        let to_read: u64 = folds.iter().map(|file| file.to_read()).sum();
        let added = files.iter().filter(|file| file.1.is_empty());
        let changed = 2 * added.map(|file| file.2.lines().count() as u64).sum::<u64>();
        assert!(
            4 * to_read <= changed,
            "{to_read} of {changed}, seed {seed}"
        );
    }
}
