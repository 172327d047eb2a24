//! The stored form, and how it maps onto later versions of the change.

use super::*;
use crate::walkthrough::stored::Projection;

#[test]
fn the_stored_form_is_stable() {
    let items = [
        Item::file("src/r*.rs"),
        Item::file("src/retry.rs").with_note("Start here"),
        Item::snippet("src/kit.rs", 10, 99).with_side(Side::Old),
        Item::prose("Words"),
    ];
    let walkthrough = file(
        &[showing(" The\nretry path", items).with_summary("Why")],
        None,
    )
    .unwrap();
    let json = serde_json::to_string_pretty(&walkthrough).unwrap();
    insta::assert_snapshot!(json, @r#"
    {
      "tree": "ffffffffffffffffffffffffffffffffffffffff",
      "groups": [
        {
          "id": "the-retry-path",
          "title": "The retry path",
          "summary": "Why",
          "tier": "core",
          "files": [
            "src/retry.rs",
            "tests/kit.rs"
          ],
          "items": [
            {
              "kind": "files",
              "written": "src/r*.rs",
              "paths": [],
              "note": null
            },
            {
              "kind": "files",
              "written": "src/retry.rs",
              "paths": [
                "src/retry.rs"
              ],
              "note": "Start here"
            },
            {
              "kind": "snippet",
              "path": "tests/kit.rs",
              "side": "old",
              "blob": {
                "mode": "file",
                "id": "0000000000000000000000000000000000000000"
              },
              "start": 10,
              "end": 10,
              "note": null
            },
            {
              "kind": "prose",
              "body": "Words"
            }
          ]
        }
      ],
      "old_paths": {
        "tests/kit.rs": "src/kit.rs"
      }
    }
    "#);
    assert_eq!(
        serde_json::from_str::<Walkthrough>(&json).unwrap(),
        walkthrough
    );
}

/// The files of each group and then of Other changes, once the sample has become `later`.
fn projected(later: &[&str]) -> Vec<String> {
    let groups = [
        group("Code", &["src/", "legacy.sh"]),
        group("Tests", &["tests/"]),
    ];
    let later = change(later);
    let Projection { groups, other } = file(&groups, None).unwrap().project(&later);
    let paths =
        |at: &Vec<usize>| crate::base::text::list(at.iter().map(|&i| &later.entries()[i].path), 99);
    groups.iter().chain([&other]).map(paths).collect()
}

#[test]
fn a_file_that_left_drops_out_and_a_new_one_is_unnamed() {
    assert_eq!(
        projected(&["src/retry.rs", "+src/new.rs"]),
        ["src/retry.rs", "", "src/new.rs"]
    );
}

#[test]
fn a_file_renamed_since_stays_with_its_group() {
    assert_eq!(
        projected(&["src/retry.rs>a.rs", "src/kit.rs>b.rs"]),
        ["a.rs", "b.rs", ""]
    );
    assert_eq!(projected(&["src/kit.rs"]), ["", "src/kit.rs", ""]);
}

#[test]
fn two_files_that_become_one_rename_are_in_one_group() {
    assert_eq!(
        projected(&["legacy.sh>tests/retry.rs"]),
        ["", "tests/retry.rs", ""]
    );
}
