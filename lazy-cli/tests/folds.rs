//! Format-only lines, lockfiles and generated files, as `lazy diff --json` counts them.

use serde_json::{Value, json};

use crate::common::{TestEnv, write};

/// The file at `path` in the diff of the task `code`.
fn file(env: &TestEnv, code: &str, path: &str) -> Value {
    let diff = env.json(&["diff", code]);
    let mut files = diff["files"].as_array().unwrap().iter();
    files.find(|file| file["path"] == path).unwrap().clone()
}

/// How many lines of the file are left to read, and how many are folded as `kind`.
fn counts(env: &TestEnv, code: &str, path: &str, kind: &str) -> [u64; 2] {
    let file = file(env, code, path);
    [&file["to_read"], &file["folded"][kind]].map(|count| count.as_u64().unwrap())
}

fn lockfile(packages: &[[&str; 3]]) -> String {
    let source = "registry+https://github.com/rust-lang/crates.io-index";
    let packages = packages.iter().map(|[name, version, checksum]| {
        format!("\n[[package]]\nname = \"{name}\"\nversion = \"{version}\"\nsource = \"{source}\"\nchecksum = \"{checksum}\"\n")
    });
    format!("version = 4\n{}", String::from_iter(packages))
}

#[test]
fn a_reformat_leaves_only_its_edit_and_a_piped_patch_stays_whole() {
    let env = TestEnv::new();
    let python = "if a:\n    b()\n    c()\n";
    let rust = "fn f() {\n  a(1);\n  b(2);\n  c(3);\n}\n";
    env.commit(
        &env.repo,
        &[("a.rs", rust), ("a.py", python), ("a.unknown", rust)],
    );
    let wider = rust.replace("  ", "    ");
    let (edited, dedented) = (wider.replace('2', "5"), python.replace("    c", "c"));
    env.task(
        "t",
        &[
            ("a.rs", &edited),
            ("a.py", &dedented),
            ("a.unknown", &wider),
        ],
    );

    assert_eq!(counts(&env, "t", "a.rs", "format"), [2, 4]);
    assert_eq!(counts(&env, "t", "a.py", "format"), [2, 0]);
    assert_eq!(counts(&env, "t", "a.unknown", "format"), [6, 0]);
    let patch = env.lazy(&["diff", "t", "--full"]).stdout;
    assert_eq!(patch.matches("+    a(1);").count(), 2);
}

#[test]
fn a_lockfile_is_a_table_with_its_alerts_even_if_marked_generated() {
    let env = TestEnv::new();
    let old = lockfile(&[["one", "1.0.0", "aa"], ["two", "2.0.0", "bb"]]);
    let attributes = (".gitattributes", "*.lock linguist-generated\n");
    env.commit(&env.repo, &[("Cargo.lock", &old), attributes]);
    let new = lockfile(&[["one", "1.1.0", "cc"], ["two", "2.0.0", "dd"]]) + "stray = 1\n";
    env.task(
        "t",
        &[("Cargo.lock", &new.replace("version = 4", "version = 5"))],
    );

    let alert = "new checksum for the same version";
    let packages = json!([
        { "name": "two", "from": "2.0.0", "to": "2.0.0", "alert": alert },
        { "name": "one", "from": "1.0.0", "to": "1.1.0", "alert": null },
    ]);
    let file = file(&env, "t", "Cargo.lock");
    assert_eq!(
        (&file["packages"], &file["unaccounted"]),
        (&packages, &json!(2))
    );
    assert_eq!(counts(&env, "t", "Cargo.lock", "lockfile"), [5, 4]);
    let listed = env.lazy(&["diff", "t"]).stdout;
    assert!(listed.contains("1 package with an alert"), "{listed}");
    for command in ["show", "alerts"] {
        let said = env.lazy(&[command, "t"]).success().stdout;
        assert!(said.contains(&format!("two 2.0.0: {alert}")), "{said}");
    }
    env.lazy(&["alerts", "dismiss", "t", "lockfile-alert"])
        .success();
}

#[test]
fn only_the_attributes_committed_on_the_target_make_a_file_generated() {
    let env = TestEnv::new();
    let attributes = "gen/** linguist-generated\ngen/kept.txt linguist-generated=false\n";
    let source = "one\ntwo\nthree\nfour\nfive\n";
    env.commit(
        &env.repo,
        &[(".gitattributes", attributes), ("source.txt", source)],
    );
    write(&env.repo, ".git/info/attributes", "* linguist-generated\n");
    let own = format!("{attributes}own* linguist-generated\n");
    let files = [
        ("gen/a.txt", "a\nb\n"),
        ("gen/kept.txt", "c\nd\n"),
        ("gen/.gitattributes", "# e\n# f\n"),
        ("own.txt", "// @generated\ng\n"),
    ];
    let dir = env.task("t", &files);
    env.git_in(&dir, &["mv", "source.txt", "gen/source.txt"]);
    let moved = format!("{source}six\n");
    env.commit(
        &dir,
        &[(".gitattributes", &own), ("gen/source.txt", &moved)],
    );

    let generated = |code, path| counts(&env, code, path, "generated");
    assert_eq!(generated("t", "gen/a.txt"), [0, 2]);
    for path in ["gen/kept.txt", "gen/.gitattributes", "own.txt"] {
        assert_eq!(generated("t", path), [2, 0], "{path}");
    }
    assert_eq!(generated("t", "gen/source.txt"), [1, 0]);

    env.task_with("sub", &["--parent", "t"], &[("own-too.txt", "y\n")]);
    assert_eq!(generated("sub", "own-too.txt"), [1, 0]);
}

#[test]
fn an_attribute_that_the_target_gains_applies_to_open_tasks() {
    let env = TestEnv::new();
    env.task("t", &[("out.txt", "x\n")]);
    assert_eq!(counts(&env, "t", "out.txt", "generated"), [1, 0]);
    env.commit(
        &env.repo,
        &[(".gitattributes", "out.txt linguist-generated=true\r\n")],
    );
    assert_eq!(counts(&env, "t", "out.txt", "generated"), [0, 1]);
}
