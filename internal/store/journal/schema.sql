-- Times are Unix nanoseconds. An id of 0 means "none".

CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- One row a path: its newest version, and what is known to be safely on disk.
CREATE TABLE files (
  fold   TEXT NOT NULL,              -- the path as patterns see it
  path   TEXT NOT NULL,
  head   INTEGER NOT NULL DEFAULT 0,
  number INTEGER NOT NULL DEFAULT 0,
  live   INTEGER NOT NULL DEFAULT 0, -- head is content, not a deletion
  disk   INTEGER NOT NULL DEFAULT 0, -- the version that was last synced
  size   INTEGER NOT NULL DEFAULT 0,
  mtime  INTEGER NOT NULL DEFAULT 0,
  inode  INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (fold, path)
) WITHOUT ROWID;

-- The last number of each path that was deleted and purged, by a hash of the path. The mark -1 is for every path.
CREATE TABLE forgotten (mark INTEGER PRIMARY KEY, number INTEGER NOT NULL);

CREATE TABLE versions (
  id     INTEGER PRIMARY KEY,
  path   TEXT NOT NULL,
  number INTEGER NOT NULL,
  kind   TEXT NOT NULL,
  time   INTEGER NOT NULL,
  node   TEXT NOT NULL,
  cause  INTEGER NOT NULL,           -- the delivery whose activation wrote it
  root   INTEGER NOT NULL,           -- 0 for a remnant of a purge
  depth  INTEGER NOT NULL,
  thread TEXT NOT NULL,
  untrusted TEXT NOT NULL,           -- the source of a stranger's words that it may hold
  size   INTEGER NOT NULL,
  hash   BLOB,
  body   BLOB                        -- NULL when the content is a blob
);
-- Version 0 is nothing: what a delivery carries to a node that has to start itself.
INSERT INTO versions VALUES (0, '', 0, 'delete', 0, '', 0, 0, 0, '', '', 0, NULL, NULL);
CREATE INDEX versions_by_path ON versions (path);
CREATE INDEX versions_by_cause ON versions (cause) WHERE cause != 0;
CREATE INDEX version_blobs ON versions (hash) WHERE size > 16384; -- maxInline
CREATE INDEX pages ON versions (id) WHERE path LIKE '%.html';
CREATE INDEX roots_by_thread ON versions (thread) WHERE thread != '' AND depth = 0;

-- A version on its way to a node, and afterwards the record of that activation.
CREATE TABLE deliveries (
  id       INTEGER PRIMARY KEY,
  node     TEXT NOT NULL,
  version  INTEGER NOT NULL,
  path     TEXT NOT NULL,
  pattern  TEXT NOT NULL,
  key      TEXT NOT NULL,
  root     INTEGER NOT NULL,
  thread   TEXT NOT NULL,
  repeats  INTEGER NOT NULL,         -- the node is already in the version's ancestry
  state    TEXT NOT NULL,
  due      INTEGER,                  -- NULL once it is closed
  fresh    INTEGER NOT NULL DEFAULT 0, -- it is to reuse no result
  first    INTEGER NOT NULL DEFAULT 0, -- the oldest skipped version that it stands for
  attempts INTEGER NOT NULL DEFAULT 0,
  started  INTEGER NOT NULL DEFAULT 0,
  ended    INTEGER NOT NULL DEFAULT 0,
  reason   TEXT NOT NULL DEFAULT '',
  wait_for TEXT NOT NULL DEFAULT '',
  line     TEXT NOT NULL DEFAULT '',
  awaits   INTEGER NOT NULL DEFAULT 0, -- the root whose progress wakes it
  pins     TEXT NOT NULL DEFAULT ''  -- JSON: the node's definition, and what it read
);
CREATE INDEX deliveries_by_version ON deliveries (version);
CREATE INDEX deliveries_by_root ON deliveries (root) WHERE root != 0;
CREATE INDEX open_by_due ON deliveries (node, due) WHERE due IS NOT NULL;
CREATE INDEX open_by_path ON deliveries (node, path) WHERE due IS NOT NULL;
CREATE INDEX open_by_thread ON deliveries (thread, root) WHERE due IS NOT NULL AND thread != '';
CREATE INDEX open_by_line ON deliveries (node, line) WHERE due IS NOT NULL AND line != '';
CREATE INDEX open_by_awaits ON deliveries (awaits) WHERE awaits != 0;
CREATE INDEX set_aside ON deliveries (node) WHERE state = 'failed';

CREATE TABLE steps (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  delivery    INTEGER NOT NULL,
  name        TEXT NOT NULL,
  kind        TEXT NOT NULL,
  effect      INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  key         TEXT NOT NULL,
  state       TEXT NOT NULL,
  time        INTEGER NOT NULL,
  took        INTEGER NOT NULL,
  error       TEXT NOT NULL,
  meters      TEXT NOT NULL,         -- JSON
  reuse       TEXT NOT NULL,         -- the name under which others may find its result
  source      INTEGER NOT NULL,      -- the step whose result it reused
  given_by    TEXT NOT NULL,
  request_size INTEGER NOT NULL, request_hash BLOB, request BLOB,
  result_size  INTEGER NOT NULL, result_hash  BLOB, result  BLOB
);
CREATE INDEX steps_by_delivery ON steps (delivery);
CREATE INDEX steps_reusable ON steps (reuse) WHERE reuse != '' AND state = 'finished';
CREATE INDEX steps_by_source ON steps (source) WHERE source != 0;
CREATE INDEX request_blobs ON steps (request_hash) WHERE request_size > 16384;
CREATE INDEX result_blobs ON steps (result_hash) WHERE result_size > 16384;
CREATE INDEX steps_intended ON steps (key) WHERE state = 'intended';

-- Running sums for each node, which outlive the history that they count.
CREATE TABLE counters (
  node TEXT NOT NULL, name TEXT NOT NULL, value INTEGER NOT NULL,
  PRIMARY KEY (node, name)
) WITHOUT ROWID;

-- The steps' meters by local day, which also outlive them.
CREATE TABLE daily (
  day TEXT NOT NULL, node TEXT NOT NULL, given_by TEXT NOT NULL, name TEXT NOT NULL, value INTEGER NOT NULL,
  PRIMARY KEY (day, node, given_by, name)
) WITHOUT ROWID;

-- Events, orders and refusals that must happen only once.
CREATE TABLE seen (identity TEXT PRIMARY KEY, time INTEGER NOT NULL, version INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE spent (
  budget TEXT NOT NULL, day TEXT NOT NULL, amount INTEGER NOT NULL,
  PRIMARY KEY (budget, day)
) WITHOUT ROWID;
