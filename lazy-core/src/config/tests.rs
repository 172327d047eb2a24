use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn parsed(text: &str) -> Config {
    Config::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    Config::parse(text.as_ref()).unwrap_err().to_string()
}

/// The problems of each file, one a line.
fn refusals(files: &[&str]) -> String {
    let problems = |file| {
        refusal(file)
            .split_once('\n')
            .unwrap()
            .1
            .replace("  - ", "")
    };
    files.iter().map(problems).collect::<Vec<_>>().join("\n")
}

fn uncommented_template() -> String {
    let is_setting = |line: &&str| line.starts_with("[[") || line.contains(" = ");
    let lines = TEMPLATE.lines();
    let lines = lines.map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_template_sets_nothing() {
    let config = parsed(TEMPLATE);
    assert_eq!(format!("{config:?}"), format!("{:?}", Config::default()));
    assert_eq!(config.accept_check(), None);
    let timeouts = [
        config.accept_check_timeout(),
        config.pre_accept_timeout(),
        config.setup_timeout(),
        config.agent_timeout(),
    ];
    assert_eq!(timeouts.map(|limit| limit.as_secs()), [300, 600, 600, 7200]);
}

#[test]
fn the_template_shows_every_key() {
    let text = uncommented_template();
    for key in names::Key::all(&Config::json_schema()) {
        let spelling = key.spelling().replace('`', "");
        assert!(text.contains(&format!("\n{spelling}")), "{spelling}");
        assert!(key.schema["description"].is_string(), "{spelling}");
    }
    let config = parsed(&text);
    assert!(config.warnings().is_empty());
    assert_eq!(config.accept_check(), Some("cargo check"));
    assert_eq!(config.pre_accept(), ["cargo test"]);
    assert_eq!(config.maintained()[0].title, "changelog");
    assert_eq!(config.maintained()[0].pattern.as_str(), "CHANGELOG.md");
    assert_eq!(config.protected()[0].as_str(), "tests/**");
    assert_eq!(config.post_turn(), Some("cargo check"));
    assert_eq!(config.worktrees_dir().unwrap(), "../trees");
    assert_eq!(config.copy(), [".env"]);
    assert_eq!(config.setup(), Some("npm ci"));
    assert_eq!(config.agent_name(), Some(AgentName::Claude));
    assert_eq!(config.agent_command(), ["python3", "agent.py"]);
    assert_eq!(config.runner(), None);
}

#[test]
fn dotted_keys_inline_tables_and_loose_spelling_give_the_clean_result() {
    let config = parsed(
        r#"
        automation.accept_check_in = " Merge"
        automation.accept_check_runner = "CONTAINER"
        automation.accept_check_timeout = 1_200
        automation.maintain = [{ title = " docs ", pattern = "./docs" }]
        permissions = { protected = [" /tests/ "], protect_new = true }
        review.require_sign_off = true
        git.merge_style = "Squash"
        runner = { type = "podman", image = "dev", run_args = ["--network=none"] }
        "#,
    );
    assert_eq!(config.accept_check_in(), CheckIn::Merge);
    assert_eq!(config.accept_check_timeout().as_secs(), 1200);
    assert_eq!(config.maintained()[0].title, "docs");
    assert_eq!(config.maintained()[0].pattern.as_str(), "docs");
    assert_eq!(config.protected()[0].as_str(), "/tests/");
    assert_eq!(config.merge_style(), MergeStyle::Squash);
    assert!(
        config.accept_check_runner().is_some() && config.protect_new() && config.require_sign_off()
    );
    let runner = config.runner().unwrap();
    assert_eq!((runner.engine, runner.image.as_str()), ("podman", "dev"));
    assert_eq!(runner.run_args, ["--network=none"]);
}

#[test]
fn byte_order_marks_and_crlf_give_the_clean_result() {
    let text = "\u{feff}[automation]\r\naccept_check = '''\r\nmake é\r\nmake test'''\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 3] = [
        text.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for file in files {
        let config = Config::parse(&file).unwrap();
        assert_eq!(config.accept_check(), Some("make é\nmake test"));
    }
}

#[test]
fn unreadable_files_name_the_cause() {
    assert!(Config::parse(&vec![b'\n'; MAX_CONFIG_BYTES]).is_ok());
    let files: [&[u8]; 4] = [
        &vec![b'\n'; MAX_CONFIG_BYTES + 1],
        b"\n# caf\xe9",
        b"[\0a\0]\0",
        b"\xff\xfe[\0a",
    ];
    assert_snapshot!(files.map(refusal).join("\n"), @"
    lazy.toml has 1 problem:
      - The file is larger than the limit of 256 KiB. Move long commands into scripts.
    lazy.toml has 1 problem:
      - line 2: This is not UTF-8. Save the file as UTF-8.
    lazy.toml has 1 problem:
      - The file holds NUL bytes, as UTF-16 without a byte-order mark does. Save it as UTF-8.
    lazy.toml has 1 problem:
      - The file is damaged UTF-16. Save it as UTF-8.
    ");
}

#[test]
fn syntax_errors_name_the_cause() {
    assert_snapshot!(refusals(&[
        "[automation]\naccept_check = “make”",
        "[automation]\naccept_check\u{a0}= 'make'",
        "[automation]\naccept_check = make\naccept_check_in = 'merge",
        "[permissions]\nprotected = [\"src\\main.rs\"]",
        "[automation]\n[git]\n[automation]",
        "# gates\r[automation]\raccept_check = 'make'",
        "[review]\nrequire_sign_off = True",
        "[automation",
    ]), @r#"
    line 2: `accept_check = “make”` is not valid TOML. The line has curly quotes. Use straight ones.
    line 2: `accept_check = 'make'` is not valid TOML. The line has a non-breaking or other special space (U+00A0). Use a plain one.
    line 2: `accept_check = make` is not valid TOML. The parser says: string values must be quoted, expected literal string.
    line 3: `accept_check_in = 'merge` is not valid TOML. The parser says: invalid literal string, expected `'`.
    line 2: `protected = ["src\main.rs"]` is not valid TOML. A backslash in double quotes starts an escape. Write paths with `/`, or use single quotes.
    line 3: `[automation]` is not valid TOML. This key or table is defined twice. Keep one, and put a table's keys under one header.
    line 1: `# gates<U+000D>[automation]<U+000D>accept_check = 'make'` is not valid TOML. A line ends in a lone carriage return. Save the file with LF or CRLF endings.
    line 2: `require_sign_off = True` is not valid TOML. The parser says: invalid boolean, expected `true`.
    line 1: `[automation` is not valid TOML. The parser says: unclosed table, expected `]`.
    "#);
}

#[test]
fn near_misses_and_misplaced_keys_are_errors() {
    assert_snapshot!(refusals(&[
        "[automation]\naccept_chek = 'make'",
        "[automation]\nAccept-Check = 'make'",
        "[automation]\naccept.check = 'make'",
        "[automation]\ncheck = 'make'",
        "[automation]\naccept_check_command = 'make'",
        "[automaton]\naccept_check = 'make'",
        "[automation.pre-accept]\nenabled = true\ncommand = ['make']",
        "[pre_accept]\nenabled = true\ncommands = ['make']",
        "[automation_pre_accept]",
        "[permission]\nprotected_files = ['tests']",
        "review = { sign_off = true }",
        "accept_check = 'make'",
        "'automation.accept_check' = 'make'",
        "[automation.pre_accept]\naccept_check = 'make'",
        "[ci.gates]\naccept_check = 'make'\nprotectd = ['tests']",
        "[[gates]]\naccept_check = 'make'",
        "[review]\ntimeout = 5",
    ]), @"
    line 2: `accept_chek` is not known. Did you mean `accept_check`?
    line 2: `Accept-Check` is not known. Did you mean `accept_check`?
    line 2: `accept.check` is not known. Did you mean `accept_check`?
    line 2: `check` is not known. Did you mean `accept_check`?
    line 2: `accept_check_command` is not known. Did you mean `accept_check`?
    line 1: `[automaton]` is not known. Did you mean `[automation]`?
    line 1: `[automation.pre-accept]` is not known. Did you mean `[automation.pre_accept]`?
    line 3: `command` is not known. Did you mean `commands`?
    line 1: `[pre_accept]` is not known. Did you mean `[automation.pre_accept]`?
    line 1: `[automation_pre_accept]` is not known. Did you mean `[automation.pre_accept]`?
    line 1: `[permission]` is not known. Did you mean `[permissions]`?
    line 2: `protected_files` is not known. Did you mean `protected`?
    line 1: `sign_off` is not known. Did you mean `require_sign_off`?
    line 1: `accept_check` is in the wrong table. Move it under `[automation]`.
    line 1: `automation.accept_check` is not known. Did you mean `accept_check` under `[automation]`?
    line 2: `accept_check` is in the wrong table. Move it under `[automation]`.
    line 2: `accept_check` is in the wrong table. Move it under `[automation]`.
    line 3: `ci.gates.protectd` is not known. Did you mean `protected` under `[permissions]`?
    line 2: `accept_check` is in the wrong table. Move it under `[automation]`.
    line 2: `timeout` is in the wrong table. Move it under `[automation.pre_accept]` or `[agent]`.
    ");
}

#[test]
fn wrong_types_and_values_are_errors() {
    assert_snapshot!(refusals(&[
        "automation.accept_check = ['make']",
        "automation.accept_check = ' '",
        "automation.accept_check = '# make'",
        "automation.accept_check = 'make\u{a0}test'",
        "automation.accept_check_timeout = '90'",
        "automation.accept_check_timeout = 0",
        "automation.accept_check_timeout = -1",
        "agent.timeout = 1.5",
        "agent.timeout = 604801",
        "agent.max_parallel = 0",
        "automation.accept_check_in = 'merged'",
        "automation.pre_accept = ['make']",
        "automation.pre_accept.commands = [\n1,\n'']",
        "[automation.maintain]\ntitle = 'docs'",
        "[[automation]]\naccept_check = 'make'",
        "review.require_sign_off = 'false'",
        "permissions.protected = 'tests/**'",
        "permissions.protected = ['a/[b', 'tests\\**', \"src\\new\", '!a', '../a', '.']",
        "worktrees.copy = ['/etc/hosts', 'a/../../b', '~/.env']",
        "git.merge_style = \"\\u001b[2J\"",
    ]), @r#"
    line 1: `accept_check` must be a string, not a list. Write `accept_check = "..."`.
    line 1: `accept_check` has an empty value. Fill it in, or remove it.
    line 1: `accept_check` cannot hold `# make`. The shell treats it as a comment, so it would always pass. Remove the `#`.
    line 1: `accept_check` cannot hold `make test`. The line has a non-breaking or other special space (U+00A0). Use a plain one.
    line 1: `accept_check_timeout` must be a whole number of seconds from 1 to 604800, not the quoted text `90`. Write `accept_check_timeout = 90`.
    line 1: `accept_check_timeout` must be a whole number of seconds from 1 to 604800, not `0`. Write `accept_check_timeout = 300`.
    line 1: `accept_check_timeout` must be a whole number of seconds from 1 to 604800, not `-1`. Write `accept_check_timeout = 300`.
    line 1: `timeout` must be a whole number of seconds from 1 to 604800, not `1.5`. Write `timeout = 7200`.
    line 1: `timeout` must be a whole number of seconds from 1 to 604800, not `604801`. Write `timeout = 7200`.
    line 1: `max_parallel` must be a whole number from 1 to 1000, not `0`. Write one, or remove the line.
    line 1: `accept_check_in` must be one of worktree, merge, not the quoted text `merged`. Write `accept_check_in = "merge"`.
    line 1: `pre_accept` must be one table. Write `[automation.pre_accept]`, then its keys: `enabled`, `commands`, `timeout`.
    line 2: Each item of `commands` must be a string in quotes, not `1`.
    line 3: `commands` has an empty value. Fill it in, or remove it.
    line 1: `maintain` must be a list of tables. Write `[[automation.maintain]]`, then its keys: `title`, `pattern`, `instructions`.
    line 1: `automation` must be one table. Write `[automation]`, then its keys: `accept_check`, `accept_check_timeout`, `accept_check_in`, `accept_check_runner`.
    line 1: `require_sign_off` must be true or false, not the quoted text `false`. Write `require_sign_off = false`.
    line 1: `protected` must be a list of strings, not the quoted text `tests/**`. Write `protected = ["tests/**"]`.
    line 1: `protected` cannot hold `a/[b`. The pattern is not a valid glob: unclosed character class; missing ']'.
    line 1: `protected` cannot hold `tests\**`. The pattern contains a backslash. Separate directories with `/`, and write a literal `*` as `[*]`.
    line 1: `protected` cannot hold `src\new`. The pattern contains a backslash. Separate directories with `/`, and write a literal `*` as `[*]`.
    line 1: `protected` cannot hold `!a`. A pattern cannot be negated. List what it should match.
    line 1: `protected` cannot hold `../a`. Write it from the repository's root, without `..`, as in `src/**`, or `**` for everything.
    line 1: `protected` cannot hold `.`. Write it from the repository's root, without `..`, as in `src/**`, or `**` for everything.
    line 1: `copy` cannot hold `/etc/hosts`. Write it from the repository's root, without `..`, as in `src/**`, or `**` for everything.
    line 1: `copy` cannot hold `a/../../b`. Write it from the repository's root, without `..`, as in `src/**`, or `**` for everything.
    line 1: `copy` cannot hold `~/.env`. Write it from the repository's root, without `..`, as in `src/**`, or `**` for everything.
    line 1: `merge_style` must be one of merge, squash, not the quoted text `<U+001B>[2J`. Write `merge_style = "merge"`.
    "#);
}

#[test]
fn every_problem_is_listed_once_in_order() {
    let file = "\
[runner]
type = 'docker'
[agent]
name = 'custom'
[automation.pre_accept]
enabled = true
[[automation.maintain]]
title = 'docs'
[[automation.maintain]]
title = 'Docs'
patern = 'docs/'
";
    assert_snapshot!(refusal(file), @r#"
    lazy.toml has 6 problems:
      - line 2: A container runner needs an image. Add `image = "..."` under `[runner]`.
      - line 4: A custom agent needs a command. Add `command = ["program", "argument"]` under `[agent]`.
      - line 6: `[automation.pre_accept]` is enabled but has no commands. Add `commands = ["..."]`, or write `enabled = false`.
      - line 7: This `[[automation.maintain]]` has no `pattern`. Add `pattern = "..."`.
      - line 10: The title `Docs` is also on line 8. Change one of them.
      - line 11: `patern` is not known. Did you mean `pattern`?
    "#);
    assert_snapshot!(refusals(&[
        "automation.accept_check_runner = 'container'",
        "agent = { name = 'custom', command = [''] }",
        "runner = { type = 'docker', imag = 'dev' }",
    ]), @r#"
    line 1: The check is set to run in a container, but the runner is the host. Under `[runner]`, set `type` to "docker" or "podman", and set `image`.
    line 1: The first item of `command` is empty. Name the agent's program there.
    line 1: `imag` is not known. Did you mean `image`?
    "#);
}

#[test]
fn what_has_no_effect_only_warns() {
    let config = parsed(
        "\
colour = 'auto'
[automation]
accept_check = 'make'
accept_check_shell = 'bash'
pre_accept.commands = ['make test']
[server]
port = 80
[runner]
image = 'dev'
[agent]
command = ['./agent']
",
    );
    assert!(config.pre_accept().is_empty());
    assert_snapshot!(config.warnings().join("\n"), @r#"
    lazy.toml, line 1: `colour` is not a setting of lazy, and is ignored.
    lazy.toml, line 4: `automation.accept_check_shell` is not a setting of lazy, and is ignored.
    lazy.toml, line 5: These commands do not run. Add `enabled = true` under `[automation.pre_accept]`.
    lazy.toml, line 6: `server` is not a setting of lazy, and is ignored.
    lazy.toml, line 9: The image is not used, and everything runs on the host. Under `[runner]`, set `type` to "docker" or "podman".
    lazy.toml, line 11: Only the `acp` and `custom` agents run this command. To make one the default, add `name = "acp"` or `name = "custom"` under `[agent]`.
    "#);
}

#[test]
fn choices_round_trip_through_their_words() {
    assert_eq!(" Squash".parse(), Ok(MergeStyle::Squash));
    assert_eq!(AgentName::Gemini.to_string(), "gemini");
    assert_eq!(serde_json::json!(CheckIn::Merge), "merge");
    let error = "tree".parse::<CheckIn>().unwrap_err();
    assert_eq!(error.to_string(), "`tree` is not one of: worktree, merge");
}

/// Files that each switch one gate on, with their names between `<` and `>`.
const GATES: [&str; 8] = [
    "[<automation>]\n<accept_check> = 'make'",
    "<automation.accept_check> = 'make'",
    "[<automation>]\n<accept_check_in> = 'merge'",
    "[<automation.pre_accept>]\n<enabled> = true\n<commands> = ['make']",
    "[[<automation.maintain>]]\n<title> = 'docs'\n<pattern> = 'docs'",
    "[<permissions>]\n<protected> = ['tests']\n<protect_new> = true",
    "<review> = { <require_sign_off> = true }",
    "[<runner>]\n<type> = 'podman'\n<image> = 'dev'",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_typo_of_one_character_switches_a_gate_off(
        gate in prop::sample::select(&GATES[..]),
        name: prop::sample::Index,
        place: prop::sample::Index,
        edit in 0..4,
        // Not `#`, which is how a line is switched off on purpose.
        typed in "[a-zA-Z0-9]|[-_. ]|[ -\"$-~\u{a0}\u{200b}éа]",
    ) {
        let mut parts: Vec<String> = gate.split(['<', '>']).map(String::from).collect();
        let meant = parsed(&parts.concat());
        let name = name.index(parts.len() / 2) * 2 + 1;
        let name = &mut parts[name];
        let at = place.index(name.len());
        match edit {
            0 => name.insert_str(place.index(name.len() + 1), &typed),
            1 => name.replace_range(at..=at, &typed),
            2 => name.replace_range(at..=at, ""),
            _ => {
                let moved = name.remove(at);
                name.insert(at.saturating_sub(1), moved);
            }
        }
        if let Ok(config) = Config::parse(parts.concat().as_bytes()) {
            prop_assert_eq!(format!("{config:?}"), format!("{meant:?}"), "{}", parts.concat());
        }
    }

    #[test]
    fn a_damaged_file_never_panics_or_reaches_the_terminal_raw(
        place: prop::sample::Index,
        cut in 0..12_usize,
        noise in "[\\[\\]{}=.,'\"\\\\\n\r\u{1b}\u{202e}a1é ]{0,6}",
    ) {
        let mut text = uncommented_template();
        let at = place.index(text.len() - cut);
        text.replace_range(at..at + cut, &noise);
        let said = match Config::parse(text.as_bytes()) {
            Ok(config) => config.warnings().concat(),
            Err(error) => error.to_string(),
        };
        prop_assert!(!said.contains(crate::base::text::is_invisible));
    }
}
