/** Mantine's `sm` breakpoint. */
export const PHONE = "(width < 48em)";
