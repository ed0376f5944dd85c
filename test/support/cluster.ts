import { cli } from "./cli.ts";
import { gaps } from "./web.ts";

/** The built command on a shared store, with a way to start workers whose output is kept. */
export function cluster(db) {
  const commands = cli(db);
  const worker = (args = [], env = {}) => {
    const { child, done } = commands.start(["worker", ...args], env);
    const stop = () => {
      child.kill("SIGTERM");
      return done;
    };
    return { child, done, stop };
  };
  const status = async () => (await commands.json(["status"]))[0];
  return { ...commands, worker, status };
}

/** The requests that overlapped the one before on their host, or came within `pauseMs` of its end. */
export function breaches(log, pauseMs) {
  const hosts = new Set(log.map(({ host }) => host));
  return [...hosts].flatMap((host) => {
    const ofHost = log.filter((entry) => entry.host === host);
    return gaps(ofHost).flatMap((gap, index) => (gap < pauseMs ? [{ gap, ...ofHost[index + 1] }] : []));
  });
}
