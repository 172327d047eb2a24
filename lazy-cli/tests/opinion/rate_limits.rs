//! A review or a question waits for a rate limit as a turn does.

use super::{assert_holds, last_consultation, leftovers};
use crate::common::wait_until;
use crate::turns::acp::Speaker;

/// Its turn changes a file, and `outside` handles each prompt of a review or a question.
fn speaker(outside: &str, toml: &str) -> Speaker {
    let script = format!(
        "on_prompt() {{
            case $LAZY_STEP in
                review | ask) {outside} ;;
                *) echo one >f; present; finish ;;
            esac
        }}"
    );
    let speaker = Speaker::new(&script, toml);
    speaker.turn(&[]).success();
    speaker
}

#[test]
fn the_agent_is_tried_again() {
    let every_other = r#"if [ -e "$OUT/refused" ]; then rm "$OUT/refused"; say Because.; finish
        else : >"$OUT/refused"; refuse 429 'Try again in 0s.'; fi"#;
    let Speaker { env, .. } = speaker(every_other, "");
    assert_eq!(
        env.lazy(&["ask", "t", "Why?"]).success().stdout,
        "Because.\n"
    );
    env.lazy(&["review", "t", "--wait"]).success();
    assert_eq!(last_consultation(&env)["message"], "Because.");
}

#[test]
fn the_wait_is_shown_and_can_be_stopped() {
    let Speaker { env, .. } = speaker("refuse 429 'Try again in 2 hours.'", "");
    let waits = |args: &[&str]| {
        let printed = env.lazy(args).stdout.replace('\u{a0}', " ");
        printed.contains("waits for a rate limit until ")
    };
    env.lazy(&["review", "t", "--agent", "acp"]).success();
    wait_until("the inbox shows the wait", || waits(&["list"]));
    assert!(waits(&["show", "t"]));
    env.lazy(&["stop", "t"]).success();
    assert_eq!(leftovers(&env), [""; 0]);
    assert_eq!(last_consultation(&env)["ending"], "interrupted");
    assert!(!waits(&["list"]) && !waits(&["show", "t"]));
}

#[test]
fn the_wait_has_a_bound() {
    let Speaker { env, .. } = speaker("refuse 429 'Try again in 2 hours.'", "rate_limit_wait = 1");
    let refusal = env
        .lazy(&["ask", "t", "Why?"])
        .refused("Try again in 2 hours.");
    assert_holds(&refusal.stderr, "`rate_limit_wait`");
}
