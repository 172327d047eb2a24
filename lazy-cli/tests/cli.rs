//! Behaviour that every command shares.

use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;

use insta::assert_snapshot;

use crate::common::{LAZY, TestEnv, program, write};

/// The commands that read a task, without the task's code.
const READING: [&[&str]; 7] = [
    &["show"],
    &["alerts"],
    &["diff"],
    &["regions"],
    &["comments"],
    &["raised"],
    &["artifact", "list"],
];

fn with_task() -> (TestEnv, std::path::PathBuf) {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("a.txt", "A\n")]);
    (env, worktree)
}

/// The commands that `lazy --help` lists.
fn verbs(env: &TestEnv) -> Vec<String> {
    let help = env.lazy(&["--help"]).success().stdout;
    let listed = help.lines().skip_while(|line| *line != "Every day:");
    let rows = listed.take_while(|line| *line != "Options:");
    rows.filter(|row| row.starts_with("  ") && !row.starts_with("   "))
        .map(|row| row.split_whitespace().next().unwrap().into())
        .collect()
}

#[test]
fn done_is_0_refused_is_1_and_wrong_usage_is_2() {
    let (env, _) = with_task();
    for (args, status) in [
        (&["list"][..], 0),
        (&["--version"], 0),
        (&["show", "nothing"], 1),
        (&["accept", "t", "--head", "0000000"], 1),
        (&[], 2),
        (&["lisst"], 2),
        (&["create"], 2),
        (&["show"], 2),
        (&["show", "not a code"], 2),
        (&["accept", "t", "--style", "rebase"], 2),
    ] {
        let output = env.lazy(args);
        assert_eq!(output.code, Some(status), "{args:?}\n{output}");
        let (said, silent) = match status {
            0 => (&output.stdout, &output.stderr),
            _ => (&output.stderr, &output.stdout),
        };
        assert!(!said.is_empty() && silent.is_empty(), "{args:?}\n{output}");
    }
}

#[test]
fn every_command_has_help_and_refuses_an_unknown_flag() {
    let env = TestEnv::without_repo();
    for verb in verbs(&env) {
        let help = env.lazy(&[&verb, "--help"]).success().stdout;
        assert!(help.contains(&format!("Usage: lazy {verb}")), "{help}");
        assert_eq!(env.lazy(&[&verb, "--no-such-flag"]).code, Some(2), "{verb}");
    }
}

#[test]
fn a_word_from_another_tool_points_to_the_command_of_that_meaning() {
    let env = TestEnv::without_repo();
    for (word, meant) in [
        ("merge", "accept"),
        ("status", "list"),
        ("new", "create"),
        ("run", "start"),
        ("acept", "accept"),
    ] {
        let tried = env.lazy(&[word, "t"]);
        assert_eq!(tried.code, Some(2));
        assert!(
            tried.stderr.contains(&format!("'{meant}'\n")),
            "{}",
            tried.stderr
        );
    }
    assert!(!env.lazy(&["member", "merge"]).stderr.contains("accept"));
}

#[test]
fn no_command_authors_a_report() {
    let env = TestEnv::without_repo();
    let verbs = verbs(&env);
    assert!(verbs.contains(&"show".into()));
    assert!(!verbs.iter().any(|verb| verb.contains("report")));
    assert_eq!(env.lazy(&["report", "t"]).code, Some(2));
}

#[test]
fn every_reading_command_answers_in_json_and_fails_in_one_shape() {
    let (env, _) = with_task();
    assert_eq!(env.json(&["list"])["tasks"][0]["code"], "t");
    for command in READING.into_iter().chain([&["log"][..]]) {
        let run = |more: &[&str]| env.lazy(&[command, more, &["--json"]].concat());
        assert!(run(&["t"]).success().json().is_object(), "{command:?}");
        for (wrong, status, code) in [("nothing", 1, "no-such-task"), ("--nope", 2, "usage")] {
            let output = run(&[wrong]);
            let error = &output.json()["error"];
            assert_eq!((output.code, &error["code"]), (Some(status), &code.into()));
            assert!(error["message"].as_str().unwrap().contains(wrong));
        }
    }
}

#[test]
fn the_task_may_be_left_out_anywhere_in_its_worktree() {
    let (env, worktree) = with_task();
    let below = worktree.join("below");
    fs::create_dir(&below).unwrap();
    for command in READING.into_iter().chain([&["path"][..]]) {
        let named = env.lazy_in(&below, &[command, &["t"]].concat()).success();
        let left_out = env.lazy_in(&below, command).success();
        assert_eq!(left_out.stdout, named.stdout, "{command:?}");
    }
    for command in [&["read"][..], &["comment", "--message", "Why?"], &["sync"]] {
        env.lazy_in(&below, command).success();
    }
    assert_snapshot!(env.lazy(&["show"]), @"
    ------- stderr -------
    error: This directory is not a task's worktree, so give a task code. `lazy list` shows the codes, and `lazy link` creates a task from this branch.
    [exit status: 2]
    ");
    env.lazy_in(&below, &["accept"]).success();
    assert_eq!(env.git(&["show", "main:a.txt"]), "A");
}

#[test]
fn results_go_to_stdout_and_advice_to_stderr() {
    let env = TestEnv::new();
    assert_snapshot!(env.lazy(&["create", "--goal", "Tidy"]), @r#"
    Created task tidy, to land on main.
    ------- stderr -------
    Run an agent on it with `lazy start tidy`, or work in it with `cd "$(lazy path tidy)"`.
    "#);
    env.config("[worktrees]\nsetup = 'echo noise'\n");
    let path = env.lazy(&["path", "tidy"]).success().stdout;
    assert!(Path::new(path.trim_end()).is_dir(), "{path}");
}

#[test]
fn outside_a_repository_a_command_says_so_and_writes_nothing() {
    let env = TestEnv::without_repo();
    for command in [&["list"][..], &["show", "t"], &["create", "--goal", "G"]] {
        assert_eq!(env.json(command)["error"]["code"], "not-a-repository");
    }
    env.lazy(&["init"]).refused("or `git init` first");
    assert_eq!(fs::read_dir(&env.repo).unwrap().count(), 0);
}

#[test]
fn without_git_a_command_says_to_install_it() {
    let env = TestEnv::new();
    let mut list = env.command(LAZY, &env.repo);
    assert_snapshot!(env.run(list.arg("list").env("PATH", &env.home)), @"
    ------- stderr -------
    error: git was not found on the PATH. Install git 2.39 or newer.
    [exit status: 1]
    ");
}

#[test]
fn colour_is_for_a_terminal_and_no_color_holds() {
    let (env, _) = with_task();
    assert!(!env.lazy(&["diff", "t", "--full"]).stdout.contains('\x1b'));
    let Some(script) = program("colour on a terminal", "script") else {
        return;
    };
    let coloured = |variables: &[(&str, &str)]| {
        let shell = r#""$LAZY" show t; "$LAZY" diff t --full; "$LAZY" show nothing"#;
        let mut command = env.command(&script, &env.repo);
        match cfg!(target_os = "macos") {
            true => command.args(["-q", "/dev/null", "sh", "-c", shell]),
            false => command.args(["-qc", shell, "/dev/null"]),
        };
        command.envs([("LAZY", LAZY), ("TERM", "xterm"), ("PAGER", "")]);
        let screen = env.run(command.envs(variables.iter().copied())).stdout;
        assert!(
            screen.contains("a.txt") && screen.contains("nothing"),
            "{screen}"
        );
        screen.contains('\x1b')
    };
    assert!(coloured(&[]));
    assert!(!coloured(&[("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_one_is_not() {
    let (env, _) = with_task();
    let run = |args: &[&str], stdout: Stdio| {
        env.run(env.command(LAZY, &env.repo).args(args).stdout(stdout))
    };
    for args in [
        &["list"][..],
        &["show", "t", "--json"],
        &["completions", "bash"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(run(args, writer.into()).success().stderr, "");
        if let Ok(full) = File::options().write(true).open("/dev/full") {
            run(args, full.into()).refused("Cannot write the output");
        }
    }
}

#[test]
fn the_shell_completes_the_listed_commands_their_flags_and_task_codes() {
    let (env, _) = with_task();
    env.create("tidy");
    env.create("old");
    env.lazy(&["close", "old"]).success();
    for shell in ["bash", "zsh", "Fish", "elvish", "powershell"] {
        let script = env.lazy(&["completions", shell]).success().stdout;
        assert!(script.contains("LAZY_COMPLETE"), "{script}");
    }
    let Some(bash) = program("completions", "bash") else {
        return;
    };
    let complete = r#"PATH=${0%/*}:$PATH; eval "$(lazy completions bash)"
        COMP_WORDS=(lazy "$@"); COMP_CWORD=$#
        _clap_complete_lazy lazy "${!#}"; printf '%s\n' "${COMPREPLY[@]}""#;
    let offered = |words: &[&str]| {
        let mut shell = env.command(&bash, &env.repo);
        let offered = env
            .run(shell.args(["-c", complete, LAZY]).args(words))
            .success();
        let is_flag = words.last().unwrap().starts_with('-');
        let lines = offered.stdout.lines();
        let lines = lines.filter(|it| it.starts_with('-') == is_flag && *it != "help");
        Vec::from_iter(lines.map(String::from))
    };
    assert_eq!(offered(&[""]), verbs(&env));
    assert_eq!(offered(&["accept", "--allow-b"]), ["--allow-broken"]);
    assert_eq!(offered(&["show", ""]), ["t", "tidy"]);
    assert_eq!(offered(&["sync", "t", "ti"]), ["tidy"]);
    assert_eq!(offered(&["create", "--parent", "ti"]), ["tidy"]);
    assert_eq!(offered(&["create", "--from", "a."]), ["a.txt"]);
    assert_eq!(offered(&["reopen", "o"]), ["old"]);
}

#[test]
fn a_unique_prefix_is_enough_to_read_and_never_to_change() {
    let env = TestEnv::new();
    env.task("parser", &[("a.txt", "A\n")]);
    for code in ["par", "pager", "parsley", "old"] {
        env.create(code);
    }
    env.lazy(&["close", "parsley", "old"]).success();
    for command in READING.into_iter().chain([&["log"][..], &["wait"]]) {
        let read = |code| {
            env.lazy(&[command, &[code, "--json"]].concat())
                .success()
                .stdout
        };
        assert_eq!(read("pars"), read("parser"), "{command:?}");
    }
    assert_eq!(env.json(&["show", "par"])["code"], "par");
    assert_eq!(env.json(&["show", "o"])["code"], "old");
    env.lazy(&["show", "pa"])
        .refused("starts with `pa`: parser, par, pager.");
    for command in [
        &["accept", "pars"][..],
        &["close", "pars"],
        &["start", "pars"],
        &["read", "pars"],
        &["regions", "pars", "--sign-off"],
        &["comments", "pars", "--resolve", "c1"],
    ] {
        env.lazy(command).refused("There is no task pars.");
    }
}

#[test]
fn an_archive_gets_a_man_page_for_each_command() {
    let env = TestEnv::without_repo();
    env.lazy(&["generate", "share", "."]).success();
    for verb in verbs(&env) {
        assert!(env.repo.join(format!("man/man1/lazy-{verb}.1")).exists());
    }
    assert!(env.repo.join("zsh/site-functions/_lazy").exists());
}

#[test]
fn a_prompt_file_is_read_as_editors_save_it_and_is_never_empty_or_endless() {
    let env = TestEnv::new();
    let create = |file: &str| env.json(&["create", "--goal", "G", "--prompt-file", file]);
    let text = "\u{feff}Caf\u{e9}\r\n- two\r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.as_bytes().to_vec(), utf16] {
        write(&env.repo, "prompt", saved);
        let created = create("prompt");
        let shown = env.json(&["show", created["code"].as_str().unwrap()]);
        assert_eq!(shown["prompt"], "Caf\u{e9}\n- two");
    }
    write(&env.repo, "prompt", "\r\n");
    assert_eq!(create("prompt")["error"]["code"], "empty-text");
    assert_eq!(create("/dev/zero")["error"]["code"], "over-limit");
}
