import { readWorkbook, Refusal } from './xlsx';

addEventListener('message', ({ data }: MessageEvent<Uint8Array>) => {
  try {
    postMessage(readWorkbook(data));
  } catch (error) {
    postMessage(error instanceof Refusal ? error.message : 'This file is damaged, or is not a workbook.');
  }
});
