//! `go.sum`: a line for each module, and one for its `go.mod`.

use std::sync::LazyLock;

use regex::Regex;

use super::model::{Detail, Lockfile, Package, REST, Role, whole};

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    whole(r"([A-Za-z0-9._~/-]+) (v[A-Za-z0-9.+-]+)(/go\.mod)? (h1:[A-Za-z0-9+/=]+)")
});

pub(super) fn read<'a>(lines: &[&'a str], detail: Detail) -> Lockfile<'a> {
    let mut file = Lockfile::new(detail);
    for (index, &line) in lines.iter().enumerate() {
        let Some(parts) = LINE.captures(line) else {
            file.add(REST, index, |_| String::new(), line, Role::Unknown);
            continue;
        };
        let part = |n| parts.get(n).map(|part| part.as_str());
        let package = file.start(Package {
            version: part(2),
            list: part(3).map_or("", |_| "go.mod"),
            checksums: part(4).into_iter().collect(),
            ..Package::named(part(1).unwrap_or_default())
        });
        file.add(package, index, |_| String::new(), line, Role::Field);
    }
    file
}
