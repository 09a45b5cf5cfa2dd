import { EditorView } from '@codemirror/view';
import Modeler, { type View } from 'dmn-js/lib/Modeler';
import NavigatedViewer from 'dmn-js/lib/NavigatedViewer';
import type { TextViewProps } from '..';
import { styleNonce } from '../../nonce';
import blank from './blank.dmn?raw';
import { Diagram } from './Diagram';
import { asVersion13 } from './dmnVersions';
import { colours, Hindrance, type Notation } from './engine';
import 'dmn-js/dist/assets/dmn-js-shared.css';
import 'dmn-js/dist/assets/dmn-js-drd.css';
import 'dmn-js/dist/assets/dmn-js-decision-table.css';
import 'dmn-js/dist/assets/dmn-js-decision-table-controls.css';
import 'dmn-js/dist/assets/dmn-js-literal-expression.css';
import 'dmn-js/dist/assets/dmn-js-boxed-expression.css';
import 'dmn-js/dist/assets/dmn-js-boxed-expression-controls.css';
import 'dmn-js/dist/assets/dmn-font/css/dmn-codes.css';

// dmn-js makes editors that know no nonce. They share one style element, which the first editor creates.
new EditorView({ extensions: EditorView.cspNonce.of(styleNonce) }).destroy();

const nothingToDraw =
  'This model has no layout, and no decision table or expression to show. ' +
  'Export it again with its diagram from the tool that made it, or edit it as text.';

const dmn: Notation = {
  name: 'DMN',
  blank,
  start({ container, editable, onEdit, onShow }) {
    const library = new (editable ? Modeler : NavigatedViewer)({
      container,
      common: { debounceInput: false },
      drd: { drdRenderer: colours },
    });
    library.on('viewer.created', ({ viewer }) =>
      viewer.on('commandStack.changed', ({ trigger }) => {
        if (trigger !== 'clear') onEdit();
      }),
    );
    library.on('views.changed', () => {
      // A table that cannot be edited has nothing else by which the keyboard could scroll it.
      if (!editable) container.querySelector('.tjs-table-container')?.setAttribute('tabindex', '0');
      onShow();
    });
    const drawable = (view: View) => view.type !== 'drd' || library.getDefinitions()?.dmnDI?.diagrams?.length;
    let restore = (xml: string) => xml;

    return {
      async read(text) {
        const translated = asVersion13(text);
        const last = library.getActiveView();
        const { warnings } = await library.importXML(translated.xml, { open: false });
        restore = translated.restore;
        const views = library.getViews().filter(drawable);
        const tables = views.filter(({ type }) => type === 'decisionTable');
        // A model with a single table is opened for that table.
        const view = views.find(({ id }) => id === last?.id) ?? (tables.length === 1 ? tables : views)[0];
        if (!view) throw new Hindrance(nothingToDraw);
        return [...warnings, ...(await library.open(view)).warnings];
      },
      write: async () => restore((await library.saveXML({ format: true })).xml),
      drawing: () =>
        library.getActiveView()?.type === 'drd' ? library.getActiveViewer()?.get('injector') : undefined,
      parts: () =>
        library
          .getViews()
          .filter(drawable)
          .map((view) => ({
            id: view.id,
            name: view.type === 'drd' ? 'Overview' : (view.name ?? view.id),
            active: view.id === library.getActiveView()?.id,
            open: () => void library.open(view),
          })),
      destroy: () => library.destroy(),
    };
  },
};

export const Dmn = (props: TextViewProps) => <Diagram {...props} notation={dmn} />;
