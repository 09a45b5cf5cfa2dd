import Modeler from 'bpmn-js/lib/Modeler';
import NavigatedViewer from 'bpmn-js/lib/NavigatedViewer';
import type ElementRegistry from 'diagram-js/lib/core/ElementRegistry';
import type { TextViewProps } from '..';
import blank from './blank.bpmn?raw';
import { Diagram } from './Diagram';
import { colours, Hindrance, type Notation } from './engine';
import 'bpmn-js/dist/assets/bpmn-js.css';
import 'bpmn-js/dist/assets/bpmn-font/css/bpmn-codes.css';

const noLayout =
  'This process has no layout: the file says what its steps are, but not where to draw them. ' +
  'Export it again with its diagram from the tool that made it, or edit it as text.';

/** A listener's priority. */
const beforeSorting = 3000;

const bpmn: Notation = {
  name: 'BPMN 2.0',
  blank,
  start({ container, editable, onEdit, onShow }) {
    const library = new (editable ? Modeler : NavigatedViewer)({ container, bpmnRenderer: colours });
    // An import clears the stack, which is no edit.
    library.on('commandStack.changed', ({ trigger }: { trigger: string }) => {
      if (trigger !== 'clear') onEdit();
    });
    library.on('root.set', onShow);
    // bpmn-js sorts the layout by depth as it writes. That can wait until shapes come or go.
    const count = () =>
      library.get<ElementRegistry>('elementRegistry').filter(({ type }) => type !== 'label').length;
    let sorted = 0;
    library.on('import.done', () => void (sorted = count()));
    library.on('saveXML.start', beforeSorting, (event: { stopPropagation: () => void }) => {
      if (sorted === count()) event.stopPropagation();
      sorted = count();
    });
    return {
      async read(xml) {
        try {
          return (await library.importXML(xml)).warnings as unknown as Error[];
        } catch (error) {
          throw String(error).includes('no diagram to display') ? new Hindrance(noLayout) : error;
        }
      },
      write: async () => (await library.saveXML({ format: true })).xml ?? '',
      drawing: () => library.get('injector'),
      parts: () => [],
      destroy: () => library.destroy(),
    };
  },
};

export const Bpmn = (props: TextViewProps) => <Diagram {...props} notation={bpmn} />;
