import { render } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type Slot, styleFileUrl } from '../api/styles';
import { Field } from '../components/Form';
import { Icon } from '../components/Icon';
import { Notice } from '../components/Notice';
import { Row } from '../components/Row';
import logo from '../logo.svg';
import { styleNonce } from '../nonce';
import type { Pictures } from './Images';
import { setImages } from './wear';

interface Props {
  style: string;
  slot: Slot;
  body: string;
  pictures: Pictures;
}

/** A sample of the UI in a frame of its own, so that no draft can spoil the editor. The frame has this page's policy. */
export function Preview({ style, slot, body, pictures }: Props) {
  const [page, setPage] = useState<Document | null>(null);
  const draft = useRef<HTMLStyleElement>(undefined);

  useLayoutEffect(() => {
    if (!page) return;
    const add = <K extends keyof HTMLElementTagNameMap>(tag: K, properties: object) =>
      page.head.appendChild(Object.assign(page.createElement(tag), properties));
    for (const { href } of document.querySelectorAll<HTMLLinkElement>(
      'link[rel="stylesheet"]:not([data-slot])',
    )) {
      add('link', { rel: 'stylesheet', href });
    }
    add('base', { href: styleFileUrl(style, '') });
    draft.current = add('style', { nonce: styleNonce });
    page.body.addEventListener('click', (event) => event.preventDefault());
    render(<Sample />, page.body);
    return () => render(null, page.body);
  }, [page, style]);

  useLayoutEffect(() => {
    if (!page || !draft.current) return;
    draft.current.textContent = body.replace(/^\uFEFF/, '');
    page.documentElement.dataset.theme = slot;
    setImages(
      page.documentElement,
      Object.fromEntries(Object.entries(pictures).map(([name, { url }]) => [name, url])),
    );
  }, [page, slot, body, pictures]);

  return (
    <iframe
      class="style-preview"
      title="Preview of the style"
      srcdoc='<!doctype html><html lang="en"><title>Preview</title></html>'
      onLoad={({ currentTarget }) => setPage(currentTarget.contentDocument)}
    />
  );
}

function Sample() {
  return (
    <div class="app">
      <header class="site-header" aria-label="Sample header">
        <a class="brand grow" href="#top" aria-label="Cairn home">
          <img src={logo} alt="" width={28} height={28} />
          <span>Cairn</span>
        </a>
        <button class="quiet">Locks</button>
        <button>
          <Icon name="person" /> ana
        </button>
      </header>
      <div class="page">
        <div class="bar">
          <h2 class="grow">Loans</h2>
          <button>Upload</button>
          <button class="primary">New file</button>
        </div>
        <ul class="box">
          <Row icon="dir" title={<a href="#rules">rules</a>} detail="Changed an hour ago" />
          <Row icon="file" title={<a href="#pricing">pricing.yaml</a>} detail="Changed yesterday">
            <span class="badge warning">Locked</span>
          </Row>
        </ul>
        <Notice tone="info">Ben has this file open too.</Notice>
        <Field label="Message" placeholder="Say what has changed" />
      </div>
    </div>
  );
}
