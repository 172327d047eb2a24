//! Moved code is folded, and an edit among it never is.

mod property;
mod surfaces;

use std::fmt::Write;

use lazy_core::{Actor, FileToRead, Project, Side, TaskDetails};

use crate::common::{LAZY, TestEnv};

/// A Python function of five lines that no other function shares.
fn function(name: &str) -> String {
    format!("def {name}(request):\n{}", statements(name, 4))
}

/// Four statements that no other function shares.
fn statements(name: &str, indent: usize) -> String {
    let steps = ["load", "check", "convert", "store"];
    steps.iter().fold(String::new(), |mut text, step| {
        let indent = " ".repeat(indent);
        writeln!(text, "{indent}{step}_{name}(request, limit=10)").unwrap();
        text
    })
}

/// Unchanged lines that outweigh whatever moves past them, so that a diff keeps them in place.
fn ballast(name: &str, indent: usize) -> String {
    let line = |n| format!("{}{name}_{n} = {n}\n", " ".repeat(indent));
    (0..20).map(line).collect()
}

/// A task `t` that changes each file from its first text to its second. An empty one is no file.
fn task(env: &TestEnv, files: &[(String, String, String)]) {
    let old = files.iter().filter(|file| !file.1.is_empty());
    env.commit(&env.repo, &Vec::from_iter(old.map(|it| (&*it.0, &*it.1))));
    env.task(
        "t",
        &Vec::from_iter(files.iter().map(|it| (&*it.0, &*it.2))),
    );
}

fn folds(env: &TestEnv) -> (Project, TaskDetails, Vec<FileToRead>) {
    let options = lazy_cli::OpenOptions::new().with_program(LAZY);
    let project = options.open(&env.repo).unwrap();
    let details = project.show(&Actor::Owner, &"t".parse().unwrap()).unwrap();
    let folds = project.reviews().folds(&details).unwrap();
    (project, details, folds)
}

/// The changed lines outside any fold that are not blank, as `PATH SIGN TEXT`.
fn left_to_read(env: &TestEnv) -> Vec<String> {
    let (project, details, folds) = folds(env);
    let files = project.reviews().diff(&details, details.files()).unwrap();
    let mut left = Vec::new();
    for (file, folds) in files.iter().zip(&folds) {
        for line in file.hunks().iter().flat_map(|hunk| hunk.lines()) {
            let side = if line.sign() == '-' {
                Side::Old
            } else {
                Side::New
            };
            let is_folded = folds.fold_at(side, line.number(side).unwrap()).is_some();
            if line.sign() != ' ' && !is_folded && !line.text().trim().is_empty() {
                left.push(format!(
                    "{} {} {}",
                    file.path(),
                    line.sign(),
                    line.text().trim()
                ));
            }
        }
    }
    left
}

/// `before` leaves `NAME/a.py`, and `after` arrives in `NAME/b.py`.
fn moved(name: &str, before: &str, after: &str) -> [(String, String, String); 2] {
    moved_between(
        [&format!("{name}/a.py"), &format!("{name}/b.py")],
        before,
        after,
    )
}

fn moved_between(
    [from, to]: [&str; 2],
    before: &str,
    after: &str,
) -> [(String, String, String); 2] {
    let (stays, waits) = (ballast("stays", 0), ballast("waits", 0));
    [
        (from.into(), format!("{stays}{before}"), stays),
        (to.into(), waits.clone(), format!("{waits}{after}")),
    ]
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

#[test]
fn only_the_edits_among_moved_code_are_left_to_read() {
    let f = function;
    let text = |name| format!("{}    text = '''\n    kept\n    '''\n", f(name));
    let within = (ballast("top", 0), f("within"));
    let decorated = format!("@login_required\n{}", f("guarded"));
    let files = [
        moved("plain", &f("plain"), &f("plain")),
        moved("crlf", &f("crlf"), &f("crlf"))
            .map(|(path, old, new)| (path, old.replace('\n', "\r\n"), new.replace('\n', "\r\n"))),
        moved(
            "class",
            &f("method"),
            &format!("class Box:\n{}", indented(&f("method"))),
        ),
        moved(
            "edited",
            &f("edited"),
            &f("edited").replace(
                "check_edited(request, limit=10",
                "check_edited(request, limit=11",
            ),
        ),
        moved(
            "dedent",
            &f("dedent"),
            &f("dedent").replace("    store", "store"),
        ),
        moved(
            "string",
            &text("string"),
            &format!("class Text:\n{}", indented(&text("string"))),
        ),
        moved("guarded", &decorated, &f("guarded")),
    ];
    let mut files = files.concat();
    files.push((
        "within.py".into(),
        format!("{}{}", within.1, within.0),
        format!("{}{}", within.0, within.1),
    ));
    let env = TestEnv::new();
    task(&env, &files);
    insta::assert_snapshot!(left_to_read(&env).join("\n"), @r"
    class/b.py + class Box:
    dedent/a.py - store_dedent(request, limit=10)
    dedent/b.py + store_dedent(request, limit=10)
    edited/a.py - check_edited(request, limit=10)
    edited/b.py + check_edited(request, limit=11)
    guarded/a.py - @login_required
    guarded/a.py - def guarded(request):
    guarded/b.py + def guarded(request):
    string/a.py - kept
    string/a.py - '''
    string/b.py + class Text:
    string/b.py + kept
    string/b.py + '''
    ");
}

#[test]
fn what_only_looks_like_a_move_is_read_in_full() {
    let f = function;
    let body = |parts: [&str; 2]| format!("def run(request):\n{}", parts.concat());
    let (steps, rest) = (statements("order", 4), ballast("rest", 4));
    let (script, top) = (statements("script", 0), ballast("top", 0));
    let wrapped = format!("    if request:\n{}", statements("wrapped", 8));
    let pairs = [
        moved_between(["locked/a.py", "out.py"], &f("out"), &f("out")),
        moved_between(["in.py", "locked/b.py"], &f("into"), &f("into")),
        moved_between(["notes.md", "example.py"], &f("example"), &f("example")),
        moved_between(["a.yml", "b.yml"], &f("nested"), &indented(&f("nested"))),
        moved(
            "quoted",
            &f("quoted"),
            &format!("'''\n{}'''\n", f("quoted")),
        ),
    ];
    let mut files = pairs.concat();
    files.extend([
        (
            "order.py".into(),
            body([&steps, &rest]),
            body([&rest, &steps]),
        ),
        (
            "script.py".into(),
            format!("{script}{top}"),
            format!("{top}{script}"),
        ),
        ("wrapped.py".into(), f("wrapped"), body([&wrapped, ""])),
    ]);
    let env = TestEnv::new();
    env.config("[permissions]\nprotected = [\"locked/**\"]\n");
    task(&env, &files);
    for file in env.json(&["diff", "t"])["files"].as_array().unwrap() {
        assert_eq!(file["folded"]["moved"], 0, "{file}");
    }

    // The folds follow the config.
    env.config("");
    assert!(
        !left_to_read(&env)
            .iter()
            .any(|line| line.contains("load_into"))
    );
}

#[test]
fn a_move_that_changes_whether_code_runs_or_who_may_call_it_is_read_in_full() {
    let braces = |head: &str, name| {
        format!(
            "{head} {name}() {{\n{}}}\n",
            statements(name, 4).replace(", limit=10)", ");")
        )
    };
    let ruby = format!("  def wipe(request)\n{}  end\n", statements("wipe", 4));
    let steps = statements("late", 4);
    // The file, its start, the code, what it passes, the code afterwards, and the file's end.
    let same =
        |path, start, code: String, passed, end| (path, start, code.clone(), passed, code, end);
    let cases = [
        (
            "dead.py",
            "",
            function("dead"),
            "if False:\n    pass\n",
            indented(&function("dead")),
            "",
        ),
        same(
            "shadow.py",
            "",
            function("pay"),
            "def pay():\n    pass\n",
            "",
        ),
        same(
            "late.py",
            "def a(request):\n    first()\n",
            steps,
            "def b(request):\n    return 1\n",
            "",
        ),
        same("off.c", "", braces("void", "off"), "#if 0\n", "#endif\n"),
        same(
            "flat.js",
            "",
            braces("function", "flat"),
            "if (false) {\n",
            "}\n",
        ),
        same(
            "cfg.rs",
            "",
            braces("fn", "gone"),
            "#[cfg(any())]\nmod never {\n",
            "}\n",
        ),
        same("private.rb", "class A\n", ruby, "  private\n", "end\n"),
        same(
            "folded.c",
            "#if A\n",
            braces("void", "kept"),
            "#if 0\n#endif\n",
            "#endif\n",
        ),
    ];
    let files = cases.map(|(path, start, before, passed, after, end)| {
        let rest = match path {
            "private.rb" => ballast("rest", 2),
            _ if path.ends_with(".py") => ballast("rest", 0),
            _ => ballast("// rest", 0),
        };
        let old = format!("{start}{before}{rest}{passed}{end}");
        (
            path.to_owned(),
            old,
            format!("{start}{rest}{passed}{after}{end}"),
        )
    });
    let env = TestEnv::new();
    task(&env, &files);
    for file in env.json(&["diff", "t"])["files"].as_array().unwrap() {
        assert_eq!(
            file["folded"]["moved"] != 0,
            file["path"] == "folded.c",
            "{file}"
        );
    }
}

#[test]
fn a_move_that_leaves_an_attribute_or_takes_in_other_code_is_shown() {
    let braces = |head: &str, name| {
        format!(
            "{head} {name}() {{\n{}}}\n",
            statements(name, 4).replace(", limit=10)", ");")
        )
    };
    let others = |head: &str| {
        (0..9)
            .map(|n| format!("{head} other{n}() {{\n    go({n});\n}}\n"))
            .collect::<String>()
    };
    let passes = |path: &str, above: &str, head, name| {
        let (moved, rest) = (braces(head, name), others(head));
        (
            path.to_owned(),
            format!("{above}{moved}{rest}"),
            format!("{above}{rest}{moved}"),
        )
    };
    let (class, methods) = ("class A:\n    x = 1\n", ballast("member", 4));
    let settings = ballast("setting", 0);
    let mut files = vec![
        passes("a.rs", "#[cfg(unix)]\n\n// Note.\n\n", "fn", "gated"),
        passes("a.js", "export default\n", "function", "exported"),
        passes("a.ts", "// @ts-ignore\n", "function", "ignored"),
        passes("plain.rs", "// Note.\n\n", "fn", "plain"),
        (
            "a.py".into(),
            format!("{class}{methods}{}", function("taker")),
            format!("{class}{}{methods}", function("taker")),
        ),
        (
            "coding.py".into(),
            "# coding: latin-1\nx = 1\n".into(),
            "\n\n# coding: latin-1\nx = 1\n".into(),
        ),
    ];
    files.extend(moved_between(
        ["dev.toml", "prod.toml"],
        &settings,
        &settings,
    ));
    let env = TestEnv::new();
    task(&env, &files);
    for file in env.json(&["diff", "t"])["files"].as_array().unwrap() {
        assert_eq!(file["to_read"] == 0, file["path"] == "plain.rs", "{file}");
    }
}

#[test]
fn statements_that_swap_inside_a_moved_function_are_shown() {
    let (first, rest) = (statements("first", 4), ballast("rest", 4));
    let body = |parts: [&str; 2]| format!("def run(request):\n{}", parts.concat());
    let env = TestEnv::new();
    task(
        &env,
        &moved("swap", &body([&first, &rest]), &body([&rest, &first])),
    );
    let left = left_to_read(&env);
    let count = |part| left.iter().filter(|line| line.contains(part)).count();
    assert_eq!((count("_first("), count("rest_")), (8, 0), "{left:#?}");
}

#[test]
fn a_copy_is_read_once_and_a_repeat_is_counted_once() {
    let mut files = moved("copy", &function("copy"), &function("copy")).to_vec();
    let start = ballast("copy", 0);
    files.push(("copy/c.py".into(), start.clone(), start + &function("copy")));
    files.extend(
        ["1", "2", "3"].map(|name| (format!("r{name}.txt"), "old\n".into(), "new\n".into())),
    );
    let env = TestEnv::new();
    task(&env, &files);
    let says_lines =
        || (env.lazy(&["show", "t"]).success().stdout).contains("7 lines to read, of 21");
    assert!(!says_lines(), "`lazy show` does not wait for folds");
    let diff = env.json(&["diff", "t"]);
    assert!(says_lines());
    let counts = diff["files"].as_array().unwrap().iter().map(|file| {
        let counts = [
            &file["to_read"],
            &file["folded"]["moved"],
            &file["folded"]["repeated"],
        ];
        counts.map(|count| count.as_u64().unwrap())
    });
    let expected = [
        [0, 5, 0],
        [0, 5, 0],
        [5, 0, 0],
        [2, 0, 0],
        [0, 0, 2],
        [0, 0, 2],
    ];
    assert_eq!(Vec::from_iter(counts), expected);
    assert_eq!(diff["to_read"], 7);
    assert_eq!(env.json(&["list"])["tasks"][0]["to_read"], 7);
    let list = env.lazy(&["list"]).success().stdout;
    assert!(list.contains("7 lines to read, of 21"), "{list}");
    assert_eq!(
        env.lead()
            .ok("lazy_diff", serde_json::json!({ "task_id": "t" }))["to_read"],
        7
    );

    let patch = env.lazy(&["diff", "t", "--full"]).success().stdout;
    assert_eq!(patch.matches("store_copy").count(), 3);
}
