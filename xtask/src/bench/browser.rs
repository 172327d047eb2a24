//! A running Chromium, driven through chromedriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(20);

/// A process that is ended when this is dropped.
pub struct Running(pub Child);

impl Running {
    /// Starts `command`, and returns with it what `find` takes from a line of its output.
    pub fn start(
        command: &mut Command,
        find: impl Fn(&str) -> Option<&str>,
    ) -> Result<(Self, String)> {
        let mut running = Self(
            command
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?,
        );
        let mut lines =
            BufReader::new(running.0.stdout.as_mut().context("stdout is piped")?).lines();
        let found = lines.find_map(|line| find(&line.ok()?).map(String::from));
        Ok((
            running,
            found.with_context(|| format!("{command:?} did not start"))?,
        ))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Browser {
    http: ureq::Agent,
    session: String,
    _driver: Running,
}

impl Browser {
    /// `None` if chromedriver is not installed.
    pub fn start() -> Result<Option<Self>> {
        let Ok(program) = which::which("chromedriver") else {
            return Ok(None);
        };
        let (driver, port) = Running::start(Command::new(program).arg("--port=0"), |line| {
            line.split_once("successfully on port ")?
                .1
                .strip_suffix('.')
        })?;
        let http = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .into();
        let mut browser = Self {
            http,
            session: format!("http://127.0.0.1:{port}/session"),
            _driver: driver,
        };
        let flags = "--headless --disable-gpu --window-size=1440,900 --no-first-run --disable-quic --disable-sync \
                     --disable-background-networking --disable-component-update";
        let args: Vec<&str> = flags
            .split(' ')
            .chain(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .collect();
        let options = json!({"goog:chromeOptions": {"args": args}, "pageLoadStrategy": "none", "timeouts": {"script": 120_000}});
        let started = browser.post("", &json!({"capabilities": {"alwaysMatch": options}}))?;
        browser.session += &format!(
            "/{}",
            started["sessionId"]
                .as_str()
                .context("chromedriver gave no session")?
        );
        Ok(Some(browser))
    }

    /// Goes to `url`, and waits there for `body`, which is run as [`Self::evaluate`] runs it.
    pub fn open(&self, url: &str, body: &str) -> Result<()> {
        self.go(url)?;
        self.wait_at(url, body)
    }

    /// Starts for `url`, and does not wait for it.
    pub fn go(&self, url: &str) -> Result<()> {
        self.post("/url", &json!({"url": url})).map(drop)
    }

    /// Waits for `body`, at an address that ends with `ending`.
    pub fn wait_at(&self, ending: &str, body: &str) -> Result<()> {
        // The script may first run on the page that is being left.
        let left = format!(
            "if (!location.href.endsWith({})) throw new Error('elsewhere');",
            json!(ending)
        );
        let start = Instant::now();
        loop {
            match self.evaluate(&format!("{left} {body}")) {
                Err(_) if start.elapsed() < PATIENCE => sleep(Duration::from_millis(2)),
                done => return done.map(drop),
            }
        }
    }

    /// The value of the body of an async function. It fails if the page is left meanwhile.
    pub fn evaluate(&self, body: &str) -> Result<Value> {
        self.post(
            "/execute/sync",
            &json!({"script": format!("return (async () => {{ {body} }})()"), "args": []}),
        )
    }

    fn post(&self, path: &str, body: &Value) -> Result<Value> {
        let mut response = self
            .http
            .post(format!("{}{path}", self.session))
            .send(body.to_string())?;
        let mut answer: Value = serde_json::from_str(&response.body_mut().read_to_string()?)?;
        ensure!(
            response.status().is_success(),
            "chromedriver: {}",
            answer["value"]["message"]
        );
        Ok(answer["value"].take())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.http.delete(&self.session).call();
    }
}
