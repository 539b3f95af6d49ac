import { useSessionStorage } from "@mantine/hooks";
import { useMatch, useNavigate } from "react-router";
import { useLinkTo, useParameter } from "@/ui/address";

/** Below this the panel lies over the screen, and not beside it. */
export const COVERS = "(width < 75em)";

/** It is not in the address, so that the panel stays open from screen to screen. */
export const useAskIsOpen = () =>
  useSessionStorage({ key: "ask:open", defaultValue: false, getInitialValueInEffect: false });

const AFTER_THE_PALETTE_MS = 100;
let wantsFocus = false;

/** The panel calls it too, since it may load later. One that a reload has kept open does not take the focus. */
export function focusIfJustOpened() {
  setTimeout(() => {
    const box = document.querySelector<HTMLElement>("#ask textarea");
    if (!box || !wantsFocus) return;
    wantsFocus = false;
    box.focus();
  }, AFTER_THE_PALETTE_MS);
}

/** The drawer would cover the panel, so its task becomes the page. */
export function useOpenAsk() {
  const [, setOpen] = useAskIsOpen();
  const [[inDrawer], navigate, linkTo] = [useParameter("task"), useNavigate(), useLinkTo()];
  return () => {
    if (inDrawer) navigate(linkTo(`/tasks/${encodeURIComponent(inDrawer)}`));
    setOpen(true);
    wantsFocus = true;
    focusIfJustOpened();
  };
}

export const useTaskOnScreen = () => useMatch("/tasks/:key")?.params.key?.match(/^TA-[1-9]\d*$/i)?.[0];
