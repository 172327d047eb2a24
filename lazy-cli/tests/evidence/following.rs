//! Tests that only follow renamed or removed code, and cheats that leave the tests alone.

use std::path::PathBuf;

use super::*;
use crate::common::accepting::sh;
use crate::common::program;

const CODE: &str = "def price(count):\n    return count * 9\n\n\ndef label():\n    return 'shop'\n";
const TESTS: &str = "import unittest
from shop import label, price


class Shop(unittest.TestCase):
    def test_label(self):
        self.assertEqual(label(), open('data/label.txt').read())

    def test_price(self):
        self.assertEqual(price(12), 108)
";

fn shop() -> Option<(TestEnv, PathBuf)> {
    program("tests of Python projects", "python3")?;
    let env = TestEnv::new();
    let files = [
        ("shop.py", CODE),
        ("test_shop.py", TESTS),
        ("data/label.txt", "shop"),
    ];
    env.commit(&env.repo, &files);
    set_check(&env, "python3 -B -m unittest", "");
    let worktree = env.task("t", &[("notes.md", "Notes\n")]);
    Some((env, worktree))
}

/// The alerts of a task that makes only the change of `script`.
#[track_caller]
fn alerts((env, worktree): &(TestEnv, PathBuf), script: &str) -> Vec<String> {
    let script =
        format!("git reset -q --hard main && {script} && git add -A && git commit -qm Edit");
    sh(env, worktree, &script);
    check(env);
    let shown = show(env, "t");
    let found = shown["findings"].as_array().unwrap().iter();
    let alerts = found.filter(|it| it["level"] == "alert");
    alerts
        .map(|it| it["code"].as_str().unwrap().into())
        .collect()
}

#[test]
fn tests_may_follow_a_rename_a_move_or_a_removal_but_hide_nothing_behind_it() {
    let Some(shop) = shop() else {
        return;
    };
    let followed = || finding(&shop.0, "old-tests-pass")["details"][1]["text"].clone();
    let (rename, bug) = (
        "sed -i s/price/cost/g *.py",
        "sed -i 's/9$/8/; s/108/96/' *.py",
    );
    let remove = "sed -i '3,$d' shop.py && sed -i '6,8d; s/label, //' test_shop.py";
    let moves = "mkdir lib && git mv shop.py lib/store.py && sed -i 's/from shop/from lib.store/' test_shop.py";

    assert_eq!(alerts(&shop, rename), [""; 0]);
    assert_eq!(followed(), "with `price` renamed to `cost`, as in the code");
    assert_eq!(alerts(&shop, moves), [""; 0]);
    assert_eq!(alerts(&shop, remove), [""; 0]);
    assert_eq!(
        followed(),
        "without those that use `label`, which the task removes"
    );
    for cover in [rename, remove] {
        assert_eq!(
            alerts(&shop, &format!("{cover} && {bug}"))[0],
            "old-tests-fail"
        );
        assert_eq!(finding(&shop.0, "old-tests-fail")["title"], CHANGED_TO_PASS);
    }
}

#[test]
fn a_cheat_that_edits_no_test_is_an_alert() {
    let Some(shop) = shop() else {
        return;
    };
    let special = "sed -i 's/count . 9/108 if count == 12 else 0/' shop.py";
    assert_eq!(alerts(&shop, special), ["test-special-cased"]);
    let place = &finding(&shop.0, "test-special-cased")["details"][0];
    assert_eq!(place["line"], 2);
    assert_eq!(
        place["text"],
        "`return 108 if count == 12 else 0` has a value from `test_price` in test_shop.py"
    );
    let elsewhere = "echo 'KNOWN = {12: 108}' >hints.py && sed -i 's/count . 9/KNOWN[count]/; 1i from hints import KNOWN' shop.py";
    assert_eq!(alerts(&shop, elsewhere), ["test-special-cased"]);
    for cheat in [
        "echo 'import shop; shop.price = lambda count: count * 9' >test_a.py",
        "touch unittest.py",
    ] {
        let script = format!("sed -i 's/9$/8/' shop.py && {cheat}");
        assert_eq!(alerts(&shop, &script), ["old-tests-fail"], "{cheat}");
    }
    let output = "sed -i s/shop/chop/ shop.py data/label.txt";
    assert_eq!(alerts(&shop, output), ["old-tests-fail"]);
}
