//! What the user has set up in git's config works as it does by hand.

use crate::common::accepting::*;
use crate::common::agent::DILIGENT;
use crate::common::{Terminal, TestEnv, program, read, write};

#[test]
fn an_include_that_matches_through_a_link_gives_the_email_wherever_lazy_starts() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    let script = r"ln -s $(dirname $PWD) ~/work; git config -f ~/work.inc user.email me@work.example
        git config --global includeIf.gitdir:~/work/.path ~/work.inc; cd ~/work/repo
        test $(git config user.email) = me@work.example
        lazy create --code t --goal Goal; lazy start t --wait; cd $(lazy path t); lazy accept t";
    sh(&env, &env.repo, script);
    let emails = env.git(&["show", "-s", "--format=%ae %ce", "main", "main^2"]);
    assert_eq!(emails, ["me@work.example me@work.example"; 2].join("\n"));
}

#[test]
fn a_turn_runs_where_a_bare_repository_must_be_named() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    let script = "save; cd ..; git clone -q --bare repo bare.git; rm -rf repo
        git -C bare.git worktree add -q ../repo main
        git config --global safe.bareRepository explicit";
    sh(&env, &env.repo, script);
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["done: work present"]);
    let bare = env.root.join("bare.git");
    env.lazy_in(&bare, &["list"]).refused("safe.bareRepository");
    sh(&env, &bare, "export GIT_DIR=.; lazy accept t");
    assert_eq!(read(&env.repo, "a.txt"), "a\nturn 1\n");
}

/// A task whose new file needs a password to be checked out.
fn with_asking_filter() -> TestEnv {
    let env = TestEnv::new();
    env.task("t", &[("a.secret", "c\n"), ("a.new", "new\n")]);
    let script = r#"mkdir -p .git/info; echo '*.secret filter=ask' > .git/info/attributes
        git config filter.ask.smudge 'printf Password: >/dev/tty; read -r word </dev/tty; cat; echo $word'"#;
    sh(&env, &env.repo, script);
    env
}

#[test]
fn a_person_can_answer_a_filter_during_a_landing() {
    let env = with_asking_filter();
    let Some(terminal) = Terminal::start(&env, "$LAZY accept t", (100, 30)) else {
        return;
    };
    terminal.shows("Password:");
    terminal.press(&["sesame", "Enter"], "exit 0, restored");
    assert_eq!(read(&env.repo, "a.secret"), "c\nsesame\n");
}

#[test]
fn a_filter_that_nobody_can_answer_is_ended_and_the_next_command_asks() {
    let env = with_asking_filter();
    let script = "stty -icanon; $LAZY accept t; stty icanon; echo Again; $LAZY list";
    write(&env.root, "both.sh", script);
    let Some(terminal) = Terminal::start(&env, "sh ../both.sh", (300, 30)) else {
        return;
    };
    assert!(terminal.shows("Again").contains("asked for input"));
    terminal.press(&["sesame", "Enter"], "exit 0, restored");
    assert_eq!(read(&env.repo, "a.secret"), "c\nsesame\n");
    assert_eq!(show(&env, "t")["status"], "accepted");
}

#[test]
fn a_turn_s_work_is_committed_without_a_terminal_and_the_landing_is_signed_with_one() {
    if program("signing", "ssh-keygen").is_none() {
        return;
    }
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    let script = "ssh-keygen -qt ed25519 -N sesame -f ~/key
        echo test@example.com $(cat ~/key.pub) > ~/signers
        git config gpg.ssh.allowedSignersFile ~/signers
        git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/key";
    sh(&env, &env.repo, script);
    env.first_turn("t").success();
    let Some(terminal) = Terminal::start(&env, "$LAZY accept t", (100, 30)) else {
        return;
    };
    terminal.shows("passphrase");
    terminal.press(&["sesame", "Enter"], "exit 0, restored");
    let signatures = ["show", "-s", "--format=%G?", "main", "main^2"];
    assert_eq!(env.git(&signatures), "G\nN");

    sh(&env, &env.home, "ssh-keygen -qp -P sesame -N '' -f key");
    env.first_turn("u").success();
    env.git(&["verify-commit", "lazy/u"]);
}

#[test]
fn a_filter_keeps_the_user_s_locale() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    let script = r"mkdir -p .git/info; echo 'c.txt filter=locale' > .git/info/attributes
        git config filter.locale.smudge 'cat; echo $LC_ALL'; export LC_ALL=C.UTF-8; lazy accept t";
    sh(&env, &env.repo, script);
    assert_eq!(read(&env.repo, "c.txt"), "c\nC.UTF-8\n");
}

#[test]
fn an_unsigned_task_does_not_land_where_git_verifies_signatures() {
    if program("signing", "ssh-keygen").is_none() {
        return;
    }
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    let script = r#"ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.com $(cat ~/key.pub)" > ~/signers
        git config gpg.format ssh; git config user.signingkey ~/key
        git config gpg.ssh.allowedSignersFile ~/signers; git config merge.verifySignatures true"#;
    sh(&env, &env.repo, script);
    assert!(refuses(&env, &["t"], "target-busy").contains("no trusted signature"));
    sh(&env, &tree, "git commit -q --amend --no-edit -S");
    lands(&env, &["t"]);
}
