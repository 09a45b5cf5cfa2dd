/** A page is empty until its data comes, which is too late for the browser to put it back where it was. */

const patienceMs = 3000;
const positions = new Map<string, number>();
let waiting: ResizeObserver | undefined;

export function rememberScroll(href: string): void {
  waiting?.disconnect();
  positions.set(href, scrollY);
}

export function restoreScroll(href: string): void {
  const top = positions.get(href) ?? 0;
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (scrollY >= top - 1) observer.disconnect();
  });
  observer.observe(document.body);
  setTimeout(() => observer.disconnect(), patienceMs);
  waiting = observer;
}
