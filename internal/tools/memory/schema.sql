CREATE TABLE memories (
	id        INTEGER PRIMARY KEY AUTOINCREMENT,
	text      TEXT NOT NULL,
	gist      INTEGER NOT NULL, -- shared by near-duplicates
	tags      TEXT NOT NULL,    -- a JSON list
	untrusted TEXT NOT NULL,
	saved     INTEGER NOT NULL, -- Unix milliseconds, as is expires
	expires   INTEGER,
	file      TEXT NOT NULL,
	knowledge INTEGER NOT NULL, -- whether file is in the knowledge folder
	line      INTEGER NOT NULL,
	end_line  INTEGER NOT NULL,
	page      INTEGER NOT NULL,
	hash      TEXT NOT NULL,
	vector    BLOB              -- a signed byte for each dimension
);
CREATE INDEX by_gist ON memories (gist);
CREATE INDEX by_file ON memories (file) WHERE file != '';
CREATE INDEX by_expiry ON memories (expires) WHERE expires IS NOT NULL;
CREATE INDEX unembedded ON memories (id) WHERE vector IS NULL;

-- Text is cut into terms before it comes here.
CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);

CREATE TABLE sketches (serial INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER NOT NULL UNIQUE, bits BLOB NOT NULL);

CREATE TABLE state (embedder TEXT NOT NULL, baseline REAL NOT NULL, dimensions INTEGER NOT NULL, dropped INTEGER NOT NULL);
INSERT INTO state VALUES ('', 0, 0, 0);

CREATE TABLE documents (file TEXT PRIMARY KEY, stamp TEXT NOT NULL, hash TEXT NOT NULL, note TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE writes (key TEXT PRIMARY KEY, receipt TEXT NOT NULL) WITHOUT ROWID;

CREATE TRIGGER forget AFTER DELETE ON memories BEGIN
	DELETE FROM words WHERE rowid = old.id;
	DELETE FROM sketches WHERE id = old.id;
END;

CREATE TRIGGER count_dropped AFTER DELETE ON sketches BEGIN
	UPDATE state SET dropped = dropped + 1;
END;
