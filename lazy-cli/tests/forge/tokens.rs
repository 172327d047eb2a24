//! Where the token comes from, where it goes, and how each failure of the forge is told.

use std::os::unix::fs::PermissionsExt;

use super::{Fault, Forged, Kind};
use crate::common::accepting::{lands, refuses};
use crate::common::{LAZY, Output, write};

fn publish_with(f: &Forged, variables: &[(&str, &str)]) -> Output {
    let mut lazy = f.env.command(LAZY, &f.env.repo);
    f.env
        .run(lazy.args(["publish", "t"]).envs(variables.iter().copied()))
}

on_each_forge!(the_token_is_neither_stored_nor_logged);
fn the_token_is_neither_stored_nor_logged(f: &Forged) {
    let (env, token) = (&f.env, f.token());
    let variable = ["GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"][f.kind as usize];
    env.task("t", &[("a.txt", "one\n")]);
    let refused = publish_with(f, &[(variable, "a-token-that-has-expired")]);
    let refused = refused.refused(&format!("The token came from {variable}."));
    assert!(!refused.stderr.contains("has-expired"));

    let pasted = format!("{token}\r\n");
    let output = publish_with(f, &[(variable, &pasted), ("LAZY_LOG", "debug")]).success();
    assert!(
        output.stderr.contains("forge POST") && !output.stderr.contains(&token),
        "{output}"
    );
    let mut grep = env.command("grep", &env.root);
    let found = env.run(grep.args(["-rlF", &token, "repo", "home"]));
    assert_eq!(found.stdout, "home/.git-credentials\n");
}

#[test]
fn a_variable_comes_before_the_forges_program_and_that_before_git() {
    for (kind, program, variable) in [
        (Kind::Github, "gh", "GITHUB_ENTERPRISE_TOKEN"),
        (Kind::Gitlab, "glab", "GITLAB_ACCESS_TOKEN"),
    ] {
        let Some(f) = Forged::new(kind) else { continue };
        f.env.task("t", &[("a.txt", "one\n")]);
        let bin = f.env.root.join("bin");
        write(
            &bin,
            program,
            "#!/bin/sh\necho \"$GH_TOKEN$*\" | tr ' ' _\n",
        );
        std::fs::set_permissions(bin.join(program), std::fs::Permissions::from_mode(0o755))
            .unwrap();
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        let sent = |variables: &[(&str, &str)]| {
            publish_with(&f, variables);
            f.fake().unwrap().headers("authorization").pop().unwrap()
        };
        // GH_TOKEN is for github.com, which this server is not.
        let others = [
            ("GH_TOKEN", "public"),
            ("GITEA_TOKEN", "other"),
            ("PATH", &path),
        ];
        assert_eq!(
            sent(&[&others[..], &[(variable, "mine")]].concat()),
            "Bearer mine"
        );
        let asked = ["auth_token_--hostname", "config_get_token_--host"][kind as usize];
        assert_eq!(sent(&others), format!("Bearer {asked}_127.0.0.1"));
        write(&bin, program, "#!/bin/sh\nexit 1\n");
        assert_eq!(sent(&others), format!("Bearer {}", f.token()));
        write(&f.env.home, ".git-credentials", "");
        publish_with(&f, &others).refused("lazy found no token");
    }
}

#[test]
fn a_redirect_does_not_take_the_token_to_another_server() {
    let [f, other] = [(); 2].map(|()| Forged::new(Kind::Gitlab).unwrap());
    let (fake, other) = (f.fake().unwrap(), other.fake().unwrap());
    let (_, head) = super::pull::published(&f);
    let away = || Fault::Redirect(format!("{}/elsewhere", other.origin()));
    fake.fail("GET", "/merge_requests/1", away());
    publish_with(&f, &[]).refused("redirected the request to another address");
    assert_eq!(other.requests(), [""; 0]);

    // A log may be on another server, as GitHub's are.
    f.status(&head, "test", "failure");
    fake.fail("GET", "/trace", away());
    f.env.script_agent("true", "[forge]\nkind = 'gitlab'\n");
    f.env.lazy(&["ci", "t", "--send"]).success();
    f.env.lazy(&["wait", "t"]);
    assert_eq!(other.headers("authorization"), [""]);
}

#[test]
fn each_failure_has_its_code_and_says_what_to_do() {
    for (kind, list) in [(Kind::Github, "/pulls"), (Kind::Gitlab, "/merge_requests")] {
        let Some(f) = Forged::new(kind) else { continue };
        f.env.task("t", &[("a.txt", "one\n")]);
        let error = || f.env.json(&["publish", "t"])["results"][0]["error"].take();
        for (fault, code, words) in [
            (
                Fault::Status(401),
                "forge-auth",
                "No use for Bearer [token]",
            ),
            (Fault::Status(502), "forge-failed", "Try again later."),
            (Fault::Status(200), "forge-failed", "Check `kind`"),
            (
                Fault::RateLimit,
                "forge-rate-limit",
                "Try again in 10 minutes.",
            ),
            (
                Fault::DropBefore,
                "forge-timeout",
                "was lost before it answered",
            ),
        ] {
            f.fake().unwrap().fail("GET", list, fault);
            let error = error();
            assert!(
                error["code"] == code && error["message"].as_str().unwrap().contains(words),
                "{error}"
            );
        }
        // A socket that is bound and does not listen refuses connections, and keeps its port.
        let closed = tokio::net::TcpSocket::new_v4().unwrap();
        closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        f.config(&format!(
            "url = 'http://{}'\n",
            closed.local_addr().unwrap()
        ));
        assert_eq!(error()["code"], "forge-offline");
    }
}

on_each_forge!(an_accept_does_not_push_the_token);
fn an_accept_does_not_push_the_token(f: &Forged) {
    let (env, token, before) = (&f.env, f.token(), f.tip("main"));
    let text = format!("Use {token}\n");
    let refused = |args: &[&str], place: &str| {
        let said = refuses(env, args, "push-refused");
        assert!(
            said.contains(place) && said.contains("your token for the forge"),
            "{said}"
        );
        assert!(!said.contains(&token), "{said}");
        assert_eq!(f.tip("main"), before);
    };
    let worktree = env.task("file", &[("notes.txt", &text)]);
    refused(&["file", "--push", "--style", "squash"], "in notes.txt.");
    env.commit(&worktree, &[("notes.txt", "gone\n")]);
    refused(&["file", "--push"], "in notes.txt of commit");

    let worktree = env.task("message", &[("c.txt", "c\n")]);
    env.git_in(&worktree, &["commit", "-q", "--amend", "-m", &text]);
    refused(&["message", "--push"], "in the message of commit");

    super::pull::published(f);
    refused(&["t", "-m", &text], "The commit message for task t");
    refused(
        &["file", "--push", "--style", "squash", "-m", &text],
        "The commit message for task file",
    );

    f.config("[git]\npush = true\n");
    env.lazy(&["accept", "file", "--queue", "--wait"])
        .refused("in notes.txt of commit");
    lands(env, &["file", "--style", "squash"]);
    assert!(!env.git(&["log", "-p", "origin/main"]).contains(&token));
}
