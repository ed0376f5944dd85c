import { FreshetError } from "../../core/errors.ts";

export interface PostgresAddress {
  connectionString: string;
  schema: string;
  /** For messages: it has no password. */
  name: string;
}

export function parseAddress(location: string): PostgresAddress {
  // With a socket in ?host=, the host is empty, which the URL standard does not allow after a user.
  const url = URL.parse(location.trim()) ?? URL.parse(location.trim().replace("@/", "@localhost/"));
  // An unescaped / ? or # ends the password early, and the rest of it would be shown as a host or a database.
  const isCutShort = ({ hash, pathname, search }: URL) => hash !== "" || (pathname || search).includes("@");
  if (url === null || isCutShort(url)) {
    throw new FreshetError(
      "usage",
      "The store's address is not of the form postgres://user:password@host/database. " +
        "In a password, write / as %2F, ? as %3F and # as %23; or give it in PGPASSWORD.",
    );
  }
  const schema = url.searchParams.get("schema") ?? "freshet";
  if (!/^(?!pg_)[a-z_][a-z\d_]{0,62}$/.test(schema)) {
    throw new FreshetError(
      "usage",
      "The store's schema must be a name of lower-case letters, digits and _, not starting with pg_.",
    );
  }
  const name = `postgres://${url.searchParams.get("host") ?? url.host}${url.pathname}${schema === "freshet" ? "" : `?schema=${schema}`}`;
  return { connectionString: location.trim(), schema, name };
}
