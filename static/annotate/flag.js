/** A comment on the item in view, for the lead. The dialog keeps the words until the server has them. */
export function setUpFlag(server, { assignment, onSent, onClose }) {
  const dialog = document.getElementById("flag-dialog");
  const [form, comment, failure] = ["form", "textarea", ".field-error"].map((each) => dialog.querySelector(each));
  let about = null;

  form.addEventListener("submit", async (event) => {
    if (event.submitter?.value === "cancel") return;
    event.preventDefault();
    failure.hidden = await server.flag(about, comment.value).catch(() => false);
    if (!failure.hidden) return;
    comment.value = "";
    dialog.close();
    onSent();
  });
  comment.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  dialog.addEventListener("close", onClose);

  return () => {
    if (!assignment()) return;
    if (about !== assignment()) comment.value = "";
    [about, failure.hidden] = [assignment(), true];
    dialog.showModal();
  };
}
