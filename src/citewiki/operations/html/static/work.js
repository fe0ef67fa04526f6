// Work that takes a while: its progress, and files that are dropped to start it.
"use strict";
{
  // The job's address shows its progress for as long as it runs, and then its result.
  async function follow(progress) {
    const reply = await fetch(location.href).catch(() => null);
    const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
    const now = page.querySelector(".progress");
    if (!now) return location.reload();
    if (now.innerHTML !== progress.innerHTML) progress.replaceChildren(...now.children);
    follow(progress);
  }

  const progress = document.querySelector(".progress");
  if (progress) follow(progress);

  const chooser = document.querySelector(".drop input");
  if (chooser) {
    const hover = (is) => chooser.closest(".drop").classList.toggle("over", is);
    const tooLarge = () => [...chooser.files].reduce((sum, file) => sum + file.size, 0) > chooser.dataset.limit;
    const check = () => chooser.setCustomValidity(tooLarge() ? chooser.dataset.refusal : "");
    chooser.addEventListener("change", check);
    addEventListener("dragleave", () => hover(false));
    addEventListener("dragover", (event) => {
      event.preventDefault();
      hover(true);
    });
    addEventListener("drop", (event) => {
      event.preventDefault();
      hover(false);
      if (event.dataTransfer.files.length) chooser.files = event.dataTransfer.files;
      else chooser.form.elements.address.value = event.dataTransfer.getData("URL");
      check();
      chooser.form.requestSubmit();
    });
  }
}
