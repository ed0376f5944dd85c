export const OUTSIDE_URLS = `
  -- Linked URLs that lie outside every site, and have no row in \`urls\`. A list has some that one page was first to link to.
  CREATE TABLE outside_lists (
    -- The URLs have consecutive ids, from the same series as urls.id. This is the id of the last.
    last_id INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL,
    via TEXT NOT NULL,
    found_on INTEGER NOT NULL,
    found_at INTEGER NOT NULL,
    -- One a line. A URL that is deleted leaves an empty line.
    urls TEXT NOT NULL
  );
  CREATE INDEX outside_lists_by_site ON outside_lists (site_id, last_id);
  -- Finds a URL in the lists, and has what later links can change
  CREATE TABLE outside_keys (
    host_key INTEGER NOT NULL,
    url_hash INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    backing INTEGER NOT NULL,
    -- Why no link so far could be followed even if the URL were in scope, such as nofollow
    link_refusal TEXT,
    PRIMARY KEY (host_key, url_hash)
  ) WITHOUT ROWID;
  INSERT INTO counters (name, value) VALUES ('lists_swept_through', 0);`;
