//! Real Chromium, through chromedriver. Every helper blocks, and waits for what it needs.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::{ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::Client;
use crate::common::{program, wait_until};

const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP review.example.com 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/// Keeps the next click from all but what a selector matches. `clickMissed` ends that.
const WATCH_CLICK: &str = "selector => {
    const watch = new AbortController();
    let hit = false;
    const check = event => {
        // chromedriver chooses an option by sending the events to its list.
        const { target } = event;
        if (target.closest(selector) || (target.options && target.querySelector(selector))) {
            hit = event.type === 'click';
            if (hit) watch.abort();
        } else {
            event.preventDefault();
            event.stopImmediatePropagation();
        }
    };
    for (const type of ['pointerdown', 'mousedown', 'click']) {
        addEventListener(type, check, { capture: true, signal: watch.signal });
    }
    window.clickMissed = () => (watch.abort(), !hit);
}";

/// chromedriver and all that it started, which are ended when this is dropped.
struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// When it is dropped, an error in its console fails the test, as a breach of the CSP is.
pub struct Browser {
    /// Where the pages are, with no slash at its end.
    pub url: String,
    pub client: fantoccini::Client,
    pub runtime: Runtime,
    /// For the commands that are Chromium's own.
    session: Client,
    _driver: Driver,
    _home: TempDir,
}

impl Browser {
    /// A browser of its own, 1440 by 900, for the pages at `url`. Without one, the suite is skipped.
    pub fn open(url: &str) -> Option<Self> {
        let (chromium, chromedriver) = (
            program("browser", "chromium")?,
            program("browser", "chromedriver")?,
        );
        let home = tempfile::tempdir().unwrap();
        let mut command = Command::new(chromedriver);
        command
            .arg("--port=0")
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("HOME", home.path())
            .env("TMPDIR", home.path())
            .env("TZ", "UTC")
            .process_group(0);
        let mut driver = Driver(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let mut said = BufReader::new(driver.0.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let port = said.find_map(|line| {
            line.split_once("successfully on port ")
                .map(|(_, port)| port.replace('.', ""))
        });
        let address = format!("http://127.0.0.1:{}", port.expect("chromedriver starts"));
        std::thread::spawn(move || said.count());

        let flags: Vec<_> = FLAGS
            .into_iter()
            .chain(geteuid().is_root().then_some("--no-sandbox"))
            .collect();
        let capabilities = json!({
            // For the proxy's certificate, which a test signs itself.
            "acceptInsecureCerts": true,
            "goog:chromeOptions": { "binary": chromium, "args": flags },
            "goog:loggingPrefs": { "browser": "SEVERE" },
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let (client, id) = runtime.block_on(async {
            let mut builder = ClientBuilder::new(HttpConnector::new());
            let builder = builder.capabilities(capabilities.as_object().unwrap().clone());
            let client = builder.connect(&address).await.unwrap();
            let id = client.session_id().await.unwrap().unwrap();
            (client, id)
        });
        let session = Client::new(&format!("{address}/session/{id}"));
        let browser = Self {
            url: url.into(),
            client,
            runtime,
            session,
            _driver: driver,
            _home: home,
        };
        browser.resize(1440, 900);
        Some(browser)
    }

    /// A browser that has followed a sign-in link.
    pub fn sign_in(link: &str) -> Option<Self> {
        let mut browser = Self::open("")?;
        browser.follow(link);
        Some(browser)
    }

    /// Follows a sign-in link to the page that it opens, and takes the pages to be there.
    pub fn follow(&mut self, link: &str) {
        self.runtime.block_on(self.client.goto(link)).unwrap();
        self.wait_for("body[data-person]");
        let url = self.eval("location.origin + document.body.dataset.base");
        self.url = url.as_str().unwrap().into();
    }

    /// Opens a path of the pages.
    pub fn goto(&self, path: &str) {
        self.runtime
            .block_on(self.client.goto(&format!("{}{path}", self.url)))
            .unwrap();
    }

    pub fn reload(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    /// The value of a JavaScript expression, once it has settled if it is a promise.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        self.try_eval(expression).unwrap()
    }

    fn try_eval(&self, expression: &str) -> Result<Value, Box<fantoccini::error::CmdError>> {
        self.runtime
            .block_on(
                self.client
                    .execute(&format!("return ({expression})"), Vec::new()),
            )
            .map_err(Box::new)
    }

    /// Waits until a JavaScript expression is truthy.
    #[track_caller]
    pub fn wait(&self, condition: &str) {
        wait_until(condition, || {
            self.try_eval(&format!("!!({condition})"))
                .is_ok_and(|holds| holds == true)
        });
    }

    #[track_caller]
    pub fn wait_for(&self, selector: &str) {
        self.wait(&format!(
            "document.readyState === 'complete' && document.querySelector({})",
            json!(selector)
        ));
    }

    #[track_caller]
    pub fn wait_gone(&self, selector: &str) {
        self.wait(&format!("!document.querySelector({})", json!(selector)));
    }

    /// Waits until something that matches `selector` shows `text`.
    #[track_caller]
    pub fn wait_text(&self, selector: &str, text: &str) {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        self.wait(&format!(
            "{all}.some(found => found.innerText.includes({}))",
            json!(text)
        ));
    }

    /// Waits until the page's path, query and fragment end with `ending`.
    #[track_caller]
    pub fn wait_at(&self, ending: &str) {
        self.wait(&format!(
            "document.readyState === 'complete' && location.href.endsWith({})",
            json!(ending)
        ));
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.wait_for(selector);
        let text = self.eval(&format!(
            "document.querySelector({}).innerText",
            json!(selector)
        ));
        text.as_str().unwrap().into()
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.eval(&format!(
            "document.querySelectorAll({}).length",
            json!(selector)
        ))
        .as_u64()
        .unwrap()
    }

    /// Clicks with the mouse, once the element is there and nothing covers it. A click that misses,
    /// because the page moved under the pointer, does nothing and is made again.
    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.wait_for(selector);
        let click = async || {
            self.client
                .find(Locator::Css(selector))
                .await?
                .click()
                .await
        };
        let quoted = json!(selector);
        // chromedriver does not scroll to what is in view but under the sticky header.
        let uncover =
            format!("document.querySelector({quoted})?.scrollIntoView({{ block: 'center' }})");
        wait_until(&format!("{selector} can be clicked"), || {
            let sent = self.try_eval(&format!("({WATCH_CLICK})({quoted})")).is_ok()
                && self.runtime.block_on(click()).is_ok();
            // Only a click that hit can have opened another page.
            let missed = (self.try_eval("window.clickMissed?.()")).is_ok_and(|it| it == true);
            if !sent {
                let _ = self.try_eval(&uncover);
            }
            sent && !missed
        });
    }

    /// Presses each key in turn, at whatever has the focus. [`fantoccini::key::Key`] has the special ones.
    pub fn keys(&self, keys: &str) {
        let presses = keys
            .chars()
            .flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        self.perform(presses);
    }

    pub fn press(&self, key: impl Into<char>) {
        self.keys(&key.into().to_string());
    }

    /// Presses `key` while `modifier` is held.
    pub fn chord(&self, modifier: impl Into<char>, key: impl Into<char>) {
        let keys = [modifier.into(), key.into()];
        let down = keys.map(|value| KeyAction::Down { value });
        self.perform(
            down.into_iter()
                .chain(keys.map(|value| KeyAction::Up { value })),
        );
    }

    fn perform(&self, actions: impl Iterator<Item = KeyAction>) {
        let actions = actions.fold(KeyActions::new("keyboard".into()), KeyActions::then);
        self.runtime
            .block_on(self.client.perform_actions(actions))
            .unwrap();
    }

    /// Clicks a field, and types into it.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.click(selector);
        self.keys(text);
    }

    pub fn clipboard(&self) -> Value {
        self.devtools(
            "Browser.grantPermissions",
            json!({ "permissions": ["clipboardReadWrite"] }),
        );
        self.eval("navigator.clipboard.readText()")
    }

    /// Sets the size of the viewport.
    pub fn resize(&self, width: u32, height: u32) {
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// `light` or `dark`.
    pub fn colour_scheme(&self, scheme: &str) {
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        self.devtools("Emulation.setEmulatedMedia", features);
    }

    pub fn screenshot(&self, path: impl AsRef<Path>) {
        std::fs::write(
            path,
            self.runtime.block_on(self.client.screenshot()).unwrap(),
        )
        .unwrap();
    }

    pub fn devtools(&self, command: &str, params: Value) -> Value {
        let reply = self.session.post(
            "/goog/cdp/execute",
            json!({ "cmd": command, "params": params }),
        );
        reply.ok().json()["value"].take()
    }

    /// Takes the errors that the console has gathered, for a test that expects some. A request that
    /// was refused with a 4xx status does not count as an error, nor does one to a dashboard that
    /// has stopped.
    pub fn take_errors(&self) -> Vec<String> {
        let log = self
            .session
            .post("/se/log", json!({ "type": "browser" }))
            .ok()
            .json();
        let messages = log["value"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["message"].as_str().unwrap());
        let expected = [
            "status of 401",
            "status of 403",
            "status of 413",
            "status of 422",
            "net::ERR_CONNECTION_",
        ];
        messages
            .filter(|message| !expected.iter().any(|words| message.contains(words)))
            .map(Into::into)
            .collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let errors = self.take_errors();
        if std::thread::panicking() {
            let page =
                self.try_eval("location.href + '\\n' + document.body.innerText.slice(0, 3000)");
            eprintln!(
                "console: {errors:#?}\npage: {}",
                page.unwrap_or_default().as_str().unwrap_or_default()
            );
            return;
        }
        let _ = self.runtime.block_on(self.client.clone().close());
        assert!(errors.is_empty(), "the console has errors: {errors:#?}");
    }
}
