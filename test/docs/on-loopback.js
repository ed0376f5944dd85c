// Loaded before a js example. The library reads no FRESHET_ variables, so this gives it the test's network and pace.
import { Freshet } from "../../dist/index.js";

const open = Freshet.open.bind(Freshet);
Freshet.open = (options) =>
  open({ ...options, resolve: ["*=127.0.0.1"], allowNet: ["127.0.0.0/8"], delay: 0, feedInterval: "100ms" });
