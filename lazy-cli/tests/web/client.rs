//! A plain HTTP client, which sends what the pages' script sends.

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    pub url: String,
    headers: HeaderMap,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub text: String,
}

impl Client {
    /// A client of the pages at `url` that is not signed in.
    pub fn new(url: &str) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None);
        Self {
            agent: config.build().into(),
            url: url.into(),
            headers: HeaderMap::new(),
        }
    }

    #[track_caller]
    pub fn sign_in(link: &str) -> Self {
        let (url, secret) = link.split_once("/sign-in/").unwrap();
        let client = Self::new(url);
        let reply = client.get(&format!("/sign-in/{secret}")).ok();
        let cookie = reply.header("set-cookie").split(';').next().unwrap();
        client
            .with("cookie", cookie)
            .with("x-lazy-token", reply.attribute("data-token"))
    }

    /// The same client, which also sends this header.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    pub fn without(&self, name: &str) -> Self {
        let mut client = self.clone();
        client.headers.remove(name);
        client
    }

    pub fn sends(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, &body.to_string())
    }

    pub fn send(&self, method: &str, path: &str, body: &str) -> Reply {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        request.headers_mut().unwrap().extend(self.headers.clone());
        let response = match body {
            "" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(
                request
                    .header("content-type", "application/json")
                    .body(body)
                    .unwrap(),
            ),
        };
        let (parts, mut body) = response.unwrap().into_parts();
        let bytes = body.with_config().read_to_vec().unwrap();
        let text = String::from_utf8_lossy(&bytes).into();
        Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            bytes,
            text,
        }
    }
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 200, "{}", self.text);
        self
    }

    /// Its status, and the code of its JSON error.
    #[track_caller]
    pub fn refusal(&self) -> String {
        format!(
            "{} {}",
            self.status,
            self.json()["error"]["code"].as_str().unwrap_or("none")
        )
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text)
            .unwrap_or_else(|error| panic!("{error}: {} {}", self.status, self.text))
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// The value of the page's first attribute of this name.
    #[track_caller]
    pub fn attribute(&self, name: &str) -> &str {
        self.text
            .split_once(&format!(" {name}=\""))
            .unwrap()
            .1
            .split('"')
            .next()
            .unwrap()
    }
}
