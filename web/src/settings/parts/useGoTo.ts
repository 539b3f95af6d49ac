import { useNavigate } from "react-router";
import { useLinkTo } from "@/ui/address";

/** Leaves the form of something new, which Back then skips. */
export function useGoTo() {
  const [navigate, linkTo] = [useNavigate(), useLinkTo()];
  return (path: string) => void navigate(linkTo(path), { replace: true });
}
