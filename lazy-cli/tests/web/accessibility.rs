//! Every page under axe, light and dark; at a phone's width; by keyboard; and what Safari needs.

use std::fs;
use std::path::Path;

use fantoccini::key::Key;
use serde_json::json;

use super::{Browser, Dashboard};
use crate::common::{TestEnv, read, tool};
use crate::forge::{Forged, Kind};

/// The demo's repository, with a task in each state that the demo leaves out.
fn project() -> TestEnv {
    let mut env = TestEnv::without_repo();
    env.lazy(&["demo", "--dir", "demo", "--no-serve"]).success();
    env.repo = env.repo.join("demo/repo");
    let agent = "[agent]\nname = 'custom'\ncommand = ['sh', '-c', 'cat; echo more >>README.md; while test -d ~; do sleep 1; done']\n";
    env.commit(
        &env.repo,
        &[("lazy.toml", &(read(&env.repo, "lazy.toml") + agent))],
    );
    env.create("later");
    env.create("working");
    env.task(
        "broken",
        &[("src/broken.js", "import { nothing } from \"./time.js\";\n")],
    );
    env.lazy(&["accept", "--queue", "--wait", "broken"])
        .refused("nothing");
    let on_a_line = [
        "comment",
        "slow-services",
        "--file",
        "src/status.js",
        "--line",
        "1",
    ];
    env.lazy(&[&on_a_line[..], &["--suggest", "const SLOW_MILLIS = 900;"]].concat())
        .success();
    env
}

struct Audit {
    browser: Browser,
    axe: String,
    faults: Vec<String>,
}

impl Audit {
    fn start(dashboard: &Dashboard<'_>) -> Option<Self> {
        let axe = tool("accessibility", "npm/node_modules/axe-core/axe.min.js")?;
        Some(Self {
            browser: dashboard.browser()?,
            axe: fs::read_to_string(axe).unwrap(),
            faults: Vec::new(),
        })
    }

    /// Opens `path`, and checks it once `ready` is there.
    fn page(&mut self, path: &str, ready: &str) {
        self.browser.goto(path);
        self.state(path, ready);
    }

    /// Checks the page as it is, in both colour schemes at both widths.
    fn state(&mut self, name: &str, ready: &str) {
        let browser = &self.browser;
        browser.wait_for(ready);
        if browser.eval("typeof axe") == "undefined" {
            browser.devtools("Runtime.evaluate", json!({ "expression": self.axe }));
        }
        // Only colours differ between the schemes.
        let (all, colours) = ("", "runOnly: ['color-contrast', 'link-in-text-block'],");
        for (width, scheme, rules) in [
            (390, "light", all),
            (390, "dark", colours),
            (1440, "dark", all),
            (1440, "light", colours),
        ] {
            browser.resize(width, 900);
            browser.colour_scheme(scheme);
            let found = browser.eval(&format!(
                "new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))
                    .then(() => axe.run({{ {rules} preload: false, resultTypes: ['violations'] }}))
                    .then(({{ violations }}) => violations.flatMap(({{ id, nodes }}) => nodes
                        .filter(node => ['serious', 'critical'].includes(node.impact))
                        .map(node => `${{id}} at ${{node.target}}: ${{node.failureSummary}}`))
                        .concat(document.documentElement.scrollWidth > innerWidth ? ['it scrolls sideways'] : []))"
            ));
            let found = found.as_array().unwrap().iter();
            (self.faults)
                .extend(found.map(|fault| {
                    format!("{name}, {width}, {scheme}: {}", fault.as_str().unwrap())
                }));
        }
    }

    /// Checks what `open` opens over the page, and closes it.
    fn over(&mut self, ready: &str, open: impl FnOnce(&Browser)) {
        open(&self.browser);
        self.state(ready, ready);
        self.browser.press(Key::Escape);
        self.browser.wait_gone(ready);
    }

    /// Checks that Tab reaches every control of the page, and that each shows the focus.
    fn tab_through(&mut self, path: &str) {
        self.browser.goto(path);
        self.browser
            .wait("!document.body.dataset.task || document.querySelector('#findings > *')");
        let controls = self.browser.eval(
            "(window.left = new Set([...document.querySelectorAll('a[href], button, summary, textarea, select, input:not([type=radio])')]
                .filter(it => it.checkVisibility({ visibilityProperty: true }) && !it.disabled)),
              addEventListener('focusin', ({ target }) => [null, '::after'].some(part => getComputedStyle(target, part).outlineStyle !== 'none') && left.delete(target)),
              left.size + document.querySelectorAll('[tabindex]').length)",
        );
        let tab = char::from(Key::Tab).to_string();
        self.browser
            .keys(&tab.repeat(controls.as_u64().unwrap() as usize + 5));
        let left = self
            .browser
            .eval("[...left].filter(it => it.isConnected).map(it => it.outerHTML)");
        let left = left.as_array().unwrap().iter();
        (self.faults).extend(left.map(|control| format!("{path}: Tab does not show {control}")));
    }

    #[track_caller]
    fn finish(self) {
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
    }
}

#[test]
fn a_task_s_tabs_have_no_serious_fault() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let Some(mut audit) = Audit::start(&dashboard) else {
        return;
    };
    for tab in ["", "/verify", "/regions", "/turns", "/accept"] {
        let path = format!("/tasks/slow-services{tab}");
        audit.page(&path, "#findings > *");
        audit.tab_through(&path);
    }
    audit.browser.click("#accept-options summary");
    audit.state("the accept's options", "#accept-options[open]");
    audit.page("/tasks/broken/accept", "#refusal");
    audit.page("/tasks/time-ago", "#ended");
    audit.page("/tasks/later", "#start");
    env.lazy(&["start", "working"]).success();
    audit.page("/tasks/working", "#so-far details");
    env.lazy(&["stop", "working"]).success();
    audit.finish();
}

#[test]
fn the_changes_page_and_what_opens_over_it_have_no_serious_fault() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let Some(mut audit) = Audit::start(&dashboard) else {
        return;
    };
    audit.page("/tasks/slow-services/changes", "#diff.ready .thread");
    audit.page("/tasks/move-duration/changes", "#diff.ready [data-fold]");
    audit.page("/tasks/uptime-decimal/changes", "#diff.ready .finding");
    audit.over("#finder[open] #found a", |browser| browser.keys("tup"));
    audit.over("#picker[open] a", |browser| browser.keys("V"));
    audit.over("dialog.help", |browser| browser.keys("?"));
    audit.over("#menu[open]", |browser| browser.keys("."));
    for form in [
        "hand-over",
        "retarget",
        "worktree",
        "attach",
        "markdown",
        "close",
    ] {
        audit.over("dialog.form", |browser| {
            browser.click("#menu summary");
            browser.click(&format!("#menu [data-dialog$={form}]"));
        });
    }
    audit.browser.goto("/tasks/slow-services");
    audit.over(".lightbox", |browser| browser.click("#screenshots a"));
    audit.finish();
}

#[test]
fn the_pages_of_no_task_have_no_serious_fault() {
    let env = project();
    let dashboard = Dashboard::start(&env);
    let Some(mut audit) = Audit::start(&dashboard) else {
        return;
    };
    for path in ["/", "/new"] {
        audit.tab_through(path);
    }
    for path in [
        "/?q=nothing",
        "/?show=ended",
        "/new",
        "/new?from=list",
        "/new?from=branch",
        "/",
    ] {
        audit.page(path, "main h1");
    }
    audit.over("dialog[open] [role=option]", |browser| {
        browser.chord(Key::Control, 'k')
    });
    audit.page("/tasks/slow-service", "[data-error] [data-remedy=see_task]");
    let errors = audit.browser.take_errors();
    assert!(
        errors.iter().all(|error| error.contains("status of 404")),
        "{errors:?}"
    );
    audit.browser.goto("/");
    audit.browser.click("#menu summary");
    audit.browser.click("#sign-out");
    audit.state("signed out", "body:not([data-person]) h1");
    audit.finish();
}

/// Chromium cannot show these faults.
#[test]
fn the_styles_and_scripts_use_nothing_that_safari_lacks() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lazy-web/assets");
    let folders = [assets.join("changes"), assets.join("inbox"), assets]
        .map(|folder| fs::read_dir(folder).unwrap());
    for path in folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
    {
        let text = fs::read_to_string(&path).unwrap();
        let prefixed = text.matches("-webkit-user-select:").count();
        assert_eq!(
            text.matches("user-select:").count(),
            2 * prefixed,
            "{path:?}"
        );
        for lacked in [
            "scrollend",
            "requestIdleCallback",
            "anchor-name",
            "closedby",
            "scheduler.",
        ] {
            assert!(!text.contains(lacked), "{path:?} has {lacked}");
        }
    }
}

#[test]
fn the_cards_of_a_pull_request_and_a_second_opinion_have_no_serious_fault() {
    let f = Forged::new(Kind::Gitlab).unwrap();
    let env = &f.env;
    let script = r#"[ -e "$OUT/review.released" ] && exit 1
        call lazy_comment '{"file":"a.txt","line":1,"body":"A point.","severity":"high"}'
        hold review; echo 'Fix it first.'"#;
    let agent = env.script_agent(
        script,
        "[forge]\nkind = 'gitlab'\n[git]\npull_interval = 0\n",
    );
    let worktree = env.task("t", &[("a.txt", "changed\n")]);
    let dashboard = Dashboard::start(env);
    let Some(mut audit) = Audit::start(&dashboard) else {
        return;
    };
    audit.page("/tasks/t", "#publish");

    env.lazy(&["publish", "t"]).success();
    let head = f.pull(1).head;
    for (job, state) in [
        ("lint", "success"),
        ("test", "failure"),
        ("docs", "pending"),
    ] {
        f.status(&head, job, state);
    }
    f.comment(1, "Why this?");
    env.lazy(&["pull"]).success();
    let review = ["review", "t", "--agent", "custom"];
    env.lazy(&review).success();
    agent.await_hold("review");
    audit.page(
        "/tasks/t",
        "main:has(#pull-request .jobs) #opinion .running",
    );
    agent.release("review");
    audit.state("a finished review", "#opinion .prose");
    audit.tab_through("/tasks/t");

    env.commit(&worktree, &[("b.txt", "later\n")]);
    env.lazy(&[&review[..], &["--wait"]].concat());
    audit.page("/tasks/t", "#opinion .message.bad");
    audit.finish();
}
