-- Whose a memory is. All that format 1 holds stays with the owner, whose audience is empty.
ALTER TABLE memories ADD COLUMN audience TEXT NOT NULL DEFAULT '';
CREATE INDEX by_audience ON memories (audience) WHERE audience != '';

-- Format 1 put this character for bytes that were not text. Such documents are read again.
UPDATE documents SET stamp = '', hash = '' WHERE file IN (SELECT file FROM memories WHERE knowledge AND instr(text, char(65533)));
