import { type IndexState, rebuildIndex } from '../../api/search';
import { ask } from '../../components/Dialog';
import { Progress } from '../../components/Progress';
import { toast } from '../../components/Toast';
import { formatSize, nameSome, plural } from '../../format';

/** Without `node`, it is about all nodes. */
export function askRebuild(done: () => void, node?: string): void {
  ask({
    title: node ? `Rebuild the search index of ${node}?` : 'Rebuild every node’s search index?',
    submit: 'Rebuild',
    body: (
      <p>All files are read again. Search goes on meanwhile, and says that its results may be incomplete.</p>
    ),
    async action() {
      toast(`Rebuilding on ${nameSome(await rebuildIndex(node))}`);
      done();
    },
  });
}

interface Props {
  node: string;
  index: IndexState;
  onRebuild: () => void;
}

export function SearchIndex({ node, index, onRebuild }: Props) {
  const { state, files, done, pending, unreadable, bytes } = index;
  const indexing = state === 'indexing';
  const facts = [
    plural(files, 'file'),
    formatSize(bytes),
    indexing && (pending > 0 ? `indexing, ${pending.toLocaleString('en')} to go` : 'indexing'),
    unreadable > 0 && `${unreadable.toLocaleString('en')} unreadable, named in its log`,
  ];
  return (
    <div class="bar">
      <div class="grow">
        <p class="muted small">Search index</p>
        <p>{facts.filter(Boolean).join(' · ')}</p>
        {indexing && <Progress label={`Indexing on ${node}`} done={done} total={done + pending} />}
      </div>
      <button aria-label={`Rebuild index of ${node}`} onClick={() => askRebuild(onRebuild, node)}>
        Rebuild index
      </button>
    </div>
  );
}
