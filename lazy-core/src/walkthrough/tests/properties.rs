//! Properties that hold for any change and any claims.

use std::collections::BTreeSet;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::Pattern;
use crate::walkthrough::stored::Projection;

/// Paths from few names, so that directories and globs match several of them.
fn paths() -> impl Strategy<Value = Vec<String>> {
    let directory = select(&["src", "src/a", "src/a/b", "tests", ".ci"][..]);
    let name = select(&["a.rs", "b.rs", "c.md", ".env", "d e.txt"][..]);
    let path = (directory, name).prop_map(|(directory, name)| format!("{directory}/{name}"));
    btree_set(path, 1..12).prop_map(Vec::from_iter)
}

/// One of the ways to claim `path` whole, with a plain statement of what else that claims.
fn claim(path: &str, way: u8) -> (Item, impl Fn(&str) -> bool) {
    let (directory, name) = path.rsplit_once('/').unwrap();
    let value = match way {
        0 => path.into(),
        1 => format!("./{path}"),
        2 => format!("{directory}/"),
        3 => format!("{directory}/*"),
        _ => format!("**/{name}"),
    };
    let covers = move |other: &str| {
        let (other_directory, other_name) = other.rsplit_once('/').unwrap();
        match way {
            0 | 1 => other == path,
            2 => other.starts_with(&format!("{directory}/")),
            3 => other_directory == directory,
            _ => other_name == name,
        }
    };
    (Item::file(value), covers)
}

fn changed(paths: &[String]) -> ChangedFiles {
    paths.iter().map(String::as_str).collect()
}

/// Mostly the characters that mean something to a claim.
fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
    let marked = select(&b"./ \\x5cf*?[]{},!-'\"`\n\xff\xc3\xa9"[..]);
    vec(prop_oneof![4 => marked, 1 => any::<u8>()], 1..10)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_changed_file_is_in_exactly_one_region(
        paths in paths(),
        plan in vec(vec((any::<Index>(), 0..7_u8), 1..3), 0..4),
    ) {
        let mut groups = Vec::new();
        let mut claimants = vec![BTreeSet::new(); paths.len()];
        let mut first_quoter = vec![None; paths.len()];
        for (g, picks) in plan.iter().enumerate() {
            let items = picks.iter().map(|(pick, way)| {
                let picked = pick.index(paths.len());
                if *way > 4 {
                    first_quoter[picked].get_or_insert(g);
                    return Item::snippet(&paths[picked], 1, 1);
                }
                let (item, covers) = claim(&paths[picked], *way);
                for (_, claimants) in paths.iter().zip(&mut claimants).filter(|(p, _)| covers(p)) {
                    claimants.insert(g);
                }
                item
            });
            groups.push(showing("A", items));
        }
        let outcome = partition(&groups, &changed(&paths));
        prop_assert_eq!(outcome.is_err(), claimants.iter().any(|groups| groups.len() > 1));
        if let Ok(partition) = outcome {
            let regions = partition.regions().iter().enumerate();
            let mut found: Vec<_> = regions
                .flat_map(|(r, region)| region.files().iter().map(move |f| (f.to_string(), r)))
                .collect();
            found.sort();
            let owner = |f: usize| claimants[f].first().copied().or(first_quoter[f]);
            let expected: Vec<_> = (0..paths.len())
                .map(|f| (paths[f].clone(), owner(f).unwrap_or(groups.len())))
                .collect();
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn an_overlap_is_always_refused(paths in paths(), pick: Index, ways in [0..5_u8, 0..5_u8]) {
        let path = pick.get(&paths);
        let groups = [
            showing("First", [claim(path, ways[0]).0]),
            showing("Second", [claim(path, ways[1]).0]),
        ];
        let refusal = partition(&groups, &changed(&paths)).unwrap_err().to_string();
        for name in ["First", "Second", path] {
            prop_assert!(refusal.contains(&format!("`{name}`")), "{refusal}");
        }
    }

    #[test]
    fn a_changed_path_always_claims_itself(paths in btree_set(awkward_bytes(), 1..32)) {
        let paths: Vec<_> = paths.into_iter().map(RepoPath::from_bytes).collect();
        let groups: Vec<_> = paths.iter().map(|path| group("A", &[&path.to_text()])).collect();
        let partition = partition(&groups, &paths.iter().cloned().collect()).unwrap();
        let claimed: Vec<_> = partition.regions().iter().map(Region::files).collect();
        prop_assert_eq!(claimed, paths.chunks(1).collect::<Vec<_>>());
    }

    #[test]
    fn each_cap_passes_at_its_limit_and_refuses_one_past_it(
        (cap, limit) in select(&[(Cap::Groups, 32), (Cap::FileItems, 512), (Cap::SnippetsAndProse, 64)][..]),
        spread in 1..=32_usize,
        prose in 0..=64_usize,
    ) {
        let send = |sent: usize| {
            let item = |n: usize| match cap {
                Cap::SnippetsAndProse if n < prose => Item::prose("Words"),
                Cap::SnippetsAndProse => Item::snippet("a", 1, 1),
                _ => Item::file(n.to_string()),
            };
            let spread = if cap == Cap::Groups { sent } else { spread };
            let group = |g| showing("A", (g..sent).step_by(spread).map(item));
            let files = (0..sent).map(|n| RepoPath::from_bytes(n.to_string()));
            partition(&(0..spread).map(group).collect::<Vec<_>>(), &files.collect())
        };
        prop_assert!(send(limit).is_ok());
        let over = send(limit + 1).unwrap_err().cap().unwrap();
        prop_assert_eq!((over.cap(), over.limit(), over.sent()), (cap, limit, limit + 1));
    }

    #[test]
    fn the_shortcuts_of_a_glob_lose_no_match(
        pieces in vec(select(&["a", "b", "/", "*", "**/", "/**", "?", "[ab]", "{a,b/}", r"\a"][..]), 1..5),
    ) {
        let value = format!("{}*", pieces.concat());
        let mut plain = globset::GlobBuilder::new(&value);
        let plain = plain.literal_separator(true).build().unwrap().compile_matcher();
        let paths = ["a", "a/a", "a/b/a", "a/bb", "ab", "ab/a", "b", "b/a", "b/a/ab", "ba"];
        let expected: Vec<_> = (0..paths.len()).filter(|&at| plain.is_match(paths[at])).collect();
        let files = ChangedFiles::from_iter(paths);
        let found = crate::walkthrough::search::Search::new(&files).matching(&Pattern::claim(&value).unwrap());
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn any_value_is_validated_without_a_panic(bytes in awkward_bytes()) {
        let path = RepoPath::from_bytes(bytes);
        let value = path.to_text();
        for pattern in [Pattern::claim(&value), Pattern::loose(&value)].into_iter().flatten() {
            prop_assert!(pattern.matches(&path) || value.starts_with(['.', '/']));
        }
        let items = [Item::file(&*value), Item::snippet(&*value, 1, 1)];
        let refusal = file(&[showing(&value, items).with_id(&*value)], None).unwrap_err();
        prop_assert!(!refusal.to_string().contains(crate::base::text::is_invisible));
    }

    #[test]
    fn a_later_change_is_still_partitioned(later in proptest::sample::subsequence(&[
        "+src/new.rs", "src/retry.rs>logo.png", "-src/kit.rs", "+tests/kit.rs",
        "legacy.sh>tests/retry.rs", "src/review/page.rs>src/retry.rs", "README.md",
    ][..], 0..=7)) {
        let groups = [group("Code", &["src/", "legacy.sh"]), group("Tests", &["tests/"])];
        let Projection { groups, other } = file(&groups, None).unwrap().project(&change(&later));
        let mut entries = [groups.concat(), other].concat();
        entries.sort_unstable();
        prop_assert_eq!(entries, Vec::from_iter(0..later.len()));
    }
}
