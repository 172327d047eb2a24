use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::super::parse::*;
use super::ObjectId;

const ID: &str = "0123456789012345678901234567890123456789";

type Accepts = fn(&[u8]) -> bool;

/// Each parser, with output that it accepts. `@` stands for an id.
const SAMPLES: &[(Accepts, &str)] = &[
    (
        |o| diff(o).is_ok(),
        ":100644 100755 @ @ R099\0a\0b\0:000000 120000 @ @ A\0c\0",
    ),
    (|o| diffs(o).is_ok(), "@\0@\0:100644 000000 @ @ D\0a\0"),
    (
        |o| tree(o).is_ok(),
        "100644 blob @\ta\x00160000 commit @\tb\0",
    ),
    (|o| index(o).is_ok(), "H 100644 @ 0\ta\0s 100755 @ 2\tb\0"),
    (|o| stages(o).is_ok(), "100644 @ 1\ta\0"),
    (
        |o| merge(o).is_ok(),
        "@\x00100644 @ 2\ta\0\x001\0a\0CONFLICT (contents)\0text\0",
    ),
    (
        |o| merge(o).is_ok(),
        "@\0\x002\0a\0b\0CONFLICT (rename)\0text\0",
    ),
    (|o| status(o).is_ok(), "MM a\0?? b/\0"),
    (
        |o| worktrees(o).is_ok(),
        "worktree /a\0HEAD @\0branch refs/heads/a\0\0",
    ),
    (|o| ids(o).is_ok(), "@\n@\n"),
    (
        |o| blob_size(o, &ObjectId::parse(ID).unwrap()).is_ok(),
        "@ blob 12",
    ),
    (
        |o| version(o).is_some(),
        "git version 2.39.5 (Apple Git-154)\n",
    ),
];

#[test]
fn a_diff_that_is_cut_short_is_an_error() {
    let whole = format!(":100644 100644 {ID} {ID} R100\0a\0b\0");
    assert_eq!(
        diff(whole.as_bytes()).unwrap()[0].old_path,
        Some("a".into())
    );
    for length in 1..whole.len() {
        assert!(diff(&whole.as_bytes()[..length]).is_err(), "{length}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn garbage_is_an_error(garbage in prop::collection::vec(any::<u8>(), 8..200), end in "[\0\n]") {
        let output = [&garbage, end.as_bytes()].concat();
        for (accepts, sample) in SAMPLES {
            prop_assert!(!accepts(&output), "{sample:?}");
        }
    }

    #[test]
    fn damaged_output_never_panics(
        damage in prop::collection::vec((any::<prop::sample::Index>(), 0..9usize, "[\0\t\n :/0-9A-Zé]{0,3}"), 1..4),
    ) {
        for (accepts, sample) in SAMPLES {
            let mut output = sample.replace('@', ID).into_bytes();
            prop_assert!(accepts(&output), "{sample:?}");
            for (at, length, instead) in &damage {
                let at = at.index(output.len() + 1);
                output.splice(at..output.len().min(at + length), instead.bytes());
                accepts(&output);
            }
        }
    }

    #[test]
    fn any_path_comes_through_whole(mut path in prop::collection::vec(1..=255u8, 0..40)) {
        path.push(b'x');
        let record = |start: String| [start.as_bytes(), &path, b"\0"].concat();
        let changed = diff(&record(format!(":100644 100644 {ID} {ID} M\0"))).unwrap();
        prop_assert_eq!(changed[0].path.as_bytes(), &path);
        let indexed = index(&record(format!("H 100644 {ID} 0\t"))).unwrap();
        prop_assert_eq!(indexed[0].path.as_bytes(), &path);
    }
}
