-- How much of each file in the home's folder `spool` is in the journal.
CREATE TABLE spools (name TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
