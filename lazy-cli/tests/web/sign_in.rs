//! Who gets in, and what they may do there.

use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::json;

use super::{Browser, Client, Dashboard};
use crate::common::{LAZY, TestEnv};

const COMMENT: &str = "/tasks/secret-plan/comment";

fn project() -> TestEnv {
    let env = TestEnv::new();
    env.task("secret-plan", &[("a.txt", "changed\n")]);
    env
}

fn source(dir: &Path) -> String {
    let paths = fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            if path.is_dir() {
                source(&path)
            } else {
                fs::read_to_string(path).unwrap()
            }
        })
        .collect()
}

/// Every route in the source of the pages, so that a new one cannot be forgotten.
fn routes() -> Vec<String> {
    let source = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../lazy-web/src"));
    let (route, parameter) = (
        Regex::new(r#"\.route\([ \n]*"([^"]+)""#).unwrap(),
        Regex::new(r"\{[^}]+\}").unwrap(),
    );
    let found: Vec<_> = route
        .captures_iter(&source)
        .map(|found| found[1].replace("{code}", "secret-plan"))
        .collect();
    assert_eq!(
        found.len(),
        source.matches(".route(").count(),
        "every route's path is written out"
    );
    found
        .iter()
        .map(|path| parameter.replace_all(path, "0").into())
        .collect()
}

fn comments(env: &TestEnv) -> usize {
    env.json(&["show", "secret-plan"])["comments"]
        .as_array()
        .unwrap()
        .len()
}

#[test]
fn every_route_refuses_a_stranger_and_every_write_refuses_a_viewer() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let (stranger, owner) = (Client::new(&dashboard.url), dashboard.client());
    let viewer = Client::sign_in(&dashboard.member("viewer-one", "viewer"));
    let forged = owner.with("cookie", &format!("{}0", owner.sends("cookie")));
    let revision = owner.get("/pulse").json();
    let others = ["/assets/0/app.css", "/no/such/page"].map(String::from);
    for path in routes().iter().chain(&others) {
        for client in [&stranger, &stranger.with("accept", "text/html"), &forged] {
            let reply = client.get(path);
            assert_eq!(reply.status, 401, "{path}");
            assert!(
                !reply.text.contains("secret-plan") && !reply.text.contains("Test User"),
                "{}",
                reply.text
            );
        }
        if !path.starts_with("/sign-in") {
            assert_eq!(
                stranger.post(path, json!({})).refusal(),
                "401 signed-out",
                "{path}"
            );
            // Anyone who can read may sign out.
            if path == "/sign-out" {
                continue;
            }
            assert_eq!(
                viewer.post(path, json!({})).refusal(),
                "403 not-allowed",
                "{path}"
            );
            assert_eq!(
                owner
                    .without("x-lazy-token")
                    .post(path, json!({}))
                    .refusal(),
                "403 no-token",
                "{path}"
            );
        }
    }
    assert_eq!(owner.get("/pulse").json(), revision);
    assert!(viewer.get("/").ok().text.contains("secret-plan"));
}

#[test]
fn a_link_works_once_and_expires_and_only_hashes_are_stored() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let anyone = Client::new("");
    assert_eq!(anyone.send("HEAD", &dashboard.first_link, "").status, 401);
    let traded = anyone.get(&dashboard.first_link).ok();
    let cookie = traded.header("set-cookie");
    assert!(
        cookie.ends_with("; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax"),
        "{cookie}"
    );
    assert!(cookie.starts_with(&format!("lazy-{}=", traded.attribute("data-project"))));
    assert_eq!(
        anyone.get(&dashboard.first_link).refusal(),
        "401 link-spent"
    );

    let (owner, link) = (dashboard.client(), dashboard.link());
    let store = ["lazy.db", "lazy.db-wal"]
        .map(|name| fs::read(env.repo.join(".git/lazy").join(name)).unwrap())
        .concat();
    let (store, page) = (String::from_utf8_lossy(&store), owner.get("/").ok().text);
    for holder in [&link, owner.sends("cookie"), owner.sends("x-lazy-token")] {
        let secret = &holder[holder.len() - 64..];
        assert!(!store.contains(secret) && !page.contains(secret));
    }

    // A quarter of an hour passes.
    let database = rusqlite::Connection::open(env.repo.join(".git/lazy/lazy.db")).unwrap();
    database
        .execute("UPDATE passes SET expires = expires - 15 * 60000", [])
        .unwrap();
    assert_eq!(anyone.get(&link).refusal(), "401 link-spent");
    owner.get("/").ok();

    let raced = dashboard.link();
    let statuses = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(|| anyone.get(&raced).status))
            .map(|tried| tried.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|&&status| status == 200).count(), 1);
}

#[test]
fn a_foreign_host_a_foreign_origin_and_the_cookie_alone_change_nothing() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let owner = dashboard.client();
    let comment = |client: &Client| client.post(COMMENT, json!({ "body": "Why?" }));
    for host in ["rebound.example", "127.0.0.1:1", "localhost.example"] {
        assert_eq!(
            owner.with("host", host).get("/").refusal(),
            "403 foreign-host"
        );
    }
    for origin in ["https://other.example", "http://127.0.0.1:1", "null"] {
        assert_eq!(
            comment(&owner.with("origin", origin)).refusal(),
            "403 foreign-origin"
        );
    }
    assert_eq!(
        comment(&owner.with("sec-fetch-site", "same-site")).refusal(),
        "403 foreign-origin"
    );
    let other = Client::sign_in(&dashboard.member("reviewer-one", "reviewer"));
    let cookie = owner.sends("cookie").split_once('=').unwrap().1;
    for token in ["none", cookie, other.sends("x-lazy-token")] {
        assert_eq!(
            comment(&owner.with("x-lazy-token", token)).refusal(),
            "403 no-token"
        );
    }
    assert_eq!(comments(&env), 0);
    comment(&owner.with("origin", &dashboard.url)).ok();
    assert_eq!(comments(&env), 1);

    let policy = owner.get("/").header("content-security-policy").to_owned();
    assert!(
        policy.starts_with("default-src 'none'; script-src 'self'; style-src 'self';"),
        "{policy}"
    );
}

#[test]
fn bad_requests_name_their_cause() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let owner = dashboard.client();
    let refusal = |body| owner.post(COMMENT, body).refusal();
    assert_eq!(refusal(json!({ "body": " " })), "422 empty-text");
    assert_eq!(
        refusal(json!({ "body": "x".repeat(3 << 20) })),
        "413 over-limit"
    );
    assert_eq!(
        refusal(json!({ "body": "x", "base": "--output=x", "head": "HEAD" })),
        "400 bad-request"
    );
    assert!(
        owner
            .post(COMMENT, json!({}))
            .text
            .contains("missing field `body`")
    );
    let too_large = owner.send("POST", COMMENT, &" ".repeat((32 << 20) + 1));
    assert!(
        too_large.status == 413 && too_large.text.contains("32 MiB"),
        "{}",
        too_large.text
    );
    assert_eq!(
        owner.get("/tasks/secret-plans/header").refusal(),
        "404 no-such-task"
    );
    let page = owner.with("accept", "text/html").get("/no/such/page");
    assert!(page.status == 404 && page.text.contains("Back to the inbox"));
    assert_eq!(comments(&env), 0);
}

#[test]
fn members_are_added_listed_and_signed_out_on_removal() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let member = Client::sign_in(&dashboard.member("reviewer-one", "reviewer"));
    dashboard.member("viewer-one", "viewer");
    insta::assert_snapshot!(env.lazy(&["member", "list"]), @r"
    reviewer  reviewer-one
    viewer    viewer-one
    ");
    env.lazy(&["member", "add", "Reviewer-One"])
        .refused("is a member already");
    env.lazy(&["member", "add", "test user"])
        .refused("the owner's name");

    member
        .post(
            COMMENT,
            json!({ "body": "Why?", "by": "Test User", "name": "Test User" }),
        )
        .ok();
    let unused = env
        .lazy(&["member", "link", "reviewer-one"])
        .success()
        .stdout;
    env.lazy(&["member", "remove", "reviewer-one"]).success();
    assert_eq!(member.get("/").refusal(), "401 signed-out");
    assert_eq!(
        env.json(&["show", "secret-plan"])["comments"][0]["by"],
        "reviewer-one"
    );

    // Whoever is given the name next is someone else.
    dashboard.member("reviewer-one", "reviewer");
    assert_eq!(member.get("/").status, 401);
    assert_eq!(Client::new("").get(unused.trim_end()).status, 401);
}

#[test]
fn an_agents_step_gets_no_link() {
    let env = project();
    env.lazy(&["member", "add", "reviewer-one"]).success();
    for args in [
        "dashboard --port 0",
        "member add other",
        "member link reviewer-one",
        "member remove reviewer-one",
        "member list",
    ] {
        let mut command = env.command(LAZY, &env.repo);
        let output = env.run(command.args(args.split(' ')).env("LAZY_STEP", "work"));
        assert_eq!(output.refused("inside an agent's step").stdout, "");
    }
}

#[test]
fn the_address_is_checked_before_anything_is_served() {
    let env = project();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    env.lazy(&[
        "dashboard",
        "--port",
        &taken.local_addr().unwrap().port().to_string(),
    ])
    .refused("`--port 0` picks a free port");
    env.lazy(&["dashboard", "no-such"])
        .refused("There is no task no-such");
    for (args, words) in [
        (["--listen", "0.0.0.0"], "Give it as --url"),
        (["--url", "example.com"], "such as https://"),
    ] {
        let output = env.lazy(&[&["dashboard"], &args[..]].concat());
        assert!(
            output.code == Some(2) && output.stderr.contains(words),
            "{output}"
        );
    }
}

#[test]
fn a_browser_is_told_how_to_sign_in() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let Some(mut browser) = Browser::open(&dashboard.url) else {
        return;
    };
    browser.goto("/tasks/secret-plan");
    browser.wait_text("main", "Run lazy dashboard in the repository for a link");
    browser.follow(&dashboard.first_link);
    browser.wait_text("#task-secret-plan", "1 of 1 hunk unread");
    assert_eq!(browser.eval("document.cookie"), "");
}
