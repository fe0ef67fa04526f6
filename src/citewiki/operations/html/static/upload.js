// Lets a person drop files or a link on the page that adds sources, and checks the size before the upload.
"use strict";
{
  const dropZone = document.querySelector(".drop");
  const fileInput = dropZone.querySelector("input");

  function checkSize() {
    let totalSize = 0;
    for (const file of fileInput.files) totalSize += file.size;
    const isTooLarge = totalSize > Number(fileInput.dataset.limit);
    fileInput.setCustomValidity(isTooLarge ? fileInput.dataset.refusal : "");
  }

  fileInput.addEventListener("change", checkSize);
  addEventListener("dragleave", () => dropZone.classList.remove("over"));
  addEventListener("dragover", (event) => {
    event.preventDefault();
    dropZone.classList.add("over");
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    dropZone.classList.remove("over");
    if (event.dataTransfer.files.length) {
      fileInput.files = event.dataTransfer.files;
    } else {
      fileInput.form.elements.address.value = event.dataTransfer.getData("URL");
    }
    checkSize();
    fileInput.form.requestSubmit();
  });
}
