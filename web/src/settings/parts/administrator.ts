import { api } from "@/api/client";

export const useAdministrator = () => api.useQuery("get", "/me").data?.administrator ?? false;
