/**
 * Options for `fetch` on calls that carry a key: a redirect fails the call. They also make it cheaper, because
 * with any others `fetch` copies each request and its body in case it has to send them again.
 */
export const NO_REDIRECTS = { redirect: "error", window: null } as const;
