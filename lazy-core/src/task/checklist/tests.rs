//! Lists as people write them.

use super::{Checklist, ChecklistError};

/// Each item as `goal|prompt`.
fn items(markdown: &str) -> Vec<String> {
    let list = Checklist::parse(markdown).unwrap();
    let items = list.items().iter();
    Vec::from_iter(items.map(|it| format!("{}|{}", it.goal(), it.prompt().unwrap_or_default())))
}

#[test]
fn every_way_to_write_the_same_list_gives_the_same_tasks() {
    for markdown in [
        "- One\n  a\n  - b\n- Two\n",
        "* One\n\n    a\n    - b\n\n\n+ Two",
        "1. One\n  a\n  - b\n2) Two",
        " 9. One\n    a\n    - b\n10. Two",
        "\u{feff}- One  \r\n\ta\r\n\t- b\r\n- Two\r\n",
        "- One\r  a\r  - b\r- Two\r",
        "    - One\n      a\n      - b\n    - Two",
        "•\tOne\n\u{a0}\u{a0}a\n\u{a0}\u{a0}- b\n•\u{a0}Two",
        "\x1b[1;32m- One\x1b[0m\n  a\n  -\u{a0}b\n- Two",
        "-[ ] One\n  a\n  - b\n-Two",
        "- [] **One**\n  a\n  - b\n- [X] Old\n  - [ ] part\n- ~~Dropped~~\n- [ ] Two\n- [ ]\n-",
        "- ☐ One\n  a\n  - b\n- ✅ Old\n- Old ✅\n- [✔\u{fe0f}] Old\n- **[x]** Old\n- ~~Old~~ (see One)\n- **[ ]** Two",
        "---\ntags:\n  - x\n---\n# Today\n- One\n  a\n  - b\n## Later\n\n* * *\n  - Two",
        "Title\n=====\n-\n  One\n  a\n  - b\n<!--\n- Hidden\n-->\nFrontend:\n- Two",
        "```\n- Example\n```\n- One\n  a\n  - b\n\nProse.\n\n- Two",
    ] {
        assert_eq!(items(markdown), ["One|a\n- b", "Two|"], "{markdown:?}");
    }
}

#[test]
fn a_prompt_keeps_its_code_and_a_goal_its_punctuation() {
    assert_eq!(
        items(
            "- Fix `a_b` in src/**\n  ```diff\n  - old\n\n  # x\n    y\n  ```\n- [x](u) fails\nand more"
        ),
        [
            "Fix `a_b` in src/**|```diff\n- old\n\n# x\n  y\n```",
            "[x](u) fails|and more"
        ]
    );
    assert_eq!(items("- One\n```\n- old\n```"), ["One|```\n- old\n```"]);
}

#[test]
fn what_makes_no_task_is_told() {
    let notes = |markdown| Checklist::parse(markdown).unwrap().notes();
    assert_eq!(notes("# Title\n\n- One\n"), [""; 0]);
    let told = notes("- [x] Old\n- One\n\nUse tabs.\n");
    assert_eq!(told[0], "Skipped 1 ticked item.");
    assert!(told[1].contains("line 4,"), "{told:?}");
}

#[test]
fn an_item_that_is_one_space_deeper_is_a_task_with_a_note() {
    let list = Checklist::parse("- One\n - Two\n   - b\n- Three").unwrap();
    assert_eq!(list.items().len(), 3);
    assert!(list.notes()[0].contains("one space, as on line 2,"));
}

#[test]
fn text_that_is_no_whole_list_is_refused() {
    for (markdown, error) in [
        ("", ChecklistError::NoList),
        ("Just *prose*.\n2024. A year", ChecklistError::NoList),
        ("- One\n  ```\n- Two", ChecklistError::Unclosed(2)),
        ("- One\n<!--\n- Two", ChecklistError::Unclosed(2)),
        (&"- a\n".repeat(201), ChecklistError::TooLong),
    ] {
        assert_eq!(Checklist::parse(markdown), Err(error), "{markdown}");
    }
}
