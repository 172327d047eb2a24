use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::text;

/// A line for each block.
fn tree(source: &str) -> String {
    let lines: Vec<String> = parse(source)
        .blocks
        .iter()
        .map(|b| format!("{b:?}"))
        .collect();
    lines.join("\n")
}

fn steps(source: &str) -> Vec<String> {
    let text = |step: &[Block]| {
        Document {
            blocks: step.to_vec(),
        }
        .plain_text()
    };
    parse(source).steps().into_iter().map(text).collect()
}

#[test]
fn every_kind_of_block_is_kept() {
    let source = "## Title\n\n*a* **b** ~~c~~ `d`  \ne\nf\n\n```Rust,ignore\r\nx\r\n\r\ny\r\n```\n\n\
                  - [x] done\n  - inner\n- [ ] open\n\n> quote\n\n---\n\n| a | b |\n|---|--:|\n| 1 |\n";
    assert_snapshot!(tree(source), @r#"
    Heading { level: 2, children: [Text("Title")] }
    Paragraph([Emphasis([Text("a")]), Text(" "), Strong([Text("b")]), Text(" "), Strike([Text("c")]), Text(" "), Code("d"), Break, Text("e f")])
    Code { language: Some("rust"), text: "x\n\ny" }
    List { start: None, items: [ListItem { checked: Some(true), blocks: [Paragraph([Text("done")]), List { start: None, items: [ListItem { checked: None, blocks: [Paragraph([Text("inner")])] }] }] }, ListItem { checked: Some(false), blocks: [Paragraph([Text("open")])] }] }
    Quote([Paragraph([Text("quote")])])
    Rule
    Table { alignments: [Left, Right], head: [[Text("a")], [Text("b")]], rows: [[[Text("1")], []]] }
    "#);
    assert_snapshot!(tree("- [x] loose\n\n- list"), @r#"List { start: None, items: [ListItem { checked: Some(true), blocks: [Paragraph([Text("loose")])] }, ListItem { checked: None, blocks: [Paragraph([Text("list")])] }] }"#);
}

#[test]
fn html_and_escapes_stay_text() {
    let source =
        "<script>\nalert(1)\n</script>\n\nA Vec<String> &#27;[2J\n\n```\nrm \u{202e}x\n```";
    assert_snapshot!(tree(source), @r#"
    Paragraph([Text("<script>"), Break, Text("alert(1)"), Break, Text("</script>")])
    Paragraph([Text("A Vec<String> <U+001B>[2J")])
    Code { language: None, text: "rm <U+202E>x" }
    "#);
}

#[test]
fn links_lead_only_to_the_web_or_a_group() {
    let source = "[a](javascript:alert(1)) [b](src/a.rs) [c](//example.com) [d](JAVA&#9;SCRIPT:x)\n\n\
                  [e](HTTPS://example.com) <user@example.com>\n\n[f](#group-retry) [g](#group-retry)";
    assert_snapshot!(tree(source), @r#"
    Paragraph([Text("a b c d")])
    Paragraph([Link { target: Web("HTTPS://example.com"), children: [Text("e")] }, Text(" "), Link { target: Web("mailto:user@example.com"), children: [Text("user@example.com")] }])
    Paragraph([Link { target: Group("retry"), children: [Text("f")] }, Text(" "), Link { target: Group("retry"), children: [Text("g")] }])
    "#);
    assert_eq!(parse(source).group_links(), ["retry"]);
}

#[test]
fn bare_urls_become_links() {
    let source = "Open http://localhost:3000/a_b_c?x=1&y=2.\n\n(see **https://example.com/A_(b)**)\n\n\
                  [https://example.com](https://example.org) `http://example.com` http://";
    assert_snapshot!(tree(source), @r#"
    Paragraph([Text("Open "), Link { target: Web("http://localhost:3000/a_b_c?x=1&y=2"), children: [Text("http://localhost:3000/a_b_c?x=1&y=2")] }, Text(".")])
    Paragraph([Text("(see "), Strong([Link { target: Web("https://example.com/A_(b)"), children: [Text("https://example.com/A_(b)")] }]), Text(")")])
    Paragraph([Link { target: Web("https://example.org"), children: [Text("https://example.com")] }, Text(" "), Code("http://example.com"), Text(" http://")])
    "#);
}

#[test]
fn only_artifacts_are_images() {
    let document = parse("![*Dark* theme](./shots/a.png) ![remote](https://example.com/a.png)");
    assert_eq!(document.images(), ["shots/a.png"]);
    assert_eq!(document.plain_text(), "Dark theme remote");
}

#[test]
fn a_step_is_a_paragraph_or_a_list_item_with_its_commands() {
    let paragraphs =
        "Build:\n\n```\nmake\n```\n```\nmake test\n```\n\nExpect:\n- a\n- b\n\n### Web\n\nOpen it.";
    assert_eq!(
        steps(paragraphs),
        ["Build:\nmake\nmake test", "Expect:\na\nb", "Web\nOpen it."]
    );
    for list in [
        "1. Build:\n   ```\n   make\n   ```\n2. Look.",
        "1. Build:\n```\nmake\n```\n2. Look.",
        "- Build:\n  ```\n  make\n  ```\n- Look.",
        "- Build:\n```\nmake\n```\n- Look.",
    ] {
        assert_eq!(steps(list), ["Build:\nmake", "Look."], "{list}");
    }
    assert_eq!(steps("```\nmake\n```"), ["make"]);
    assert!(steps("").is_empty());
}

#[test]
fn names_are_found_in_backticks() {
    let source = "`retry` `retry` **`run()`** `a::Store::open` `Cart.empty?` \
                  `cargo test` `src/a.rs` `--all` `1st` `a..b` `()`";
    let names = parse(source).names();
    let parts: Vec<_> = names
        .iter()
        .map(|n| (n.owner.as_deref(), n.name.as_str()))
        .collect();
    assert_eq!(
        parts,
        [
            (None, "retry"),
            (None, "run"),
            (Some("Store"), "open"),
            (Some("Cart"), "empty?")
        ]
    );
    assert_eq!(names[1].written, "run()");
}

#[test]
fn deep_nesting_keeps_its_text_and_the_stack() {
    for (open, close) in [
        (">", ""),
        ("[", "]"),
        ("- ", ""),
        ("*a ", " a*"),
        ("![", "](a)"),
    ] {
        let source = format!(
            "{}core{}\n\nafter",
            open.repeat(20_000),
            close.repeat(20_000)
        );
        let text = parse(&source).plain_text();
        assert!(text.contains("core") && text.ends_with("\nafter"), "{open}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_markup_hides_what_follows_or_reaches_a_terminal(
        pieces in prop::collection::vec(prop::sample::select(&[
            "\n", "\n\n", "\r\n", " ", "    ", "\t", "> ", "- ", "1. ", "[x] ", "# ", "---", "*", "**", "~~",
            "`", "[", "![", "](a)", "](#group-a)", "|", "|-|\n", "<b>", "&#27;", "\x1b", "\\",
            "http://", "é", "a",
        ][..]), 0..40)
    ) {
        let document = parse(&format!("{}\n\nlast", pieces.concat()));
        let text = document.plain_text();
        prop_assert!(text.ends_with("last") && !text.contains(text::is_invisible), "{text:?}");
        let by_step = Document { blocks: document.steps().concat() };
        prop_assert_eq!(by_step.plain_text(), text);
    }
}
