import { useEffect } from "preact/hooks";
import { Form } from "../components/actions.tsx";
import { Banner } from "../components/layout.tsx";
import { signIn } from "../lib/api.ts";
import type { Caller } from "../lib/session.ts";

export function SignIn({ why, onSignedIn }: { why?: string; onSignedIn(caller: Caller): void }) {
  useEffect(() => {
    document.title = "Sign in · Freshet";
    document.querySelector("input")?.focus();
  }, []);
  return (
    <main class="gate">
      <div class="card">
        <img src="assets/favicon.svg" alt="" width="44" height="44" />
        <h1>Sign in to Freshet</h1>
        {why && <Banner tone="warn">{why}</Banner>}
        <Form layout="stacked" button="Sign in" submit={(field) => signIn(field("token")).then(onSignedIn)}>
          <label>
            Token
            <input name="token" type="password" autocomplete="current-password" required />
          </label>
        </Form>
        <p class="muted">
          <code>freshet serve</code> prints the operator's token when it first starts, and <code>freshet token</code>{" "}
          makes others.
        </p>
      </div>
      <p class="muted">
        Found this crawler in your logs? <a href="bot">Read about it</a>
      </p>
    </main>
  );
}
