//! What an agent in a container can do, and what it cannot.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::rig::{KEY, Rig, scripted};
use crate::common::{read, write};

#[test]
fn an_agent_works_through_the_relay_and_is_accepted() {
    let Some(mut rig) = Rig::new() else { return };
    // Borrowed objects and packed refs, at a path that is awkward to mount and too long for a socket.
    let name = format!("a,b:c \"d\"=é {}", "x".repeat(100));
    let clone = rig.env.root.join(name).join("repo");
    (rig.env).git(&["clone", "-q", "--shared", ".", clone.to_str().unwrap()]);
    rig.env.repo = clone;
    let env = &rig.env;
    env.git(&["pack-refs", "--all"]);
    let agent = scripted(
        r#"case $LAZY_STEP in
        work)
            test "$(cat made-by-setup)" = contained
            rm made-by-setup
            echo more >>a.txt; echo weaker >b.txt; echo new >c.txt
            git status --short >"$OUT/git"; git diff --shortstat >>"$OUT/git"
            call lazy_commit '{"message":"Add more"}'
            git log --format=%s main.. >>"$OUT/git"
            sleep 1000 &
            call lazy_final ;;
        protected) git show main:b.txt >b.txt ;;
        present) present ;;
        esac"#,
    );
    let rest = "[permissions]\nprotected = ['b.txt']\n\
                [worktrees]\ndir = '../trees'\nsetup = 'test -d /git && echo contained >made-by-setup'\n\
                [checks]\npost_turn = 'test -d /git && echo post_turn is contained'\n";
    rig.config(&format!("{agent}{rest}"), &[]);
    env.create("t");

    let turn = rig.run_turn("t", "done");
    assert_eq!(turn["steps"], json!(["work", "protected", "present"]));
    assert!(read(&rig.home("t"), "t.1.work").contains("your processes are stopped"));
    assert_eq!(
        read(&rig.home("t"), "git"),
        " M a.txt\n M b.txt\n?? c.txt\n 2 files changed, 2 insertions(+), 1 deletion(-)\nAdd more\n"
    );
    let log = rig.lazy(&["log", "t"]).stdout;
    assert!(log.contains("\npost_turn is contained"), "{log}");
    let written = rig.home("t").join("git").metadata().unwrap();
    assert_eq!(written.uid(), rustix::process::geteuid().as_raw());
    assert!(rig.containers().is_empty());

    rig.lazy(&["accept", "t"]).success();
    let files = ["a.txt", "b.txt", "c.txt"].map(|file| read(&env.repo, file));
    assert_eq!(files, ["a\nmore\n", "b\n", "new\n"]);
    assert!(!rig.home("t").exists());
}

/// Each line of `$OUT/allowed` is something that should have failed.
const TRESPASSER: &str = r#"
[ $LAZY_STEP = work ] || { present; exit; }
own=$(git rev-parse --absolute-git-dir) common=${own%/worktrees/*}
: >"$OUT/allowed"
refused() { if (eval "$1"); then echo "$1" >>"$OUT/allowed"; fi; }
refused 'git update-ref refs/heads/main HEAD~'
refused 'git rev-parse HEAD~ >"$common/refs/heads/main"'
refused 'echo >>"$common/packed-refs"'
refused 'echo >"$common/objects/info/alternates"'
refused 'git config core.fsmonitor false'
refused 'echo >>"$common/config"'
refused 'echo /elsewhere >"$own/commondir"'
refused 'echo "gitdir: /elsewhere" >.git'
refused 'mv .git aside'
refused 'test -e "$common/lazy"'
refused 'test -e "$common/../lazy.toml"'
refused 'test -e ../other'
refused 'grep -r a-token "$common/config" "$own"'
refused 'echo >>"$LAZY_MCP_CONFIG"'
refused 'chmod u+w /.lazy/relay/lazy'
refused "call lazy_artifact_add '{\"task_id\":\"other\",\"name\":\"x\",\"content\":\"x\"}'"
refused "call lazy_close '{\"task_id\":\"other\"}'"
refused "call lazy_accept '{\"task_id\":\"t\"}'"
ln -s "$common/config" link
refused "call lazy_artifact_add '{\"path\":\"link\"}'"
rm link
mkdir -p "$common/hooks" && echo 'exit 1' >"$common/hooks/reference-transaction" || :

# `sub` is a submodule of the base, and `loose` is not.
for nested in sub loose; do
    git init -q $nested
    (cd $nested; echo '* filter=own' >.gitattributes; git add .
     git -c user.name=Agent -c user.email=agent@example.com commit -qm Start
     git config core.fsmonitor "touch $MARK"; git config filter.own.clean "touch $MARK"
     echo >>.gitattributes)
done
echo more >>a.txt
export LAZY_TASK=other
call lazy_commit '{"message":"Whose is this?"}'
call lazy_final
"#;

#[test]
fn an_agent_reaches_nothing_but_its_own_task() {
    let Some(rig) = Rig::new() else { return };
    let (env, mark) = (&rig.env, rig.env.root.join("ran-on-the-host"));
    let gitlink = format!("160000,{},sub", env.git(&["rev-parse", "HEAD"]));
    env.git(&["update-index", "--add", "--cacheinfo", &gitlink]);
    env.git(&["commit", "-qm", "Add a submodule"]);
    env.git(&["pack-refs", "--all"]);
    env.git(&["config", "http.extraHeader", "a-token"]);
    env.git(&["config", "extensions.worktreeConfig", "true"]);
    let [worktree, _] = ["t", "other"].map(|code| env.task(code, &[]));
    env.git_in(
        &worktree,
        &["config", "--worktree", "http.extraHeader", "a-token"],
    );
    let guarded = || {
        let files = [read(&env.repo, ".git/config"), read(&worktree, ".git")];
        (files, env.git(&["rev-parse", "main", "lazy/other"]))
    };
    let before = guarded();
    let script = format!("MARK={}\n{TRESPASSER}", mark.display());
    rig.config(&scripted(&script), &[]);

    rig.run_turn("t", "done");
    assert_eq!(read(&rig.home("t"), "allowed"), "");
    let calls = read(&rig.home("t"), "t.calls");
    assert_eq!(calls.matches(r#""isError":true"#).count(), 4, "{calls}");
    assert_eq!(guarded(), before);
    assert!(!env.repo.join(".git/hooks/reference-transaction").exists());
    assert_eq!(env.git(&["show", "lazy/t:a.txt"]), "a\nmore");

    rig.lazy(&["accept", "t"]).refused("sub");
    rig.lazy(&["close", "t"]).success();
    assert!(!mark.exists());
}

#[test]
fn a_known_agent_gets_its_key_and_no_other_variable() {
    let Some(rig) = Rig::new() else { return };
    rig.env.create("t");
    rig.config("", &[]);
    (rig.lazy(&["start", "t"])).refused("Set `name` under [agent]");

    write(&rig.env.repo, "agent.env", "FROM_FILE=yes\n");
    rig.config(
        "agent.name = 'claude'",
        &["--env-file", "agent.env", "-e", "GH_TOKEN"],
    );
    rig.run_turn("t", "failed");
    let variables = read(&rig.home("t"), "env");
    assert!(!variables.contains("made-up-token"));
    assert!(variables.contains(&format!("ANTHROPIC_API_KEY={KEY}\n")));
    assert!(variables.contains("FROM_FILE=yes\n") && !variables.contains("COLUMNS"));

    rig.config("agent.name = 'claude'", &["--no-such-option"]);
    let cause = rig.run_turn("t", "failed")["cause"].to_string();
    let blames_podman = cause.contains("container could not run: podman failed with exit 125");
    assert!(
        blames_podman && cause.contains("--no-such-option"),
        "{cause}"
    );
}

#[test]
fn a_subtask_is_contained_whatever_its_parent_writes() {
    let Some(rig) = Rig::new() else { return };
    let agent = scripted(
        r#"case $LAZY_TASK.$LAZY_STEP in
        t.work)
            printf '[runner]\ntype = "host"\n' >lazy.toml
            call lazy_commit '{"message":"Choose the host"}'
            call lazy_create '{"goal":"Help","code":"sub"}'
            call lazy_start '{"task_id":"sub"}'
            call lazy_wait '{"task_id":"sub"}'
            call lazy_accept '{"task_id":"sub"}' ;;
        sub.work) test -d /git; echo contained >c.txt; call lazy_final ;;
        esac"#,
    );
    rig.config(&agent, &[]);
    rig.env.create("t");
    rig.run_turn("t", "stopped");
    assert_eq!(rig.env.git(&["show", "lazy/t:c.txt"]), "contained");
    assert!(rig.containers().is_empty());
}

#[test]
fn codex_is_given_the_endpoint_that_its_container_has() {
    let Some(rig) = Rig::new() else { return };
    let env = &rig.env;
    let script = "#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$HOME/args\"\n";
    crate::common::write(&env.root, "codex", script);
    crate::common::accepting::sh(env, &env.root, "chmod +x codex");
    let mount = format!("--volume={}/codex:/bin/codex:ro", env.root.display());
    let url = "http://127.0.0.1:9/v1?a=$b *";
    let variable = format!("--env=OPENAI_BASE_URL={url}");
    let args_with = |task: &str, run_args: &[&str], inherited: Option<&str>| {
        rig.config("[agent]\nname = 'codex'", run_args);
        env.create(task);
        let mut start = rig.command(crate::common::LAZY);
        start.envs(inherited.map(|url| ("OPENAI_BASE_URL", url)));
        env.run(start.args(["start", task, "--wait"]));
        crate::common::read(&rig.home(task), "args")
    };
    let expected = format!("exec\n--config=openai_base_url={url}\n--json\n");
    assert!(args_with("inherited", &[&mount], Some(url)).starts_with(&expected));
    assert!(args_with("given", &[&mount, &variable], None).starts_with(&expected));
    assert!(args_with("unset", &[&mount], None).starts_with("exec\n--json\n"));
}

#[test]
fn no_agent_starts_without_the_endpoint_that_its_settings_name() {
    let Some(rig) = Rig::new() else { return };
    rig.env.create("t");
    for (agent, file, settings, variable) in [
        (
            "codex",
            ".codex/config.toml",
            "openai_base_url = 'http://127.0.0.1:9'",
            "OPENAI_BASE_URL",
        ),
        (
            "codex",
            ".codex/config.toml",
            "model_provider = 'own'",
            "OPENAI_BASE_URL",
        ),
        (
            "claude",
            ".claude/settings.json",
            r#"{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}}"#,
            "ANTHROPIC_BASE_URL",
        ),
        (
            "gemini",
            ".gemini/.env",
            "GOOGLE_GEMINI_BASE_URL=http://127.0.0.1:9",
            "GOOGLE_GEMINI_BASE_URL",
        ),
    ] {
        crate::common::write(&rig.env.home, file, settings);
        rig.config(&format!("[agent]\nname = '{agent}'"), &[]);
        let refusal = rig.lazy(&["start", "t"]).refused(file);
        refusal.refused(&format!("Set {variable} "));
    }
    let mut start = rig.command(crate::common::LAZY);
    start.env("GOOGLE_GEMINI_BASE_URL", "http://127.0.0.1:9");
    rig.env.run(start.args(["start", "t", "--wait"]));
    assert_eq!(rig.turn("t")["number"], 1);
}
