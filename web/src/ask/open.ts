import { useSessionStorage } from "@mantine/hooks";
import { useMatch, useNavigate } from "react-router";
import { useLinkTo, useParameter } from "@/ui/address";

/** Below this the panel lies over the screen, and not beside it. */
export const COVERS = "(width < 75em)";

/** It is not in the address, so that the panel stays open from screen to screen. */
export const useAskIsOpen = () =>
  useSessionStorage({ key: "ask:open", defaultValue: false, getInitialValueInEffect: false });

/** The drawer would cover the panel, so its task becomes the page. */
export function useOpenAsk() {
  const [, setOpen] = useAskIsOpen();
  const [[inDrawer], navigate, linkTo] = [useParameter("task"), useNavigate(), useLinkTo()];
  return () => {
    if (inDrawer) navigate(linkTo(`/tasks/${encodeURIComponent(inDrawer)}`));
    setOpen(true);
    // After the palette has given the focus back.
    setTimeout(() => document.querySelector<HTMLElement>("#ask textarea")?.focus(), 250);
  };
}

export const useTaskOnScreen = () => useMatch("/tasks/:key")?.params.key?.match(/^TA-[1-9]\d*$/i)?.[0];
