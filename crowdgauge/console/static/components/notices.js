// What is true of the whole site, and changes how its figures should be read.

import { html } from "../lib/html.js";
import { useSite } from "../lib/site.js";

export function Notices() {
  const { site } = useSite();
  const notices = [
    [site.drill, "drill", "A drill is running. It tests the alert path, and there is no crowd behind it."],
    [site.simulated, "info", "Simulated station. The pictures are drawn; the counting and the alerts are real."],
    [!site.redis_up, "warning", "Redis is down. Counting and alerts go on, and events will be stored when it is back."],
    [site.overloaded, "warning", "This machine is overloaded, so cameras are counted less often than asked."],
    [
      site.config_error,
      "warning",
      `The config file has an error, so the last good one is running. ${site.config_error}`,
    ],
  ];
  return html`
    <div class="notices" role="status">
      ${notices.map(([shown, kind, text]) => !site.disconnected && shown && html`<p class=${kind}>${text}</p>`)}
    </div>`;
}
