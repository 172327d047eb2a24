//! From a remote's URL to its forge: which kind it is, and where its API is.

use std::process::{Command, Stdio};

use lazy_core::internal::adapter::{ForgeKind, ForgeSettings, PortError, PortResult, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use ureq::http::Uri;

/// The characters that are escaped in one segment of a path, or in a query's value.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub fn encode(segment: &str) -> String {
    utf8_percent_encode(segment, ESCAPED).to_string()
}

/// A repository on a forge. It has no `Debug`, because `credential_url` may hold a password.
pub struct Address {
    pub kind: ForgeKind,
    pub remote: String,
    /// In lower case, without a port.
    pub host: String,
    /// The URL of the forge's front page, with no `/` at its end.
    pub root: String,
    /// `OWNER/NAME`. GitLab's groups nest.
    pub path: String,
    /// What git's credential helper is asked about.
    pub credential_url: String,
}

/// The parts of a URL that git would reach over the network.
struct Location {
    /// `None` for SSH and git's own protocol, whose ports are not the API's.
    web_origin: Option<String>,
    host: String,
    path: String,
}

impl Location {
    fn parse(url: &str) -> Option<Self> {
        let uri: Uri = match url.contains("://") {
            true => url.parse().ok()?,
            false => {
                let (host, path) = url.split_once(':').filter(|it| !it.0.contains('/'))?;
                format!("ssh://{host}/{path}").parse().ok()?
            }
        };
        let host = uri.host()?.to_ascii_lowercase();
        let web_origin = match (uri.scheme_str()?, uri.port_u16()) {
            (scheme @ "http", None | Some(80)) | (scheme @ "https", None | Some(443)) => {
                Some(format!("{scheme}://{host}"))
            }
            (scheme @ ("http" | "https"), Some(port)) => Some(format!("{scheme}://{host}:{port}")),
            ("ssh" | "git+ssh" | "ssh+git" | "git", _) => None,
            _ => return None,
        };
        let path = percent_decode_str(uri.path()).decode_utf8().ok()?;
        let path = path.trim_matches('/');
        Some(Self {
            web_origin,
            host,
            path: path.strip_suffix(".git").unwrap_or(path).into(),
        })
    }
}

/// The kind of a public host, and its name on the web.
fn public(host: &str) -> Option<(ForgeKind, &str)> {
    Some(match host {
        "github.com" | "ssh.github.com" | "www.github.com" => (ForgeKind::Github, "github.com"),
        "gitlab.com" | "altssh.gitlab.com" => (ForgeKind::Gitlab, "gitlab.com"),
        "codeberg.org" | "gitea.com" => (ForgeKind::Gitea, host),
        _ if host.ends_with(".ghe.com") => (ForgeKind::Github, host),
        _ => return None,
    })
}

/// The host that an alias in the user's SSH config stands for.
pub fn ssh_host_name(alias: &str) -> Option<String> {
    let mut ssh = Command::new("ssh");
    let output = ssh.args(["-G", "--", alias]).stdin(Stdio::null()).output();
    let config = String::from_utf8(output.ok()?.stdout).ok()?;
    let name = config.lines().find_map(|it| it.strip_prefix("hostname "));
    name.map(str::to_ascii_lowercase)
}

fn no_forge(message: String) -> PortError {
    PortError::new("no-forge", text::visible(&message))
}

impl Address {
    /// `urls` are the remote's URL after and before `insteadOf`. The first that names a host counts.
    pub fn of(
        remote: &str,
        urls: &[String],
        settings: ForgeSettings<'_>,
        resolve_alias: impl Fn(&str) -> Option<String>,
    ) -> PortResult<Self> {
        let found = (urls.iter()).find_map(|url| Some((url, Location::parse(url)?)));
        let Some((url, location)) = found else {
            return Err(no_forge(format!(
                "The remote `{remote}` is not on a server, so it has no pull requests. `git remote -v` shows its URL."
            )));
        };
        let alias = location.host.as_str();
        let real = match (&location.web_origin, public(alias)) {
            (None, None) => resolve_alias(alias),
            _ => None,
        };
        let real = real.as_deref().unwrap_or(alias);
        let known = public(real).or(settings.kind.map(|kind| (kind, real)));
        let Some((kind, mut host)) = known else {
            return Err(no_forge(format!(
                "lazy cannot tell which forge {real} is. Set `kind` under [forge] in lazy.toml to \"github\", \"gitlab\" or \"gitea\" (which is also for Forgejo)."
            )));
        };
        let configured = settings.url.filter(|_| public(real).is_none());
        let configured = configured.map(|url| (url, Location::parse(url)));
        let (origin, prefix) = match &configured {
            None => {
                let own = location
                    .web_origin
                    .clone()
                    .filter(|_| public(real).is_none());
                // Only GitLab has more than an owner and a name in a repository's path.
                let prefix = (location.path.rsplitn(3, '/').nth(2))
                    .filter(|_| kind != ForgeKind::Gitlab && own.is_some());
                (
                    own.unwrap_or(format!("https://{host}")),
                    prefix.unwrap_or(""),
                )
            }
            // A committed lazy.toml must not be able to send the token elsewhere, or in the clear.
            Some((
                _,
                Some(
                    site @ Location {
                        web_origin: Some(origin),
                        ..
                    },
                ),
            )) if [real, alias].contains(&site.host.as_str())
                && (origin.starts_with("https:") || !url.starts_with("https:")) =>
            {
                host = &site.host;
                (origin.clone(), site.path.as_str())
            }
            Some((given, _)) => {
                return Err(no_forge(format!(
                    "`url` under [forge] in lazy.toml is `{given}`. It must be a web address on {real}, which is the host of `{remote}`, and use https if the remote does."
                )));
            }
        };
        let below = (location.path.strip_prefix(&format!("{prefix}/")))
            .filter(|_| location.web_origin.is_some());
        let path = below.unwrap_or(&location.path);
        if !path.contains('/') || path.split('/').any(|it| matches!(it, "" | "." | "..")) {
            return Err(no_forge(format!(
                "The URL of `{remote}` does not end in OWNER/REPOSITORY. `git remote -v` shows it."
            )));
        }
        let root = format!("{origin}/{prefix}")
            .trim_end_matches('/')
            .to_owned();
        Ok(Self {
            kind,
            remote: remote.into(),
            host: host.into(),
            credential_url: match location.web_origin == Some(origin) {
                true => url.clone(),
                false => format!("{root}/{path}.git"),
            },
            root,
            path: path.into(),
        })
    }

    /// Whether GitHub itself runs it, rather than a company on a server of its own.
    pub fn is_github_cloud(&self) -> bool {
        matches!(public(&self.host), Some((ForgeKind::Github, _)))
    }

    /// The repository's URL in the API.
    pub fn api(&self) -> String {
        let Self { root, host, .. } = self;
        let path = Vec::from_iter(self.path.split('/').map(encode)).join("/");
        match self.kind {
            ForgeKind::Github if self.is_github_cloud() => {
                format!("https://api.{host}/repos/{path}")
            }
            ForgeKind::Github => format!("{root}/api/v3/repos/{path}"),
            ForgeKind::Gitlab => format!("{root}/api/v4/projects/{}", encode(&self.path)),
            ForgeKind::Gitea => format!("{root}/api/v1/repos/{path}"),
        }
    }

    /// The number that follows the repository's own URL and `word` in `url`.
    pub fn number_in(&self, url: &str, word: &str) -> Option<u64> {
        let without_scheme = |url: &str| {
            let rest = url.split_once("://").map_or(url, |it| it.1);
            rest.to_ascii_lowercase()
        };
        let own = without_scheme(&format!("{}/{}/{word}/", self.root, self.path));
        let given = without_scheme(url.trim());
        let mut parts = given.strip_prefix(&own)?.split(['/', '?', '#']);
        parts.next()?.parse().ok()
    }

    /// `url` as a link that is safe on a page. Gitea's own jobs have links without a host.
    pub fn link(&self, url: Option<String>) -> Option<String> {
        let url = match url? {
            url if url.starts_with('/') => {
                format!("{}{url}", Location::parse(&self.root)?.web_origin?)
            }
            url => url,
        };
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        let is_plain = !url.contains(|c: char| c.is_whitespace() || c.is_control());
        (is_web && is_plain && url.len() <= 2000).then_some(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(url: &str, kind: Option<ForgeKind>, site: Option<&str>) -> PortResult<Address> {
        let alias = |name: &str| (name == "work").then(|| "github.com".to_owned());
        let settings = ForgeSettings { kind, url: site };
        Address::of("origin", &[url.into()], settings, alias)
    }

    #[test]
    fn a_remotes_url_gives_its_api() {
        use ForgeKind::{Gitea, Github, Gitlab};
        const HUB: &str = "https://api.github.com/repos/o/r";
        #[rustfmt::skip]
        let cases = [
            ("https://github.com/o/r.git", None, None, HUB),
            ("https://me:secret@GitHub.com/o/r/", Some(Gitea), None, HUB),
            ("git@github.com:o/r.git", None, Some("https://other.example"), HUB),
            ("ssh://git@ssh.github.com:443/o/r", None, None, HUB),
            ("work:o/r", None, None, HUB),
            ("https://acme.ghe.com/o/r", None, None, "https://api.acme.ghe.com/repos/o/r"),
            ("git@gitlab.com:g/sub/r.git", None, None, "https://gitlab.com/api/v4/projects/g%2Fsub%2Fr"),
            ("https://codeberg.org/o/r", None, None, "https://codeberg.org/api/v1/repos/o/r"),
            ("ssh://git@x.example:2222/o/r.git", Some(Github), None, "https://x.example/api/v3/repos/o/r"),
            ("http://x.example:3000/git/o/r.git", Some(Gitea), None, "http://x.example:3000/git/api/v1/repos/o/r"),
            ("https://x.example/lab/g/r", Some(Gitlab), Some("https://x.example/lab/"), "https://x.example/lab/api/v4/projects/g%2Fr"),
            ("git@x.example:o/r", Some(Gitea), Some("http://x.example:3000"), "http://x.example:3000/api/v1/repos/o/r"),
        ];
        for (url, kind, site, api) in cases {
            assert_eq!(address(url, kind, site).unwrap().api(), api, "{url}");
        }
    }

    #[test]
    fn a_forge_that_is_unknown_or_on_another_host_is_refused() {
        let gitea = Some(ForgeKind::Gitea);
        for (url, kind, site) in [
            ("/srv/r.git", gitea, None),
            ("file:///srv/o/r.git", gitea, None),
            ("https://me:secret@x.example/o/r", None, None),
            ("https://github.com.x.example/o/r", None, None),
            ("https://x.example/r", gitea, None),
            ("https://x.example/o/r", gitea, Some("https://y.example")),
            ("https://x.example/o/r", gitea, Some("http://x.example")),
        ] {
            let error = address(url, kind, site).err().unwrap();
            assert_eq!(error.code, "no-forge", "{url}");
            assert!(!error.message.contains("secret"));
        }
    }

    #[test]
    fn only_the_repositorys_own_pull_requests_have_a_number() {
        let address = address("git@github.com:o/r", None, None).unwrap();
        let number = |url| address.number_in(url, "pull");
        assert_eq!(number("https://github.com/O/r/pull/12/files#x"), Some(12));
        assert_eq!(number("https://github.com/o/other/pull/12"), None);
        assert_eq!(address.link(Some("javascript:alert(1)".into())), None);
    }
}
