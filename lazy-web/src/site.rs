//! The address at which people reach `lazy dashboard`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::str::FromStr;

use axum::http::Uri;
use axum::http::uri::Authority;
use lazy_core::TaskCode;

use crate::urls::Urls;

/// A URL with no query. It is shared with the `lazy` binary, and is not public API.
#[derive(Clone, Debug)]
pub struct Site {
    pub(crate) https: bool,
    /// As a browser writes it in `Host`: in lower case, and without the scheme's own port.
    pub(crate) authority: Authority,
    pub(crate) urls: Urls,
}

/// The text cannot be a dashboard's URL.
#[derive(Debug, thiserror::Error)]
#[error("give a URL such as https://review.example.com or https://example.com/lazy")]
pub struct InvalidSite;

impl Site {
    /// The port that is tried first.
    pub const DEFAULT_PORT: u16 = 7420;

    /// The link that exchanges `secret` for a session, and then opens `task` or the inbox.
    pub fn link(&self, secret: &str, task: Option<&TaskCode>) -> String {
        let task = task.map(|code| format!("/{code}")).unwrap_or_default();
        format!("{self}/sign-in/{secret}{task}")
    }

    /// The port, if this is an address of this machine with no proxy in front.
    pub fn local_port(&self) -> Option<u16> {
        self.authority
            .port_u16()
            .filter(|_| !self.https && self.is_loopback())
    }

    /// Whether the cookie would cross a network in the clear.
    pub fn is_exposed(&self) -> bool {
        !self.https && !self.is_loopback()
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let host = self.authority.host().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

impl FromStr for Site {
    type Err = InvalidSite;

    fn from_str(given: &str) -> Result<Self, InvalidSite> {
        let uri: Uri = given.trim().parse().map_err(|_| InvalidSite)?;
        let (https, usual_port) = match uri.scheme_str() {
            Some("https") => (true, ":443"),
            Some("http") => (false, ":80"),
            _ => return Err(InvalidSite),
        };
        let host = uri
            .authority()
            .ok_or(InvalidSite)?
            .as_str()
            .to_ascii_lowercase();
        if given.contains(['?', '#', '@', '%']) {
            return Err(InvalidSite);
        }
        let authority = host
            .strip_suffix(usual_port)
            .unwrap_or(&host)
            .parse()
            .map_err(|_| InvalidSite)?;
        Ok(Self {
            https,
            authority,
            urls: Urls::under(uri.path()),
        })
    }
}

impl From<SocketAddr> for Site {
    fn from(address: SocketAddr) -> Self {
        let plain = SocketAddr::new(address.ip(), address.port());
        format!("http://{plain}")
            .parse()
            .expect("an address and a port make a URL")
    }
}

impl Default for Site {
    fn default() -> Self {
        SocketAddr::from((Ipv4Addr::LOCALHOST, Self::DEFAULT_PORT)).into()
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.https { "https" } else { "http" };
        write!(f, "{scheme}://{}{}", self.authority, self.urls.base())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_kept_as_a_browser_writes_it() {
        let site: Site = " https://Example.com:443/lazy/ ".parse().unwrap();
        assert_eq!(site.link("s", None), "https://example.com/lazy/sign-in/s");
        for bad in [
            "example.com",
            "ftp://example.com",
            "https://a@example.com",
            "https://example.com/?a",
        ] {
            assert!(bad.parse::<Site>().is_err(), "{bad}");
        }
    }

    #[test]
    fn plain_http_is_exposed_unless_it_stays_on_this_machine() {
        let exposed = |url: &str| url.parse::<Site>().unwrap().is_exposed();
        assert!(exposed("http://example.com"));
        assert!(
            !exposed("https://example.com")
                && !exposed("http://[::1]:1")
                && !exposed("http://localhost:1")
        );
    }
}
