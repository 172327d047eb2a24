//! On seeded random repositories that mix git's settings, lazy's worktree, diff and merge agree
//! with plain git's. Each repository is made twice, and only git touches the twin.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::random::Random;
use crate::common::accepting::*;
use crate::common::{TestEnv, codes, scale};

const FILES: [&str; 7] = [
    "log", "lock", "run.bat", "key.sec", "src/a", "src/b", "docs/c",
];

/// Each runs in the main checkout, and what it changes is committed.
const SETTINGS: [&str; 15] = [
    "attribute 'log merge=union'",
    "echo 'b merge=union' > src/.gitattributes",
    "echo 'src/a merge=union' >> .git/info/attributes",
    "attribute 'lock -merge'",
    "attribute 'src/a merge=ours'; git config merge.ours.driver true",
    "attribute '*.bat merge=sorted'; echo 'sort -u -o $1 $1 $2' > sorted.sh
     git config merge.sorted.driver 'sh sorted.sh %A %B'",
    "attribute '*.bat text eol=crlf'",
    "attribute '* text=auto'; git config core.autocrlf true",
    "attribute '*.sec filter=swap'; git config filter.swap.clean 'tr 0-9 a-j'
     git config filter.swap.smudge 'tr a-j 0-9'; git add --renormalize .",
    "git config core.fileMode false; chmod +x log",
    "git config merge.renormalize true",
    "git config merge.directoryRenames true",
    "git config merge.renames false",
    "git init -q ~/module; (cd ~/module; touch m; save)
     git -c protocol.file.allow=always submodule -q add ../home/module module",
    "git sparse-checkout set src",
];

/// Fixed dates give the twins' submodules the same commit.
const HELPERS: &str = r#"
    export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
    attribute() { echo "$1" >> .gitattributes; }
    edit() { test ! -f $1 || { sed "$2s/^/$3/" $1 > ~/edited; cat ~/edited > $1; }; }
    keep() { git add -A; git commit -qm Keep --allow-empty; }
"#;

fn set_up(random: &mut Random) -> String {
    let mut script = "mkdir src docs\n".to_owned();
    for (n, file) in (1..).zip(FILES) {
        script += &format!("seq {n}00 {n}20 > {file}\n");
    }
    script += "keep\n";
    for setting in SETTINGS {
        if random.below(2) == 0 {
            script += &format!("{setting}; keep\n");
        }
    }
    script
}

/// Both sides edit `shared`, mostly on one line, so that the merge settings matter.
fn work(random: &mut Random, shared: &str, side: u8) -> String {
    let mut script = format!("edit {shared} {} {side}\n", random.pick(&[1, 1, 1, 15]));
    for _ in 0..3 {
        let (file, line) = (random.pick(&FILES), 4 + random.below(16));
        script += &match random.below(8) {
            0 => format!("test ! -f {file} || mv {file} {file}.{side}\n"),
            1 => format!("test ! -f {file} || chmod +x {file}\n"),
            2 => format!("printf 'new\\r\\n{line}\\r\\n' > new{side}.bat\n"),
            3 => format!("ln -sf {file} link{side}\n"),
            _ => format!("edit {file} {line} {side}\n"),
        };
    }
    script + "keep\n"
}

/// Each file below `dir` but git's own: whether it is executable, and its content or target.
fn on_disk(dir: &Path) -> BTreeMap<String, (bool, String)> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        let file = entry.metadata().unwrap();
        if name == ".git" {
            continue;
        }
        if file.is_dir() {
            let below = on_disk(&path).into_iter();
            files.extend(below.map(|(inner, file)| (format!("{name}/{inner}"), file)));
        } else if let Ok(target) = fs::read_link(&path) {
            files.insert(name, (false, format!("-> {}", target.display())));
        } else {
            let executable = file.permissions().mode() & 0o100 != 0;
            files.insert(name, (executable, fs::read_to_string(path).unwrap()));
        }
    }
    files
}

/// Runs one case, and says whether its merge was clean.
fn compare(seed: u8) -> bool {
    let mut random = Random::new(seed);
    let (set_up, shared) = (set_up(&mut random), random.pick(&FILES[..6]));
    let (on_task, on_main) = (work(&mut random, shared, 1), work(&mut random, shared, 2));
    let case = format!("seed {seed}\n{set_up}\ntask: {on_task}\nmain: {on_main}");
    let (env, twin) = (TestEnv::new(), TestEnv::new());
    let run = |env: &TestEnv, dir: &Path, script: &str| sh(env, dir, &format!("{HELPERS}{script}"));
    for env in [&env, &twin] {
        run(env, &env.repo, &set_up);
    }

    let (tree, twin_tree) = (env.task("t", &[]), twin.root.join("t"));
    let add = "git worktree add -qb t ../t; cd ../t
        git -c protocol.file.allow=always submodule -q update --init";
    run(&twin, &twin.repo, add);
    assert_eq!(on_disk(&tree), on_disk(&twin_tree), "worktree: {case}");

    run(&env, &tree, &on_task);
    run(&twin, &twin_tree, &on_task);
    let tree_of = |env: &TestEnv, branch: &str| env.git(&["ls-tree", "-r", branch]);
    let listed = twin.git(&["diff", "--name-only", "-M", "main", "t"]);
    assert_eq!(
        changed(&env, "t"),
        listed.replace('\n', " "),
        "files: {case}"
    );
    let apply = "export GIT_INDEX_FILE=~/index; lazy diff t --full > ~/patch; git read-tree main
        git apply --cached --allow-empty --whitespace=nowarn ~/patch; git write-tree";
    let patched = run(&env, &env.repo, apply);
    assert_eq!(
        tree_of(&env, &patched),
        tree_of(&twin, "t"),
        "patch: {case}"
    );

    for env in [&env, &twin] {
        run(env, &env.repo, &on_main);
    }
    let merged = twin.run(
        twin.command("git", &twin.repo)
            .args(["merge", "--no-edit", "t"]),
    );
    let result = &env.json(&["accept", "t"])["results"][0];
    let case = format!("{case}\n{merged}\n{result:#}");
    if merged.code != Some(0) {
        assert_eq!(codes(&result["blockers"]), ["conflict"], "merge: {case}");
        let (named, unmerged) = (
            message(&result["blockers"], "conflict"),
            twin.git(&["diff", "--name-only", "--diff-filter=U"]),
        );
        let named = named.lines().filter_map(|line| line.strip_prefix("  - "));
        assert_eq!(
            Vec::from_iter(named).join("\n"),
            unmerged,
            "conflicts: {case}"
        );
        return false;
    }
    let blockers = codes(&result["blockers"]);
    assert!(
        blockers.iter().all(|code| *code == "no-changes"),
        "merge: {case}"
    );
    assert_eq!(
        tree_of(&env, "main"),
        tree_of(&twin, "main"),
        "merge: {case}"
    );
    assert_eq!(on_disk(&env.repo), on_disk(&twin.repo), "checkout: {case}");
    true
}

#[test]
fn the_worktree_the_diff_and_the_merge_agree_with_git() {
    let cases = scale(10, 200);
    let clean = (0..cases).filter(|&seed| compare(seed)).count();
    assert!(
        0 < clean && clean < cases.into(),
        "{clean} of {cases} were clean"
    );
}
