import { html } from "hono/html";
import type { Configuration } from "../../engine/configuration.ts";

/** A sentence on how to reach the operator. */
export function contactOf({ general: { contact, publicUrl } }: Configuration) {
  if (contact === undefined || contact === `${publicUrl}/bot`)
    return "Its operator has given no contact, so please ask whoever runs the domain of this page.";
  const href = /^https?:\/\//.test(contact)
    ? contact
    : /^(mailto:)?[^\s:@]+@\S+$/.test(contact)
      ? `mailto:${contact.replace("mailto:", "")}`
      : null;
  return html`You can reach its operator at ${href ? html`<a href="${href}">${contact}</a>` : contact}.`;
}
