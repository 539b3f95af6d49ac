import { useNavigate } from "react-router";
import { useLinkTo } from "@/ui/address";

/** Leaves a page that has done its job, which Back then skips. */
export function useGoTo() {
  const [navigate, linkTo] = [useNavigate(), useLinkTo()];
  return (path: string) => void navigate(linkTo(path), { replace: true });
}
