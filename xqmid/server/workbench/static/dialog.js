// The one dialog.

import { latest } from "./calls.js";
import { byId, onSubmit, remark } from "./dom.js";

const dialog = byId("dialog");
const confirm = byId("dialog-confirm");
const attempt = latest(dialog);

/**
 * Shows `content` under a title. With an `action`, a button of that name runs `act`, and the dialog closes
 * once that has succeeded. The promise is then of what `act` gave.
 */
export function showDialog(title, content, action, act) {
  byId("dialog-title").textContent = title;
  byId("dialog-content").replaceChildren(...content.filter(Boolean));
  Object.assign(confirm, { hidden: !action, disabled: false, textContent: action });
  byId("dialog-close").textContent = action ? "Cancel" : "Close";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) =>
    onSubmit(byId("dialog-form"), async () => {
      confirm.disabled = true;
      const { value } = await attempt(() => act(), byId("dialog-problem"));
      confirm.disabled = false;
      if (!value) return;
      dialog.close();
      resolve(value);
    }),
  );
}

/** Shows that a job is under way. Gives its value, or nothing if it fails or the user closes the dialog. */
export async function waitInDialog(title, words, job) {
  showDialog(title, [remark(words)]);
  const { value, error } = await attempt(job, byId("dialog-problem"));
  if (error) byId("dialog-content").replaceChildren();
  return value;
}

byId("dialog-close").onclick = () => dialog.close();
dialog.onclose = () => dialog.open || attempt(() => {});
