import { CloseButton, TextInput } from "@mantine/core";
import { useDebouncedCallback, useWindowEvent } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useParameter } from "./address";
import { isShortcut } from "./keys";

/** Keeps its words in the address, as `q`. */
export function SearchBox({ label }: { label: string }) {
  const [q = "", setQ] = useParameter("q");
  const [typed, setTyped] = useState(q);
  const input = useRef<HTMLInputElement>(null);
  const search = useDebouncedCallback((text: string) => setQ(text, !!q), 120);
  // Back changes the address from outside.
  useEffect(() => {
    if (!search.isPending()) setTyped(q);
  }, [q, search]);
  useWindowEvent("keydown", (event) => {
    if (event.key === "/" && isShortcut(event)) {
      event.preventDefault();
      input.current?.focus();
    }
  });

  function type(text: string) {
    setTyped(text);
    search(text);
  }

  return (
    <TextInput
      ref={input}
      role="searchbox"
      size="xs"
      flex={1}
      maw={{ sm: 240 }}
      aria-label={label}
      placeholder="Search"
      maxLength={500}
      leftSection={<Search />}
      rightSection={typed && <CloseButton size="xs" aria-label="Clear the search" onClick={() => type("")} />}
      value={typed}
      onChange={(event) => type(event.target.value)}
    />
  );
}
