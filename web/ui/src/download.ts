/** Has the browser save what is at an address, and stay on the page. */
export function download(url: string, name: string): void {
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
}
