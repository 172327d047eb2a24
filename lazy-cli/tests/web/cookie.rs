//! What another server on the dashboard's host gets from a browser that is signed in.

use std::sync::mpsc;

use axum::Router;
use axum::http::HeaderMap;
use serde_json::json;

use super::{Browser, Client, Dashboard};
use crate::common::TestEnv;

#[test]
fn another_server_on_the_same_host_is_sent_no_cookie() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "changed\n")]);
    let dashboard = Dashboard::start(&env);
    let (sender, received) = mpsc::channel();
    let record = async move |headers: HeaderMap| {
        sender.send(headers).unwrap();
        "A dev server"
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0");
    let listener = runtime.block_on(listener).unwrap();
    let port = listener.local_addr().unwrap().port();
    runtime.spawn(async { axum::serve(listener, Router::new().fallback(record)).await });

    let Some(mut browser) = Browser::open("") else {
        return;
    };
    // The second is how a forwarded SSH port is reached.
    for host in ["127.0.0.1", "localhost"] {
        browser.follow(&dashboard.link().replace("127.0.0.1", host));
        let private = browser.eval("document.body.dataset.base");
        for path in ["/", "/tasks/t"] {
            browser.goto("/tasks/t");
            browser.eval(&format!("location.assign('http://{host}:{port}{path}')"));
            browser.wait_text("body", "A dev server");
            for headers in received.recv().into_iter().chain(received.try_iter()) {
                assert!(!headers.contains_key("cookie"), "{headers:?}");
                assert!(!format!("{headers:?}").contains(private.as_str().unwrap()));
            }
        }
    }

    // A cookie of the same name, which that server sets for the whole host, signs nobody out.
    browser.goto("/tasks/t");
    browser.eval("document.cookie = `lazy-${document.body.dataset.project}=other; path=/`");
    browser.reload();
    browser.fill("#write", "Still here");
    browser.click("form:has(#write) [type=submit]");
    browser.wait_text("#comment-c1", "Still here");
}

#[test]
fn a_plain_address_leads_a_browser_to_its_page_and_tells_a_stranger_nothing() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "changed\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(mut browser) = dashboard.browser() else {
        return;
    };
    let private = browser.url.strip_prefix(&dashboard.url).unwrap().to_owned();
    assert_eq!(private.len(), 17, "{private}");
    let signed_in = std::mem::replace(&mut browser.url, dashboard.url.clone());
    browser.goto("/tasks/t/changes?view=raw#file=a.txt");
    browser.wait_at(&format!("{signed_in}/tasks/t/changes?view=raw#file=a.txt"));
    browser.wait_text(".row.added", "changed");

    let stranger = Client::new(&dashboard.url).with("accept", "text/html");
    let [plain, right, wrong] = ["", &private, "/0123456789abcdef"].map(|base| {
        let reply = stranger.get(&format!("{base}/tasks/t"));
        (reply.status, reply.text)
    });
    assert!(plain.0 == 401 && plain == right && right == wrong);

    // Once it is signed out, the browser is told so, and is not sent round in circles.
    browser.devtools("Network.clearBrowserCookies", json!({}));
    browser.goto("/tasks/t");
    browser.wait_at(&format!("{signed_in}/tasks/t"));
    browser.wait_text("main", "You are not signed in");
}

#[test]
fn a_cookie_for_a_whole_host_is_good_only_under_the_dashboards_own_name() {
    let env = TestEnv::new();
    let args = ["--port", "0", "--url", "https://review.example.com"];
    let dashboard = Dashboard::start_with(&env, &args);
    let direct = Client::new(&format!("http://{}", dashboard.address));
    let direct = direct.with("user-agent", "Mozilla/5.0");
    let proxy = direct.with("host", "review.example.com");
    let trade = |client: &Client| {
        let link = dashboard.link().replace(&dashboard.url, "");
        client.get(&link).ok().header("set-cookie").to_owned()
    };
    let whole = trade(&proxy);
    assert!(whole.contains("; Path=/;") && !trade(&direct).contains("; Path=/;"));
    let cookie = whole.split(';').next().unwrap();
    proxy.with("cookie", cookie).get("/").ok();
    assert_eq!(direct.with("cookie", cookie).get("/").status, 401);
}
