// Only `understudy continue` needs the readers, so no other command loads them.
export const loadFinder = (): Promise<typeof import("./find-conversation.ts")> => import("./find-conversation.ts");
export const loadOpener = (): Promise<typeof import("./open-conversation.ts")> => import("./open-conversation.ts");
