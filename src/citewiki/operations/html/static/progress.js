// Keeps a job's progress bar up to date. The job's address shows its progress while it runs, and then its result.
"use strict";
{
  // The server holds each request for a moment, so this loop needs no delay.
  async function pollProgress(shownProgress) {
    while (true) {
      const response = await fetch(location.href).catch(() => null);
      const html = response ? await response.text() : "";
      const newProgress = new DOMParser().parseFromString(html, "text/html").querySelector(".progress");
      if (!newProgress) break;
      if (newProgress.innerHTML !== shownProgress.innerHTML) {
        shownProgress.replaceChildren(...newProgress.children);
      }
    }
    location.reload();
  }

  pollProgress(document.querySelector(".progress"));
}
