/** As much as is used of the libraries that bring no types. */

declare module 'saxen' {
  type Decode = (text: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      listener: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): this;
    on(event: 'closeTag' | 'cdata' | 'text', listener: (value: string, decode: Decode) => void): this;
    parse(xml: string): void;
    stop(): void;
  }
}

declare module 'dmn-js/lib/*' {
  export interface View {
    id: string;
    name?: string;
    type: 'drd' | 'decisionTable' | 'literalExpression' | 'boxedExpression';
  }

  export interface Viewer {
    get(name: 'injector'): import('./diagram/engine').Services;
    on(event: 'commandStack.changed', listener: (event: { trigger: string }) => void): void;
  }

  export default class Manager {
    constructor(options: object);
    importXML(xml: string, options: { open: boolean }): Promise<{ warnings: Error[] }>;
    saveXML(options: { format: boolean }): Promise<{ xml: string }>;
    getDefinitions(): { dmnDI?: { diagrams?: unknown[] } } | undefined;
    getViews(): View[];
    getActiveView(): View | undefined;
    getActiveViewer(): Viewer | undefined;
    open(view: View): Promise<{ warnings: Error[] }>;
    on(event: 'viewer.created', listener: (event: { viewer: Viewer }) => void): void;
    on(event: 'views.changed', listener: () => void): void;
    destroy(): void;
  }
}
