/** The content security policy admits a style element only with this. The server draws one for each page. */
export const styleNonce = document.querySelector<HTMLElement>('meta[name="style-nonce"]')?.nonce ?? '';
