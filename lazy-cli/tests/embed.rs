//! The examples for embedders, and what a build without default features leaves out.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use insta::assert_snapshot;
use lazy_core::{Actor, Group, Item, Presentation, Report, Section, SectionKind, TaskCode, Tier};

use crate::common::{LAZY, TestEnv, skip, write};

/// `cargo test` builds the examples, unless it is told to build one target.
fn example(name: &str) -> Option<PathBuf> {
    let path = Path::new(LAZY).with_file_name("examples").join(name);
    Some(path).filter(|path| path.exists()).or_else(|| {
        skip("examples", "they are not built; run `cargo xtask test`");
        None
    })
}

#[test]
fn a_tool_lists_and_accepts_tasks() {
    let Some(tool) = example("accept_ready") else {
        return;
    };
    let env = TestEnv::new();
    env.config("[automation]\naccept_check = 'test ! -e broken'\n");
    env.task("bad", &[("broken", "\n")]);
    env.task("good", &[("a.txt", "A\n")]);
    let printed = env.run(&mut env.command(tool, &env.repo)).success().stdout;
    let mut lines: Vec<_> = printed.lines().collect();
    lines.sort();
    assert_snapshot!(lines.join("\n"), @"
      accepted into main
      refused: check-failed
    bad is parked: Goal of bad
    good is parked: Goal of good
    ");
    assert_eq!(env.git(&["show", "main:a.txt"]), "A");
    assert_eq!(env.json(&["show", "bad"])["status"], "parked");
}

#[test]
fn a_tool_runs_a_task_from_its_goal_to_its_merge() {
    let Some(tool) = example("run_task") else {
        return;
    };
    let env = TestEnv::new();
    env.script_agent(
        r#"case $TURN.$LAZY_STEP in
            1.work) call lazy_raise '{"blocking":true,"title":"Loud?","options":["yes","no"]}' ;;
            2.work) echo A >a.txt; call lazy_final ;;
            3.work) echo B >b.txt; call lazy_final ;;
            *.present) present ;;
        esac"#,
        "[permissions]\nprotected = ['b.txt']\n",
    );
    write(&env.root, "answers", "yes\nAnd b too.\n\ny\n");
    let mut command = env.command(tool, &env.repo);
    command.stdin(File::open(env.root.join("answers")).unwrap());
    assert_snapshot!(env.run(command.args([LAZY, "Shout"])).success().stdout, @r#"
    Created shout
    Turn 1
    "Loud?" ["yes", "no"]
    Turn 2
    == a.txt []
    -a
    +A
    Type a comment for the agent, or nothing to accept.
    Turn 3
    == b.txt []
    -b
    +B
    Type a comment for the agent, or nothing to accept.
    Approve the protected file b.txt? [y/N]
    Accepted into main
    "#);
    assert_eq!(env.git(&["show", "main:a.txt", "main:b.txt"]), "A\nB");
}

#[test]
fn a_tool_files_a_report_and_reads_it_back() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "A\n"), ("c.txt", "C\n")]);
    let (project, task): (_, TaskCode) = (lazy_cli::open(&env.repo).unwrap(), "t".parse().unwrap());
    let sections = [Section::new(SectionKind::BehaviorChange, "Louder.")];
    let claim = |file| {
        let groups = [Group::new("Letters", Tier::Core, [Item::file(file)])];
        let report = Report::new(sections.clone())
            .with_presentation(Presentation::new().with_groups(groups));
        project.report(&Actor::Agent(task.clone()), &task, &report)
    };

    let refused = claim("absent.rs").unwrap_err();
    let places: Vec<_> = refused.problems().iter().map(|it| it.place()).collect();
    assert_eq!(refused.code(), "report-refused");
    assert_eq!(places, ["presentation.groups[0].items[0]"]);

    claim("c.txt").unwrap();
    let details = project.show(&Actor::Owner, &task).unwrap();
    let regions = details.regions();
    let regions = regions
        .iter()
        .map(|region| format!("{} {:?}", region.id(), region.files()));
    assert_eq!(details.sections(), sections);
    assert_eq!(
        Vec::from_iter(regions),
        [r#"letters ["c.txt"]"#, r#"other-changes ["a.txt"]"#]
    );
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_pages_are_mounted_in_another_app() {
    let Some(app) = example("mounted_pages") else {
        return;
    };
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "A\n")]);
    let mut command = env.command(app, &env.repo);
    let mut server = Server(command.stdout(Stdio::piped()).spawn().unwrap());
    let stdout = BufReader::new(server.0.stdout.take().unwrap());
    let pages = stdout.lines().next().unwrap().unwrap();
    let site = pages.strip_suffix("/review").unwrap();
    let client = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let get = |path: &str| {
        let mut response = client.get(format!("{site}{path}")).call().unwrap();
        response.body_mut().read_to_string().unwrap()
    };
    assert_eq!(get("/"), "This is the app's own page.");
    assert!(get("/review").contains("href=\"/review/tasks/t\""));
    assert!(get("/review/tasks/t/changes").contains("Goal of t"));
}

#[test]
fn without_default_features_no_frontend_is_brought() {
    let tree = "tree --locked --offline --package lazy-cli --no-default-features --edges normal,build --prefix none";
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(tree.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let tree = String::from_utf8(output.stdout).unwrap();
    let brings = |name: &str| tree.lines().any(|line| line.starts_with(name));
    assert!(brings("rusqlite"));
    for frontend in ["clap", "tokio", "axum", "ratatui", "rmcp", "tree-sitter"] {
        assert!(!brings(frontend), "{frontend}");
    }
}
