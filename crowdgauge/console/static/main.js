// The frame around every page: who is signed in, the header, the notices, and the page that the address names.

import { render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { Acknowledging } from "./components/acknowledge.js";
import { Header } from "./components/header.js";
import { Notices } from "./components/notices.js";
import { Empty } from "./components/page.js";
import { html } from "./lib/html.js";
import { useRoute } from "./lib/router.js";
import { SiteContext, usePolledSite, useSite } from "./lib/site.js";
import { PAGES } from "./pages/index.js";
import { SignIn } from "./pages/sign-in.js";

/** A fault in one page must not take the alarm in the header with it. @param {import("./lib/router.js").Route} route */
function Page({ page, name, query }) {
  const { site } = useSite();
  const [error] = useErrorBoundary((thrown) => reportError(thrown));
  const found = Object.hasOwn(PAGES, page) ? PAGES[page] : undefined;
  if (error) return html`<${Empty} title="This page failed">Load it again. ${String(error)}<//>`;
  if (!found) return html`<${Empty} title="There is no such page"><a href="#/">Go to the first page</a><//>`;
  const closed = found.closed?.(site);
  if (closed) return html`<${Empty} title="This page is not available">${closed}<//>`;
  return html`<${found.component} name=${name} query=${query} />`;
}

function Console() {
  const { site, refusal, refresh } = usePolledSite();
  const asked = useRoute();
  const route = { ...asked, page: asked.page || (site?.plans.length ? "map" : "overview") };
  const signedOut = refusal?.status === 401 || refusal?.status === 403;
  // The page stays mounted behind the sign-in form, so that a session's end loses no unsaved work.
  return html`
    ${signedOut && html`<${SignIn} refusal=${refusal} interrupted=${Boolean(site)} onSignedIn=${refresh} />`}
    ${!site && !signedOut && html`<${Empty} title=${refusal ? "No connection to crowdgauge" : "Connecting…"} />`}
    ${
      site &&
      html`<${SiteContext.Provider} value=${{ site, refresh }}>
        <div class="shell" hidden=${signedOut}>
          <${Acknowledging}>
            <${Header} page=${route.page} />
            <${Notices} />
            <main><${Page} key=${`${route.page}/${route.name}`} ...${route} /></main>
          <//>
        </div>
      <//>`
    }`;
}

render(html`<${Console} />`, /** @type {HTMLElement} */ (document.getElementById("console")));
