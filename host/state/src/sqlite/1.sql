-- Times are milliseconds since 1970. Each `body` is JSON; the columns beside it are copies to search by.

CREATE TABLE journal (
    sequence INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    caller TEXT NOT NULL,
    action TEXT NOT NULL,
    plan TEXT,
    hash TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX journal_by_plan ON journal (plan) WHERE plan IS NOT NULL;

CREATE TABLE rules (revision INTEGER NOT NULL, body TEXT NOT NULL) STRICT;
INSERT INTO rules VALUES (0, '{}');

CREATE TABLE blobs (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

CREATE TABLE plans (
    id TEXT PRIMARY KEY,
    caller TEXT NOT NULL,
    status TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX plans_by_status ON plans (status, expires_at);

CREATE TABLE step_contents (
    plan TEXT NOT NULL,
    step INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (plan, step)
) STRICT;
CREATE INDEX step_contents_by_expiry ON step_contents (expires_at);

CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    caller TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    body TEXT NOT NULL,
    bytes BLOB NOT NULL
) STRICT;
CREATE INDEX artifacts_by_caller ON artifacts (caller);
CREATE INDEX artifacts_by_expiry ON artifacts (expires_at);

CREATE TABLE stores (id INTEGER PRIMARY KEY, owner TEXT NOT NULL UNIQUE, bytes INTEGER NOT NULL) STRICT;

-- With a rowid, a search reads keys alone; without one, it would read each large value that it passes.
CREATE TABLE store_entries (
    store INTEGER NOT NULL,
    space INTEGER NOT NULL,
    key TEXT NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (store, space, key)
) STRICT;
