//! The pages under a prefix in another axum app, behind that app's own sign-in.

use axum::extract::Request;
use axum::{Router, middleware, routing};
use lazy_web::{Pages, Visitor};
use regex::Regex;
use serde_json::json;

use super::pages::reported;
use super::{Browser, Client, Dashboard};
use crate::common::TestEnv;

async fn identify(mut request: Request) -> Request {
    let visitor = match request.headers().get("x-user").map(|user| user.as_bytes()) {
        Some(b"stranger") => return request,
        Some(_) => Visitor::viewer("2", "viewer-one"),
        None => Visitor::reviewer("1", "reviewer-one"),
    };
    request.extensions_mut().insert(visitor);
    request
}

#[test]
fn another_app_mounts_the_pages_under_a_prefix() {
    let env = TestEnv::new();
    reported(&env);
    let pages = Pages::new(lazy_cli::open(&env.repo).unwrap())
        .under("/tools/review/")
        .router()
        .unwrap();
    let app = Router::new()
        .route("/", routing::get(async || "The host's own page"))
        .merge(pages.layer(middleware::map_request(identify)));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let host = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(async { axum::serve(listener, app).await });

    assert_eq!(Client::new(&host).get("/").text, "The host's own page");
    assert_eq!(Client::new(&host).get("/elsewhere").status, 404);
    let client = Client::new(&format!("{host}/tools/review"));
    let address = Regex::new(r#"(?:href|src|data-post|data-run)="(/[^"]*)""#).unwrap();
    for path in [
        "",
        "/",
        "/tasks/retry",
        "/tasks/retry/regions",
        "/tasks/retry/turns",
        "/tasks/retry/accept",
    ] {
        for found in address.captures_iter(&client.get(path).ok().text) {
            assert!(
                found[1].starts_with("/tools/review/"),
                "{path} has {}",
                &found[1]
            );
        }
    }
    let comment = |client: &Client| {
        client
            .post("/tasks/retry/comment", json!({ "body": "Why?" }))
            .refusal()
    };
    let script = client.with("x-lazy-token", "none");
    assert_eq!(comment(&client), "403 foreign-origin");
    assert_eq!(
        comment(&script.with("origin", "https://other.example")),
        "403 foreign-origin"
    );
    assert_eq!(comment(&script.with("x-user", "viewer")), "403 not-allowed");
    assert_eq!(
        client.with("x-user", "stranger").get("/").refusal(),
        "401 signed-out"
    );

    env.task("other", &[("other.txt", "other\n")]);
    let shown = env.json(&["show", "other"]);
    let request = json!({ "base": shown["base"], "head": shown["head"] });
    let answer = script.post("/tasks/other/accept", request).text;
    assert!(answer.contains("Queued other"), "{answer}");
    assert_eq!(crate::queue::result(&env, "other")["accepted"], true);

    let Some(browser) = Browser::open(&client.url) else {
        return;
    };
    browser.goto("");
    browser.click("#task-retry a");
    browser.wait("document.querySelector('.diagram img')?.naturalWidth");
    browser.fill("#write", "From the host");
    browser.click("form:has(#write) [type=submit]");
    browser.wait_text("#comment-c1", "reviewer-one");
}

#[test]
fn the_dashboard_serves_under_the_path_of_its_url() {
    let env = TestEnv::new();
    let dashboard =
        Dashboard::start_with(&env, &["--port", "0", "--url", "https://example.com/lazy/"]);
    let proxy = Client::new(&format!("http://{}", dashboard.address)).with("host", "example.com");
    let traded = proxy
        .get(
            dashboard
                .first_link
                .strip_prefix("https://example.com")
                .unwrap(),
        )
        .ok();
    let (cookie, attributes) = traded.header("set-cookie").split_once("; ").unwrap();
    assert!(
        attributes.starts_with("Path=/lazy;") && attributes.ends_with("; Secure"),
        "{attributes}"
    );
    assert!(
        proxy
            .with("cookie", cookie)
            .get("/lazy/")
            .ok()
            .text
            .contains("No tasks yet")
    );
}
