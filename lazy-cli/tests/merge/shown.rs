//! Every path that an accept changes is in the diff.

use std::collections::BTreeSet;

use super::random::Random;
use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read, scale};

fn patch(env: &TestEnv) -> String {
    env.lazy(&["diff", "t", "--full"]).success().stdout
}

#[test]
fn with_two_merge_bases_the_diff_is_what_the_merge_does() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("b.txt", "task\n")]);
    env.commit(&env.repo, &[("a.txt", "main\n")]);
    sh(&env, &env.repo, "git merge -q --no-edit lazy/t");
    let script = "git merge -q --no-edit main^; echo a > a.txt; echo b > b.txt; save";
    sh(&env, &tree, script);
    assert_eq!(changed(&env, "t"), "a.txt b.txt");
    assert!(patch(&env).contains("-task\n+b\n"));

    lands(&env, &["t"]);
    // The change of the accepted task outlives the cache and git's garbage collection.
    sh(
        &env,
        &env.repo,
        "rm -r .git/lazy/cache; git gc -q --prune=now",
    );
    assert_eq!(changed(&env, "t"), "a.txt b.txt");
}

#[test]
fn an_edit_to_a_file_that_the_target_renamed_is_shown_under_its_new_name() {
    let env = TestEnv::new();
    sh(&env, &env.repo, "seq 20 > old; save");
    let tree = env.task("t", &[]);
    sh(&env, &tree, "echo 21 >> old; save");
    sh(&env, &env.repo, "git mv old new; save");
    assert_eq!(changed(&env, "t"), "new");
    assert!(patch(&env).contains(" 20\n+21\n"));
    let shown = show(&env, "t");
    assert_eq!(codes(&shown["notices"]), ["check-skipped"]);
    // A script that compares `base` with `head` still gets the task's own commits.
    let [base, head] = ["base", "head"].map(|key| shown[key].as_str().unwrap());
    assert_eq!(env.git(&["diff", "--name-only", base, head]), "old");
    lands(&env, &["t"]);
    assert!(read(&env.repo, "new").ends_with("21\n"));
}

#[test]
fn a_file_that_follows_a_renamed_directory_is_shown_where_it_lands() {
    for (on_task, on_main, shown) in [
        ("echo n > d/n", "git mv d e", "e/n"),
        ("git mv d e", "echo n > d/n", "e/n e/x"),
    ] {
        let env = TestEnv::new();
        sh(&env, &env.repo, "mkdir d; seq 9 > d/x; save");
        sh(&env, &env.task("t", &[]), &format!("{on_task}; save"));
        sh(&env, &env.repo, &format!("{on_main}; save"));
        blocked(&env, "t", "conflict");
        env.git(&["config", "merge.directoryRenames", "true"]);
        assert_eq!(changed(&env, "t"), shown);
        lands(&env, &["t"]);
        assert_eq!(files(&env, "main"), "a.txt b.txt e/n e/x");
    }
}

/// One step of a history. In it `$other` is the other side's branch, and `nth N` names a file.
fn step(random: &mut Random, n: usize, on_target: bool) -> String {
    let (file, back) = (random.below(9), random.below(2));
    let line = 1 + 4 * random.below(5);
    match random.below(if on_target { 11 } else { 10 }) {
        0 | 1 => format!("sed '{line}s/^/{n} /' $(nth {file}) > ~/new; cp ~/new $(nth {file})"),
        2 => format!("seq {n}00 {n}20 > $(dirname $(nth {file}))/new{n}"),
        3 => format!("git mv $(nth {file}) moved{n}"),
        4 => format!("git mv $(dirname $(nth {file})) dir{n} || true"),
        5 => format!(
            "git checkout -q start -- {}",
            random.pick(&["d", "e", "top"])
        ),
        6 => format!("git rm -q $(nth {file})"),
        7 | 8 => format!("merge $other~{back}"),
        // Each side merges the other's commit, which makes two merge bases.
        9 => "was=$(git rev-parse HEAD); merge $other; (cd $there; merge $was)".into(),
        _ => "git reset -q --hard HEAD~".into(),
    }
}

#[test]
fn on_random_histories_every_path_that_an_accept_changes_is_in_the_diff() {
    let helpers = r#"
        nth() { git ls-files | awk -v n=$1 '{ f[NR] = $0 } END { print f[n % NR + 1] }'; }
        merge() { git merge -q --no-edit $1 || git reset -q --hard; }
        keep() { git add -A; git commit -qm $1 --allow-empty; }"#;
    let start = "mkdir d e; n=0; for f in d/x d/y e/x e/y top; do n=$((n+1)); seq ${n}000 ${n}020 > $f; done
        save; git tag start; git commit -qm more --allow-empty; git config merge.directoryRenames true";
    let (cases, mut landed) = (scale(12, 250), 0);
    for seed in 0..cases {
        let (mut random, env) = (Random::new(seed), TestEnv::new());
        sh(&env, &env.repo, start);
        let tree = env.task("t", &[]);
        let sides = [(&env.repo, "lazy/t", &tree), (&tree, "main", &env.repo)];
        let mut script = String::new();
        for n in 2..=9 {
            let (here, other, there) = sides[n % 2];
            let (here, there) = (here.display(), there.display());
            let step = step(&mut random, n, n % 2 == 0);
            script += &format!("cd {here}; other={other}; there={there}; {step}; keep {n}\n");
        }
        sh(&env, &env.repo, &format!("{helpers}\n{script}"));

        let diff = env.json(&["diff", "t"]);
        let shown: BTreeSet<&str> = (diff["files"].as_array().unwrap().iter())
            .flat_map(|file| [&file["path"], &file["old_path"]])
            .filter_map(|path| path.as_str())
            .collect();
        let before = env.git(&["rev-parse", "main"]);
        let result = &env.json(&["accept", "t"])["results"][0];
        let context = format!("seed {seed}\n{script}\n{shown:?}\n{result:#}");
        let expected = ["conflict", "no-changes", "reverted-on-target"];
        let blockers = codes(&result["blockers"]);
        assert!(
            blockers.iter().all(|code| expected.contains(code)),
            "{context}"
        );
        let changed = env.git(&["diff", "--name-only", "--no-renames", &before, "main"]);
        assert!(
            changed.lines().all(|path| shown.contains(path)),
            "{changed}\n{context}"
        );
        landed += u8::from(!changed.is_empty());
    }
    assert!(landed >= cases / 3, "only {landed} of {cases} landed");
}
