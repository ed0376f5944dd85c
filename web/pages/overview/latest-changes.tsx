import { useEffect, useState } from "preact/hooks";
import type { Change } from "../../../src/core/records.ts";
import { Card } from "../../components/layout.tsx";
import { Empty } from "../../components/states.tsx";
import { ChangeBadge, InspectLink, Time, Url } from "../../components/text.tsx";
import { apiUrl } from "../../lib/api.ts";
import { useIsVisible } from "../../lib/resource.ts";
import { hrefOf } from "../../lib/route.ts";

const SHOWN = 8;
const RETRY_MS = 3000;

/** `cursor` is the end of the change log. */
export function LatestChanges({ cursor }: { cursor: number }) {
  const changes = useLatestChanges(cursor);
  return (
    <Card title="Latest changes">
      {changes.length === 0 ? (
        <Empty title="No changes yet">Pages and entries appear here as they are found.</Empty>
      ) : (
        <ul class="rows changes">
          {changes.map((change) => (
            <li key={change.cursor}>
              <ChangeBadge type={change.type} />
              <span class="grow one-line">
                {"feed" in change ? (
                  <a href={hrefOf("news", { feed: change.feed })}>
                    <Url url={change.url} />
                  </a>
                ) : (
                  <InspectLink url={change.url} />
                )}
              </span>
              <span class="muted">
                <Time at={change.at} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

/** Newest first. A hidden tab closes its stream, since a browser has only a few connections for each server. */
function useLatestChanges(cursor: number): Change[] {
  const [changes, setChanges] = useState<Change[]>([]);
  const [failures, setFailures] = useState(0);
  const isVisible = useIsVisible();

  useEffect(() => {
    if (!isVisible) return;
    // The log may no longer reach back before its end, so the second try does not ask it to.
    const since = failures > 0 ? cursor : Math.max(0, cursor - SHOWN);
    const events = new EventSource(apiUrl("changes/stream", { since }));
    let timer: number | undefined;
    events.onmessage = ({ data }) => {
      const change: Change = JSON.parse(data);
      setChanges((shown) => (change.cursor > (shown[0]?.cursor ?? 0) ? [change, ...shown].slice(0, SHOWN) : shown));
    };
    // The browser resumes a stream that breaks, but not one that is refused.
    events.onerror = () => {
      if (events.readyState === EventSource.CLOSED) timer = setTimeout(() => setFailures(failures + 1), RETRY_MS);
    };
    return () => {
      events.close();
      clearTimeout(timer);
    };
  }, [isVisible, failures]);
  return changes;
}
