//! What the scripted agent tells its reviewer.

use serde_json::{Value, json};

pub fn time_ago() -> Value {
    json!({
        "sections": [
            { "kind": "behavior_change", "body": "\
                The page says \"Checked 2 minutes ago\", where it gave a time in UTC." },
            { "kind": "implementation", "body": "`timeAgo` replaces `clockTime`." },
        ],
        "presentation": { "groups": [
            { "title": "Relative times", "tier": "core", "items": [{ "kind": "file", "file": "src/" }] },
            { "title": "Changelog", "tier": "docs", "items": [{ "kind": "file", "file": "*.md" }] },
        ] },
    })
}

pub fn question() -> Value {
    json!({
        "blocking": true,
        "title": "Is one second the right limit for every service?",
        "content": "\
            The task does not say what counts as slow, so I chose one second for all. Search \
            usually takes three times as long as the website, so it will turn amber soonest.",
        "options": ["Yes, one second for all", "No, give each service its own limit"],
    })
}

const BEHAVIOR: &str = "\
A service that answers slowly now shows as **degraded**, in amber. Until now the page said \"All \
systems operational\" even while a search took over two seconds.

It takes [three slow answers in a row](#group-rule), so one hiccup does not alarm anyone. Each \
service also shows [its last 30 minutes](#group-page), with a bar for each minute.

```mermaid
flowchart LR
  Operational -->|3 slow answers| Degraded
  Degraded -->|a fast answer| Operational
  Operational -->|no answer| Down
  Degraded -->|no answer| Down
  Down -->|a fast answer| Operational
```";

const VERIFY: &str = "\
Serve the task's worktree, and open http://localhost:8000. The banner is amber and says \"Search is \
degraded\".

```sh
python3 -m http.server 8000
```

Find the one amber bar under Website. The service is still operational.

Run the tests. All three pass.

```sh
node --test
```";

const IMPLEMENTATION: &str = "\
`verdictOf` classifies one probe. `statusOf` looks at the last three verdicts, and `historyStrip` \
draws all of them, so a service's status cannot disagree with its bars. `banner` now ranks the \
services, and names the worst.";

pub fn degraded() -> Value {
    json!({
        "sections": [
            { "kind": "behavior_change", "body": BEHAVIOR },
            { "kind": "capabilities_lost", "body": "\
                The bars differ by colour alone, and a screen reader does not announce them." },
            { "kind": "how_to_verify", "body": VERIFY },
            { "kind": "implementation", "body": IMPLEMENTATION },
        ],
        "raised_item_ids": ["r1"],
        "presentation": {
            "screenshots": [
                { "artifact": "shots/after.png", "caption": "After: Search has been slow for five minutes" },
                { "artifact": "shots/before.png", "caption": "Before: the same probes, and nothing shows" },
            ],
            // The version in package.json is left unclaimed, to show Other changes.
            "groups": groups(),
        },
    })
}

fn groups() -> Value {
    json!([
        {
            "id": "rule",
            "title": "Decide when a service is degraded",
            "tier": "core",
            "summary": "The rule behind every status on the page. Check the streak.",
            "items": [
                { "kind": "snippet", "file": "src/status.js", "start": 13, "end": 19,
                  "note": "A service is down after one missed probe, and degraded only after three \
                   slow ones." },
                { "kind": "prose", "body": "\
                    A missed probe counts towards the streak. A service that comes back slowly \
                    therefore goes from down to degraded, with no flash of green." },
            ],
        },
        {
            "id": "page",
            "title": "Show it on the page",
            "tier": "core",
            "summary": "A strip under each service, and a banner that names the worst one.",
            "items": [
                { "kind": "file", "file": "src/history.js", "note": "A bar's tooltip has the answer's time." },
                { "kind": "file", "file": "src/{card,banner}.js" },
                { "kind": "file", "file": "style.css" },
            ],
        },
        {
            "title": "Test the streak",
            "tier": "tests",
            "summary": "One old expectation is reversed on purpose.",
            "items": [{ "kind": "file", "file": "test/" }],
        },
        { "title": "Changelog", "tier": "docs", "items": [{ "kind": "file", "file": "CHANGELOG.md" }] },
    ])
}
