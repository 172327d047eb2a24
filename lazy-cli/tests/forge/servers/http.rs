//! As much HTTP as the fakes need: one request on each connection, so that a test can cut it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use percent_encoding::percent_decode_str;
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As it was sent, without its query.
    pub path: String,
    pub raw_query: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8().unwrap().into()
}

impl Request {
    pub fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok);
        let first = lines.next()?;
        let (method, rest) = first.split_once(' ')?;
        let target = rest.split(' ').next()?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let header = |line: String| {
            let (name, value) = line.split_once(':')?;
            Some((name.to_lowercase(), value.trim().to_owned()))
        };
        let headers: BTreeMap<_, _> = lines.map_while(header).collect();
        let mut body = vec![
            0;
            headers
                .get("content-length")
                .map_or(0, |it| it.parse().unwrap())
        ];
        reader.read_exact(&mut body).ok()?;
        Some(Self {
            method: method.into(),
            path: path.into(),
            raw_query: query.into(),
            headers,
            body,
        })
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn query(&self) -> BTreeMap<String, String> {
        let pairs = self
            .raw_query
            .split('&')
            .filter_map(|it| it.split_once('='));
        pairs
            .map(|(name, value)| (name.into(), decode(value)))
            .collect()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The page of `items` that it asks for, and the number of the next one.
    pub fn page(&self, items: Vec<Value>) -> (Value, Option<usize>) {
        let number = self.query().get("page").map_or(1, |it| it.parse().unwrap());
        let next = (items.len() > number * 2).then_some(number + 1);
        (
            items.into_iter().skip((number - 1) * 2).take(2).collect(),
            next,
        )
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn text(status: u16, text: impl Into<Vec<u8>>) -> Self {
        let (headers, body) = (Vec::new(), text.into());
        Self {
            status,
            headers,
            body,
        }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::text(status, body.to_string()).with("Content-Type: application/json")
    }

    pub fn with(mut self, header: impl Into<String>) -> Self {
        self.headers.push(header.into());
        self
    }

    /// The client may be gone.
    pub fn write(&self, mut stream: &TcpStream) {
        let headers = String::from_iter(self.headers.iter().map(|it| format!("{it}\r\n")));
        let (status, length) = (self.status, self.body.len());
        let head = format!(
            "HTTP/1.1 {status} Fake\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
        );
        let _ = stream.write_all(&[head.as_bytes(), &self.body].concat());
    }
}
