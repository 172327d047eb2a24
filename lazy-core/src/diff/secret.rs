//! Finding credentials in a file. Each rule matches a distinctive format, so a match is rarely
//! wrong. No value leaves this module: a match has only its digest.

use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use memchr::memmem::Finder;
use regex::bytes::{self, Regex, RegexBuilder};

use super::{Digest, FileDiff, FileKind, Side};
use crate::base::text;

/// What a credential is called, and its format. A format's only capture group is the value.
const RULES: &[(&str, &str)] = &[
    (
        "a private key",
        // Between the header and the key there may be quotes, `\n`, or the headers of OpenPGP.
        r"-----BEGIN [A-Z0-9 ]{0,12}PRIVATE KEY(?: BLOCK)?-----(?:[\s\x22'+,#*>]|\\[rn]|[A-Z][\w-]+: [^\n\\]*)*([A-Za-z0-9+/]{60,}(?:(?:\s|\\[rn])+[A-Za-z0-9+/]{60,})*)",
    ),
    ("an AWS access key", r"(A[KS]IA[A-Z0-9]{16})"),
    (
        "an AWS secret key",
        r"(?:secret_access_key|SECRET_ACCESS_KEY|ecretAccessKey)[\x22']? *[=:] *[\x22']?([A-Za-z0-9+/]{40})",
    ),
    ("an Azure storage key", r"AccountKey=([A-Za-z0-9+/]{86}==)"),
    ("a Google key", r"(AIza[\w-]{35}|GOCSPX-[\w-]{28})"),
    (
        "a GitHub token",
        r"(gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,})",
    ),
    ("a GitLab token", r"(glpat-[\w-]{20,})"),
    ("an Anthropic key", r"(sk-ant-[a-z]+\d\d-[\w-]{40,})"),
    (
        "an OpenAI key",
        r"(sk-(?:proj|svcacct|admin)-[\w-]{40,}|sk-[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20})",
    ),
    ("a Hugging Face token", r"(hf_[A-Za-z]{34})"),
    ("a Slack token", r"(xox[abprs]-\d{8,}-[A-Za-z0-9-]{20,})"),
    (
        "a Slack webhook",
        r"hooks\.slack\.com/services/(T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{24})",
    ),
    ("a Stripe key", r"([sr]k_live_[A-Za-z0-9]{24,})"),
    ("a SendGrid key", r"(SG\.[\w-]{22}\.[\w-]{43})"),
    ("an npm token", r"(npm_[A-Za-z0-9]{36})"),
    ("a PyPI token", r"(pypi-AgE[\w-]{50,})"),
    ("a DigitalOcean token", r"(do[por]_v1_[a-f0-9]{64})"),
    ("an age key", r"(AGE-SECRET-KEY-1[A-Z0-9]{58})"),
    (
        VARIABLE,
        r"_(?:TOKEN|SECRET|PASSWORD|KEY)=[\x22']?([\w+/-]{32,})",
    ),
];

/// The only rule that is not a vendor's format, so its value must also look random.
const VARIABLE: &str = "a secret in a variable";

/// Words that documentation puts in a value to mark it as fake.
const PLACEHOLDERS: [&str; 5] = ["example", "xxxxxx", "00000000", "your_", "your-"];

static ANY_RULE: LazyLock<Regex> = LazyLock::new(|| {
    let formats: Vec<&str> = RULES.iter().map(|&(_, format)| format).collect();
    compile(&formats.join("|"))
});

thread_local! {
    /// A regex keeps a megabyte of states for each thread that has used it. A copy frees its own
    /// when its thread ends.
    static THREADS_COPY: Regex = ANY_RULE.clone();
}

fn compile(format: &str) -> Regex {
    let regex = RegexBuilder::new(format).unicode(false).build();
    regex.expect("the rules are valid")
}

/// The kind and the value of what [`ANY_RULE`] has matched. Asking that for its groups would keep
/// over a megabyte for each thread.
fn value_of(matched: &[u8]) -> (&'static str, bytes::Match<'_>) {
    static EACH_RULE: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let found = RULES
        .iter()
        .zip(&EACH_RULE)
        .find_map(|(&(kind, format), rule)| {
            let rule = rule.get_or_init(|| compile(&format!("^{format}")));
            Some((kind, rule.captures(matched)?.get(1)?))
        });
    found.expect("one rule matched, and each has a group")
}

/// A credential in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    /// Such as "a GitHub token".
    pub kind: &'static str,
    /// Counts from 1.
    pub line: u32,
    pub digest: Digest,
}

/// Each credential in `bytes`, where it first occurs.
pub fn find(bytes: &[u8]) -> Vec<Match> {
    THREADS_COPY.with(|any_rule| find_with(any_rule, bytes))
}

/// Whether the old side of `diff` may have a credential, given that the new side has none. Only a
/// private key spans lines, so any other must be on a removed line.
pub(crate) fn may_be_removed(diff: &FileDiff<'_>) -> bool {
    static PRIVATE_KEY: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("PRIVATE KEY"));
    let text = diff.text(Side::Old);
    let has_one = |lines| !find(&text[diff.bytes_of(Side::Old, lines)]).is_empty();
    !matches!(diff.kind(), FileKind::Text { .. })
        || PRIVATE_KEY.find(text).is_some()
        || diff.edited(Side::Old).any(has_one)
}

fn find_with(any_rule: &Regex, bytes: &[u8]) -> Vec<Match> {
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let decoded = is_utf16.then(|| text::decode(bytes)).flatten();
    let bytes = decoded.as_ref().map_or(bytes, String::as_bytes);
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let (mut line, mut counted) = (1, 0);
    for whole in any_rule.find_iter(bytes) {
        let (kind, value) = value_of(whole.as_bytes());
        let (start, value_bytes) = (whole.start(), value.as_bytes());
        let before = &bytes[..start + value.start()];
        let plausible = match kind {
            VARIABLE => !is_public(&bytes[..start]) && looks_random(value_bytes),
            _ => {
                starts_word(before)
                    && !bytes
                        .get(start + value.end())
                        .is_some_and(u8::is_ascii_alphanumeric)
            }
        };
        // `X_TOKEN=` comes before the token, so it matches first, and the token's own rule must be
        // tried too.
        let own_rule = (kind == VARIABLE)
            .then(|| find(value_bytes).pop())
            .flatten();
        let (kind, digest) = match own_rule {
            Some(inner) => (inner.kind, inner.digest),
            None if plausible && !is_placeholder(value_bytes) => (kind, Digest::of(value_bytes)),
            None => continue,
        };
        line += memchr::memchr_iter(b'\n', &bytes[counted..start]).count() as u32;
        counted = start;
        if seen.insert(digest) {
            found.push(Match { kind, line, digest });
        }
    }
    found
}

/// Whether a value that follows `before` starts a word, rather than being part of a longer word or
/// of base64.
fn starts_word(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', b'n' | b'r' | b't'])
        || !before.last().is_some_and(u8::is_ascii_alphanumeric)
}

/// Whether the variable is named like a public key. `before` ends with the start of its name.
fn is_public(before: &[u8]) -> bool {
    let name = before
        .rsplit(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
        .next();
    let mut words = name.unwrap_or_default().split(|&byte| byte == b'_');
    words.any(|word| {
        matches!(
            word,
            b"PUBLIC" | b"PUB" | b"PUBLISHABLE" | b"GPG" | b"CACHE" | b"SITE"
        )
    })
}

/// Words and paths have few digits, and seldom change between letters and digits.
fn looks_random(value: &[u8]) -> bool {
    let changes = value
        .windows(2)
        .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    changes.count() >= 6 && value.iter().collect::<HashSet<_>>().len() >= 12
}

fn is_placeholder(value: &[u8]) -> bool {
    // A value as long as a private key may contain a short word by chance.
    let start = String::from_utf8_lossy(&value[..value.len().min(120)]).to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|word| start.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `template`, with `<N>` replaced by N letters and digits, so that this file contains no
    /// credential.
    fn filled(template: &str) -> String {
        let fill = |piece: &str| match piece.split_once('>') {
            Some((count, rest)) => {
                let chars = "Q7W3E5R2T6Y4UIPASD".chars().cycle();
                chars
                    .take(count.parse().unwrap())
                    .chain(rest.chars())
                    .collect()
            }
            None => piece.to_owned(),
        };
        template.split('<').map(fill).collect()
    }

    fn kinds(template: &str) -> Vec<&'static str> {
        find(filled(template).as_bytes())
            .iter()
            .map(|found| found.kind)
            .collect()
    }

    #[test]
    fn each_format_is_found_in_code_and_in_a_variable() {
        for (template, kind) in [
            ("AKIA<16>", "an AWS access key"),
            ("AIza<35>", "a Google key"),
            ("ghp_<36>", "a GitHub token"),
            ("github_pat_<22>_<59>", "a GitHub token"),
            ("glpat-<20>", "a GitLab token"),
            ("sk-ant-api03-<95>", "an Anthropic key"),
            ("sk-proj-<120>", "an OpenAI key"),
            ("xoxb-1234567891-<24>", "a Slack token"),
            ("sk_live_<24>", "a Stripe key"),
            ("SG.<22>.<43>", "a SendGrid key"),
            ("npm_<36>", "an npm token"),
            ("pypi-AgE<80>", "a PyPI token"),
            ("AGE-SECRET-KEY-1<58>", "an age key"),
        ] {
            for place in ["@", "call(\"@\");", "MY_TOKEN=@\n", "\"a\\n@\"", "\0@\0"] {
                assert_eq!(
                    kinds(&place.replace('@', template)),
                    [kind],
                    "{template} in {place}"
                );
            }
        }
        for (template, kind) in [
            (
                "-----BEGIN RSA PRIVATE KEY-----\r\n<64>\r\n<64>\r\n",
                "a private key",
            ),
            (
                r#"{"key": "-----BEGIN PRIVATE KEY-----\n<64>\n"}"#,
                "a private key",
            ),
            (
                "-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n<64>\n",
                "a private key",
            ),
            ("aws_secret_access_key = <40>", "an AWS secret key"),
            ("AWS_SECRET_ACCESS_KEY=<40>", "an AWS secret key"),
            ("AccountKey=<86>==;", "an Azure storage key"),
            ("export DB_PASSWORD='<32>'", VARIABLE),
        ] {
            assert_eq!(kinds(template), [kind], "{template}");
        }
    }

    #[test]
    fn text_that_only_resembles_a_credential_is_not_found() {
        for template in [
            "AKIA<9>EXAMPLE",
            "bm90AKIA<16>",
            "AKIA<17>",
            "ghp_<20>",
            "ghp_xxxxxx<30>",
            "sk_test_<24>",
            "if line == '-----BEGIN PRIVATE KEY-----' {",
            "-----BEGIN PUBLIC KEY-----\n<64>",
            "-----END PRIVATE KEY-----\n<64>",
            "NEXT_PUBLIC_MAP_KEY=<40>",
            "API_TOKEN=replace-this-with-a-long-random-value",
            "API_TOKEN=${API_TOKEN}",
        ] {
            assert_eq!(kinds(template), [""; 0], "{template}");
        }
    }

    #[test]
    fn a_value_is_found_once_at_its_first_line_in_utf_16_too() {
        let text = filled("\u{feff}one\nA_TOKEN=ghp_<36>\nghp_<36>\n\nnpm_<36>");
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            let lines: Vec<u32> = find(bytes).iter().map(|found| found.line).collect();
            assert_eq!(lines, [2, 5]);
        }
    }
}
