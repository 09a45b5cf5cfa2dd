import { Hub, type Tab } from './hub';

// A worker has no document base, but its script is always one folder below it.
const hub = new Hub(new URL('../api/v1/events', location.href).href);

addEventListener('connect', (event) => {
  for (const port of (event as MessageEvent).ports) {
    const tab: Tab = (delivery) => port.postMessage(delivery);
    port.onmessage = ({ data }: MessageEvent<string[]>) => hub.watch(tab, data);
  }
});
