import { showDone, showError } from "@/ui/toasts";

export async function copy(text: string, what: string) {
  try {
    await navigator.clipboard.writeText(text);
    showDone(`Copied the ${what}.`);
  } catch {
    // Only https and loopback have a clipboard.
    showError(new Error(`The browser did not allow copying. The ${what} is: ${text.slice(0, 500)}`));
  }
}
