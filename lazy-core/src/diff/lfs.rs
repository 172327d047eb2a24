//! The pointer that git stores in place of a file that is in Git LFS.

/// A pointer is never longer, by its specification.
const MAX_BYTES: usize = 1024;

/// The SHA-256 and the size of a file in Git LFS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LfsPointer {
    oid: String,
    pub size: u64,
}

impl LfsPointer {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(Some(bytes).filter(|bytes| bytes.len() <= MAX_BYTES)?).ok()?;
        let mut lines = text.lines();
        (lines.next()? == "version https://git-lfs.github.com/spec/v1").then_some(())?;
        let oid = lines.next()?.strip_prefix("oid sha256:")?;
        let size = lines.next()?.strip_prefix("size ")?.parse().ok()?;
        let is_hex = oid
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        (is_hex && oid.len() == 64).then(|| Self {
            oid: oid.into(),
            size,
        })
    }

    /// Always 64 hexadecimal digits, so it is safe in a path.
    pub fn oid(&self) -> &str {
        &self.oid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_names_only_a_digest() {
        let parse = |oid: &str, newline: &str| {
            let text =
                format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 12\n");
            LfsPointer::parse(text.replace('\n', newline).as_bytes())
        };
        let oid = "ab".repeat(32);
        assert_eq!(
            parse(&oid, "\n"),
            Some(LfsPointer {
                oid: oid.clone(),
                size: 12
            })
        );
        assert_eq!(parse(&oid, "\r\n"), parse(&oid, "\n"));
        assert_eq!(parse("ab", "\n"), None);
        assert_eq!(parse(&"../a".repeat(16), "\n"), None);
    }
}
