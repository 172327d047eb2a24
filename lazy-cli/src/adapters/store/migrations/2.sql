-- Format 2.

-- One row. `PRAGMA user_version` cannot hold the format alone: a running lazy of format 1 sets it back to 1.
CREATE TABLE format (version INTEGER NOT NULL) STRICT;
INSERT INTO format VALUES (2);

-- How many events `row` was built from. A lazy of format 1 raises only `version`, which marks its rows as outdated.
ALTER TABLE tasks ADD COLUMN row_version INTEGER NOT NULL DEFAULT 0;

-- The secret path segment that a browser's cookie is confined to.
ALTER TABLE project ADD COLUMN private_path TEXT NOT NULL DEFAULT '';
UPDATE project SET private_path = lower(hex(randomblob(8)));

-- The inbox lists the tasks that ended last, and the follow-ups that have outlived their tasks.
CREATE INDEX tasks_by_end ON tasks (row ->> 'ended_at') WHERE NOT open;
CREATE INDEX tasks_with_follow_ups ON tasks (id) WHERE NOT open AND row ->> '$.follow_ups[0]' IS NOT NULL;

-- Every command asks whether the queue is empty.
CREATE INDEX tasks_in_queue ON tasks (id) WHERE row ->> 'in_queue' IS NOT NULL;
