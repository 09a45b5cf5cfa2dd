import { absolute } from '../urls';
import { tell } from './Dialog';
import { Secret } from './Secret';
import { toast } from './Toast';

export async function copyLink(address: string): Promise<void> {
  const link = absolute(address);
  try {
    await navigator.clipboard.writeText(link);
    toast('Link copied');
  } catch {
    // There is no clipboard API on plain http.
    tell('Share this', <Secret label="Link" value={link} hint="It opens for members of this tenant." />);
  }
}
