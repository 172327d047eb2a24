-- Format version 1. Records and rows are JSON, in the shapes that lazy-core gives them.

CREATE TABLE revision (value INTEGER NOT NULL) STRICT;
INSERT INTO revision VALUES (0);

-- One summary row for each task, written in the same transaction as its events.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL,
    open INTEGER NOT NULL,
    needs_cleanup INTEGER NOT NULL,
    parent TEXT,
    branch TEXT,
    row TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_open ON tasks (id) WHERE open;
CREATE INDEX tasks_needing_cleanup ON tasks (id) WHERE needs_cleanup;
CREATE INDEX tasks_by_parent ON tasks (parent);
CREATE INDEX tasks_by_branch ON tasks (branch);

CREATE TABLE events (
    task TEXT NOT NULL,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;

-- Artifacts and walkthroughs, by the digest of their bytes.
CREATE TABLE blobs (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

CREATE TABLE read_marks (
    task TEXT NOT NULL,
    person TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (task, person, key)
) STRICT, WITHOUT ROWID;

-- The versions of a file in which a person marked something read. A later one has a higher id.
CREATE TABLE read_versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    person TEXT NOT NULL,
    path TEXT NOT NULL,
    entry TEXT NOT NULL,
    UNIQUE (task, person, path, entry)
) STRICT;

-- The change that a person was last shown.
CREATE TABLE shown (
    task TEXT NOT NULL,
    person TEXT NOT NULL,
    span TEXT NOT NULL,
    PRIMARY KEY (task, person)
) STRICT, WITHOUT ROWID;

-- One row. The id tells this repository's cookie from another's on the same host.
CREATE TABLE project (id TEXT NOT NULL, dashboard_url TEXT) STRICT;
INSERT INTO project VALUES (lower(hex(randomblob(8))), NULL);

CREATE TABLE members (id TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL) STRICT;

-- Sign-in links, cookies and write tokens, by the hash of their secret.
CREATE TABLE passes (
    hash TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
