import { useModals } from "@mantine/modals";
import { useEffect, useState } from "react";

/** Whether one of `modals` is open. It outlasts the Escape that closes it, which would otherwise close more. */
export function useUnderModal(): boolean {
  const open = useModals().modals.length > 0;
  const [under, setUnder] = useState(open);
  if (open && !under) setUnder(true);
  useEffect(() => {
    if (open) return;
    const timer = setTimeout(() => setUnder(false));
    return () => clearTimeout(timer);
  }, [open]);
  return under;
}
