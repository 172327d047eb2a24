//! Requests to a forge's API: the token, time limits, pages, rate limits and errors.

use std::collections::HashMap;
use std::io::{self, Read};
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use lazy_core::internal::adapter::{ForgeKind, Output, PortError, PortResult, text};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use ureq::http::{HeaderMap, HeaderValue, Method, Request, Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::address::Address;
use super::token::{self, Token};
use crate::adapters::git::Repository;
use crate::adapters::trace::Timer;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: u64 = 32 << 20;
const MAX_PAGES: usize = 100;
const MAX_REDIRECTS: usize = 3;
const LOG_TAIL_BYTES: usize = 32 << 10;
const MAX_CACHED_BYTES: usize = 16 << 20;

/// What keeps a process that pulls again and again within the rate limits.
#[derive(Default)]
pub struct History {
    /// For each host that has reported a rate limit, when that ends.
    limited_until: HashMap<String, Instant>,
    /// The last reply from each URL. GitHub does not count a request that finds it unchanged.
    replies: HashMap<String, Reply>,
    cached_bytes: usize,
}

pub struct Client {
    pub address: Address,
    agent: Agent,
    repository: Arc<Repository>,
    token: OnceLock<Option<Token>>,
    history: Arc<Mutex<History>>,
}

#[derive(Clone, Copy)]
struct Call<'a> {
    method: &'a Method,
    body: Option<&'a Value>,
    etag: Option<&'a str>,
    /// Only a log may be on another host.
    is_log: bool,
}

/// An answer of any status, with the token taken out of its text.
#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    text: String,
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The forge's explanation of a failure.
    pub fn words(&self) -> String {
        fn collect(value: &Value, words: &mut Vec<String>) {
            match value {
                Value::String(text) => words.push(text.clone()),
                Value::Array(items) => items.iter().for_each(|item| collect(item, words)),
                Value::Object(fields) => {
                    let keys = ["message", "error", "error_description", "errors", "base"];
                    let found = keys.into_iter().filter_map(|key| fields.get(key));
                    found.for_each(|field| collect(field, words));
                }
                _ => {}
            }
        }
        let mut words = Vec::new();
        collect(
            &serde_json::from_str(&self.text).unwrap_or_default(),
            &mut words,
        );
        match text::single_spaced(&words.join(": ")).as_str() {
            "" => format!("HTTP status {}", self.status),
            words => text::visible(&text::shorten(words.trim_end_matches('.'), 500)).into(),
        }
    }

    fn number(&self, name: &str) -> Option<u64> {
        header(&self.headers, name)?.trim().parse().ok()
    }

    /// How long to wait, if this reports a rate limit.
    fn retry_after(&self) -> Option<Duration> {
        let is_used_up = self.number("x-ratelimit-remaining") == Some(0);
        let given = self.number("retry-after");
        let says_so = || self.words().to_lowercase().contains("rate limit");
        let is_limit = self.status == 429
            || self.status == 403 && (is_used_up || given.is_some() || says_so());
        let now = u64::try_from(jiff::Timestamp::now().as_second()).unwrap_or_default();
        let reset = self.number("x-ratelimit-reset").filter(|_| is_used_up);
        let seconds = given.or(reset.map(|at| at.saturating_sub(now)));
        is_limit.then(|| Duration::from_secs(seconds.unwrap_or(60).clamp(1, 3600)))
    }

    /// Whether a page follows, once `seen` items have been read.
    fn has_more(&self, seen: usize) -> bool {
        let links = header(&self.headers, "link").unwrap_or_default();
        links.contains("rel=\"next\"")
            || self.number("x-next-page").is_some()
            || self.number("x-total-count") > Some(seen as u64)
    }
}

/// The scheme, host and port of a URL.
fn origin(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    Some(format!("{}://{}", uri.scheme()?, uri.authority()?).to_ascii_lowercase())
}

impl Client {
    pub fn new(
        address: Address,
        repository: Arc<Repository>,
        history: Arc<Mutex<History>>,
    ) -> Self {
        #[expect(
            deprecated,
            reason = "the other provider, aws-lc, takes minutes to compile"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        // The platform's roots include a company's own authority.
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        let mut config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            // A request on a connection that the server has closed meanwhile would fail.
            .max_idle_age(Duration::from_secs(2))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(TIMEOUT))
            .user_agent(concat!("lazy/", env!("CARGO_PKG_VERSION")));
        let ip = address.host.trim_matches(['[', ']']).parse::<IpAddr>();
        if address.host == "localhost" || ip.is_ok_and(|ip| ip.is_loopback()) {
            config = config.proxy(None);
        }
        Self {
            address,
            agent: config.build().new_agent(),
            repository,
            token: OnceLock::new(),
            history,
        }
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn token(&self) -> Option<&Token> {
        let find = || Token::find(&self.address, &self.repository);
        self.token.get_or_init(find).as_ref()
    }

    pub fn has_token(&self, bytes: &[u8]) -> bool {
        self.token().is_some_and(|token| token.is_in(bytes))
    }

    fn without_token(&self, text: &str) -> String {
        (self.token()).map_or_else(|| text.into(), |token| token.hide_in(text))
    }

    /// One request. It has the token only if `url` is on the API's own host and port.
    fn exchange(&self, call: Call<'_>, url: &str) -> PortResult<Response<Body>> {
        let Call { method, body, .. } = call;
        let _timer = Timer::start("forge", method.as_str());
        let mut request = Request::builder().method(method).uri(url);
        if let Some(etag) = call.etag {
            request = request.header("if-none-match", etag);
        }
        if origin(url) == origin(&self.address.api()) {
            request = match self.address.kind {
                ForgeKind::Github => request
                    .header("accept", "application/vnd.github+json")
                    .header("x-github-api-version", "2022-11-28"),
                ForgeKind::Gitlab | ForgeKind::Gitea => request,
            };
            if let Some(token) = self.token() {
                let mut value = HeaderValue::from_str(&token.header())
                    .map_err(|_| self.unauthorized("The token has characters that no token has"))?;
                value.set_sensitive(true);
                request = request.header("authorization", value);
            }
        }
        let sent = match body {
            Some(body) => (request.header("content-type", "application/json"))
                .body(body.to_string())
                .map(|request| self.agent.run(request)),
            None => request.body(()).map(|request| self.agent.run(request)),
        };
        let response = sent.map_err(ureq::Error::from).flatten();
        response.map_err(|error| self.no_reply(method, &error))
    }

    /// Follows the redirects of a renamed repository, and of a log.
    fn open(&self, call: Call<'_>, path: &str) -> PortResult<Response<Body>> {
        let until = self
            .history()
            .limited_until
            .get(&self.address.host)
            .copied();
        if let Some(wait) = until.and_then(|it| it.checked_duration_since(Instant::now())) {
            return Err(self.rate_limited(wait));
        }
        let mut url = format!("{}/{path}", self.address.api());
        for _ in 0..MAX_REDIRECTS {
            let response = self.exchange(call, &url)?;
            if !matches!(response.status().as_u16(), 301 | 302 | 307 | 308) {
                return Ok(response);
            }
            let location = header(response.headers(), "location").map(String::from);
            match self.address.link(location) {
                Some(next) if call.is_log || origin(&next) == origin(&url) => url = next,
                _ => break,
            }
        }
        let Address { host, remote, .. } = &self.address;
        let message = format!(
            "{host} redirected the request to another address. If the repository has moved, run `git remote set-url {remote} URL`."
        );
        Err(PortError::new("forge-failed", message))
    }

    fn read(&self, method: &Method, response: Response<Body>) -> PortResult<Reply> {
        let (head, body) = response.into_parts();
        let bytes = body.into_with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        let bytes = bytes.map_err(|error| self.no_reply(method, &error))?;
        let reply = Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            text: self.without_token(&String::from_utf8_lossy(&bytes)),
        };
        let Some(wait) = reply.retry_after() else {
            return Ok(reply);
        };
        self.history()
            .limited_until
            .insert(self.address.host.clone(), Instant::now() + wait);
        Err(self.rate_limited(wait))
    }

    /// Sends a request to `path` below the repository. Of the statuses, only a rate limit is an error.
    pub fn send(&self, method: Method, path: &str, body: Option<&Value>) -> PortResult<Reply> {
        let url = format!("{}/{path}", self.address.api());
        let is_cached = method == Method::GET && self.address.kind == ForgeKind::Github;
        let earlier = self
            .history()
            .replies
            .get(&url)
            .filter(|_| is_cached)
            .cloned();
        let call = Call {
            method: &method,
            body,
            etag: earlier.as_ref().and_then(|it| header(&it.headers, "etag")),
            is_log: false,
        };
        let reply = self.read(&method, self.open(call, path)?)?;
        if let Some(earlier) = earlier.filter(|_| reply.status == 304) {
            return Ok(earlier);
        }
        // A full last page does not change when another page comes to follow it.
        let is_full_page = || {
            let items = serde_json::from_str::<Vec<IgnoredAny>>(&reply.text);
            items.is_ok_and(|items| items.len() >= 100)
        };
        if is_cached && reply.status == 200 && !is_full_page() {
            let mut history = self.history();
            if history.cached_bytes > MAX_CACHED_BYTES {
                (history.replies, history.cached_bytes) = Default::default();
            }
            history.cached_bytes += reply.text.len();
            history.replies.insert(url, reply.clone());
        }
        Ok(reply)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> PortResult<T> {
        self.parse(&self.send(Method::GET, path, None)?)
    }

    pub fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &Value,
    ) -> PortResult<T> {
        self.parse(&self.send(method, path, Some(body))?)
    }

    /// The items of every page. The pages are asked for by number, so no link in a reply is followed.
    pub fn list<Page: DeserializeOwned, T>(
        &self,
        path: &str,
        items_of: impl Fn(Page) -> Vec<T>,
    ) -> PortResult<Vec<T>> {
        let size = match self.address.kind {
            ForgeKind::Github | ForgeKind::Gitlab => "per_page=100",
            ForgeKind::Gitea => "limit=50",
        };
        let (mut all, joint) = (Vec::new(), if path.contains('?') { '&' } else { '?' });
        for page in 1..=MAX_PAGES {
            let reply = self.send(
                Method::GET,
                &format!("{path}{joint}{size}&page={page}"),
                None,
            )?;
            let items = items_of(self.parse(&reply)?);
            let is_last = items.is_empty() || !reply.has_more(all.len() + items.len());
            all.extend(items);
            if is_last {
                return Ok(all);
            }
        }
        let message = format!(
            "{} has more than the limit of {MAX_PAGES} pages of comments, jobs or pull requests. Read them on the forge.",
            self.address.host
        );
        Err(PortError::new("over-limit", message))
    }

    /// The items of every page, where a page is a list. Gitea writes an empty one as `null`.
    pub fn all<T: DeserializeOwned>(&self, path: &str) -> PortResult<Vec<T>> {
        self.list(path, Option::<Vec<T>>::unwrap_or_default)
    }

    /// The end of a log of any length. `None` if it is gone, or the token may not read it.
    pub fn tail(&self, path: &str) -> PortResult<Option<Output>> {
        let call = Call {
            method: &Method::GET,
            body: None,
            etag: None,
            is_log: true,
        };
        let response = self.open(call, path)?;
        if !response.status().is_success() {
            let reply = self.read(&Method::GET, response)?;
            return match reply.status {
                403 | 404 | 410 => Ok(None),
                _ => Err(self.failure(&reply)),
            };
        }
        let (mut log, mut tail) = (response.into_body().into_reader(), Vec::new());
        loop {
            let read = log
                .by_ref()
                .take(LOG_TAIL_BYTES as u64)
                .read_to_end(&mut tail);
            if read.map_err(|error| self.no_reply(&Method::GET, &error.into()))? == 0 {
                let text = self.without_token(&String::from_utf8_lossy(&tail));
                return Ok(Some(Output::from(text.as_bytes())));
            }
            tail.drain(..tail.len().saturating_sub(LOG_TAIL_BYTES));
        }
    }

    fn parse<T: DeserializeOwned>(&self, reply: &Reply) -> PortResult<T> {
        if !reply.is_success() {
            return Err(self.failure(reply));
        }
        serde_json::from_str(&reply.text).map_err(|error| self.unexpected(&error.to_string()))
    }

    pub fn unexpected(&self, what: &str) -> PortError {
        let Address { host, kind, .. } = &self.address;
        let message = format!(
            "The reply of {host} is not what {kind}'s API sends ({}). Check `kind` and `url` under [forge] in lazy.toml.",
            text::visible_line(&text::shorten(what, 200))
        );
        PortError::new("forge-failed", message)
    }

    /// The error for a reply that is no success.
    pub fn failure(&self, reply: &Reply) -> PortError {
        let (Address { host, path, .. }, words) = (&self.address, reply.words());
        match (reply.status, self.token()) {
            (401 | 403, _) => self.unauthorized(&format!("{host} refused the request: {words}")),
            (404, None) => {
                let advice = token::advice(&self.address);
                let message = format!(
                    "{host} has no such pull request in {path}, or shows it only with a token, and lazy found none. {advice}"
                );
                PortError::new("forge-not-found", message)
            }
            (404, Some(Token { source, .. })) => {
                let message = format!(
                    "{host} has no such pull request or branch in {path}, or the token from {source} may not see it: {words}."
                );
                PortError::new("forge-not-found", message)
            }
            (500.., _) => {
                let message = format!("{host} failed: {words}. Try again later.");
                PortError::new("forge-failed", message)
            }
            _ => PortError::new(
                "forge-failed",
                format!("{host} refused the request: {words}."),
            ),
        }
    }

    fn unauthorized(&self, cause: &str) -> PortError {
        let source = match self.token() {
            Some(token) => format!("The token came from {}.", token.source),
            None => "lazy found no token.".into(),
        };
        let advice = token::advice(&self.address);
        PortError::new("forge-auth", format!("{cause}. {source} {advice}"))
    }

    fn rate_limited(&self, wait: Duration) -> PortError {
        let wait = match wait.as_secs() as usize {
            seconds @ ..120 => text::count(seconds.max(1), "second"),
            seconds => text::count(seconds.div_ceil(60), "minute"),
        };
        let host = &self.address.host;
        let message = format!("The rate limit of {host} is used up. Try again in {wait}.");
        PortError::new("forge-rate-limit", message)
    }

    fn no_reply(&self, method: &Method, error: &ureq::Error) -> PortError {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        use ureq::Timeout::{Connect, Resolve};
        let host = &self.address.host;
        let cause = match error {
            ureq::Error::BodyExceedsLimit(_) => return self.unexpected("it is over 32 MiB"),
            ureq::Error::Protocol(error) => return self.unexpected(&error.to_string()),
            ureq::Error::Timeout(step) if !matches!(step, Connect | Resolve) => {
                format!(
                    "{host} did not answer within {} seconds.",
                    TIMEOUT.as_secs()
                )
            }
            ureq::Error::Io(error)
                if [
                    BrokenPipe,
                    ConnectionAborted,
                    ConnectionReset,
                    UnexpectedEof,
                ]
                .contains(&error.kind()) =>
            {
                format!("The connection to {host} was lost before it answered.")
            }
            ureq::Error::Io(error)
                if error.get_ref().is_some_and(|it| it.is::<rustls::Error>()) =>
            {
                let message = format!(
                    "The connection to {host} is not secure ({error}), so nothing was sent. If the server has a certificate authority of its own, add that to your system's."
                );
                return PortError::new("forge-offline", message);
            }
            _ => {
                let message =
                    format!("Could not reach {host} ({error}). Check the network, and try again.");
                return PortError::new("forge-offline", message);
            }
        };
        let next = match *method {
            Method::GET => "Try again.",
            _ => "It may have done what was asked. Try again: lazy first finds out what happened.",
        };
        PortError::new("forge-timeout", format!("{cause} {next}"))
    }
}
