//! Several people on one dashboard.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::json;

use super::pages::reported;
use super::{Browser, Client, Dashboard};
use crate::common::{TestEnv, program, scale, wait_until, write};

#[test]
fn two_members_review_one_task_at_once() {
    let env = TestEnv::new();
    env.config("[review]\nrequire_sign_off = true\n");
    let worktree = reported(&env);
    env.agent(&worktree).ok(
        "lazy_raise",
        json!({ "blocking": true, "title": "How many tries?" }),
    );
    let dashboard = Dashboard::start(&env);
    let sign_in = |name| Browser::sign_in(&dashboard.member(name, "reviewer"));
    let Some((one, two)) = sign_in("reviewer-one").zip(sign_in("reviewer-two")) else {
        return;
    };

    one.goto("/tasks/retry");
    two.goto("/tasks/retry");
    one.fill("#raised-r1 textarea", "I would say");
    one.fill("#write", "Half");
    two.fill("#raised-r1 textarea", "Three.");
    two.click("#raised-r1 .primary");
    two.fill("#write", "Looks right.");
    two.click("form:has(#write) [type=submit]");
    one.wait_text("#raised-r1", "reviewer-two responded");
    one.wait_text("#comment-c1", "Looks right.");
    one.keys(" written");
    assert_eq!(
        one.eval(
            "[...document.querySelectorAll('textarea')].filter(it => it.checkVisibility()).map(it => it.value)"
        ),
        json!(["I would say", "Half written"])
    );

    one.goto("/tasks/retry/regions");
    two.goto("/tasks/retry/regions");
    one.keys("js");
    two.click("#region-rest .sign");
    one.wait_text("#region-rest", "Signed off by reviewer-two");
    two.wait_text("#region-policy", "Signed off by reviewer-one");
    assert!(
        two.text("#region-policy").contains("1 of 1 hunk unread"),
        "read marks are each person's own"
    );

    env.lazy(&["comments", "retry", "--resolve", "c1"])
        .success();
    two.keys("a");
    two.click("#accept");
    one.wait_text("#task-state", "accepted");
    insta::assert_snapshot!(env.git(&["log", "-1", "--format=%(trailers)"]), @r"
    Lazy-Task: retry
    Lazy-Accepted-By: reviewer-two
    Lazy-Signed-Off-By: reviewer-one (policy)
    Lazy-Signed-Off-By: reviewer-two (rest)
    ");

    env.lazy(&["member", "remove", "reviewer-one"]).success();
    one.wait_text("#offline", "You are not signed in");
}

#[test]
fn a_viewer_is_shown_no_controls() {
    let env = TestEnv::new();
    env.config("[permissions]\nprotected = ['b.txt']\n");
    reported(&env);
    env.lazy(&["comment", "retry", "--message", "Why?"])
        .success();
    let dashboard = Dashboard::start(&env);
    let viewer = Client::sign_in(&dashboard.member("viewer-one", "viewer"));
    for tab in ["", "/regions", "/turns", "/accept"] {
        let page = viewer.get(&format!("/tasks/retry{tab}")).ok().text;
        assert!(
            page.contains("data-viewer")
                && !page.contains("data-post")
                && !page.contains("data-run"),
            "{tab}"
        );
    }
}

struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_dashboard_works_behind_the_documented_proxy() {
    let Some((nginx, openssl)) = program("proxy", "nginx").zip(program("proxy", "openssl")) else {
        return;
    };
    let env = TestEnv::new();
    let root = env.root.to_str().unwrap();
    env.config(&format!("[automation]\naccept_check = 'echo compiling; until test -e {root}/go; do sleep 0.05; done'\n"));
    reported(&env);
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=review.example.com -keyout key.pem -out certificate.pem";
    env.run(env.command(openssl, &env.root).args(request.split(' ')))
        .success();

    let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
    let front = reserved.local_addr().unwrap();
    let url = format!("https://review.example.com:{}", front.port());
    let dashboard = Dashboard::start_with(&env, &["--listen", "127.0.0.1:0", "--url", &url]);
    let manual = include_str!("../../../docs/teams.md");
    let server = manual
        .split("```")
        .find_map(|block| block.strip_prefix("nginx"))
        .unwrap();
    let server = server
        .replace("443", &front.to_string())
        .replace("127.0.0.1:7420", &dashboard.address)
        .replace("/etc/ssl/review", root);
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {root}/{kind};"))
        .concat();
    let frame = format!(
        "daemon off; master_process off; pid {root}/nginx.pid; events {{}} http {{ access_log off; {scratch} {server} }}"
    );
    write(&env.root, "nginx.conf", frame);
    drop(reserved);
    let _nginx = Nginx(
        env.command(nginx, &env.root)
            .args(["-e", "stderr", "-p", root, "-c", "nginx.conf"])
            .spawn()
            .unwrap(),
    );
    wait_until("nginx listens", || TcpStream::connect(front).is_ok());

    let Some(browser) = Browser::sign_in(&dashboard.member("reviewer-one", "reviewer")) else {
        return;
    };
    assert_eq!(browser.url, url);
    let cookie = &browser.devtools("Network.getCookies", json!({}))["cookies"][0];
    assert_eq!(
        (&cookie["secure"], &cookie["httpOnly"]),
        (&json!(true), &json!(true))
    );
    browser.goto("/tasks/retry/accept");
    browser.wait("[...document.images].every(image => image.naturalWidth) && document.querySelector('.diagram img')");
    browser.click("#accept");
    browser.wait_text("#queue-progress pre", "compiling");
    write(&env.root, "go", "");
    browser.wait_text("#task-retry", "accepted");
    assert!(
        env.git(&["log", "-1"])
            .contains("Lazy-Accepted-By: reviewer-one")
    );
}

#[test]
fn thirty_two_clients_meet_no_error_and_lose_no_comment() {
    let env = TestEnv::new();
    reported(&env);
    let dashboard = Dashboard::start(&env);
    let members: Vec<_> = (0..32).map(|n| format!("reviewer-{n}")).collect();
    let clients: Vec<_> = members
        .iter()
        .map(|name| Client::sign_in(&dashboard.member(name, "reviewer")))
        .collect();
    let pages = [
        "/",
        "/tasks/retry",
        "/tasks/retry/regions",
        "/tasks/retry/turns",
        "/tasks/retry/accept",
        "/tasks/retry/pulse",
    ];
    let deadline = Instant::now() + Duration::from_secs(scale(2, 60));
    let work = |at: usize| {
        let (client, mut written) = (&clients[at], Vec::new());
        while written.is_empty() || Instant::now() < deadline {
            let (round, name) = (written.len(), &members[at]);
            let body = format!("Comment {round} of {name}");
            let id = client
                .post("/tasks/retry/comment", json!({ "body": body }))
                .ok()
                .json()["id"]
                .take();
            written.push(json!([id, name, body]).to_string());
            client
                .post(
                    "/tasks/retry/sign-off",
                    json!({ "region": "policy", "signed": round % 2 == 0 }),
                )
                .ok();
            client.get(pages[(at + round) % pages.len()]).ok();
        }
        written
    };
    let written: BTreeSet<String> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..clients.len())
            .map(|at| scope.spawn(move || work(at)))
            .collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap())
            .collect()
    });
    let shown = env.json(&["show", "retry"]);
    let stored = shown["comments"].as_array().unwrap().iter();
    assert_eq!(
        stored
            .map(|it| json!([it["id"], it["by"], it["body"]]).to_string())
            .collect::<BTreeSet<_>>(),
        written
    );
    println!(
        "{} comments, in {} requests",
        written.len(),
        written.len() * 3
    );
}
