import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  // The service puts a fresh nonce here in each answer.
  html: { cspNonce: "__CSP_NONCE__" },
  // The content security policy allows no font or script as a data: address.
  build: { outDir: "../api/static", emptyOutDir: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
});
