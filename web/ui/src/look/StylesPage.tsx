import { deleteStyle, listStyles, renameStyle, saveStyle, type Style } from '../api/styles';
import { Blank } from '../components/Blank';
import { ask } from '../components/Dialog';
import { NameField } from '../components/fields';
import { Icon } from '../components/Icon';
import { Loaded } from '../components/Loaded';
import { Menu } from '../components/Menu';
import { Row } from '../components/Row';
import { Page } from '../components/Section';
import { plural } from '../format';
import { navigate } from '../routing/navigation';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import { useRefresh } from '../state/useRefresh';
import { StyleEditor } from './StyleEditor';

function askNew(): void {
  ask({
    title: 'New style',
    submit: 'Create style',
    body: <NameField label="Style name" />,
    async action({ text }) {
      const empty = { light_theme: {}, light_css: '', dark_theme: {}, dark_css: '' };
      await saveStyle({ name: text('name') }, { ...empty, revision: 0 });
      navigate(links.style(text('name')));
    },
  });
}

function askRename(style: Style, done: () => void): void {
  ask({
    title: `Rename ${style.name}`,
    submit: 'Rename',
    body: (
      <>
        <p>Its tenants keep it.</p>
        <NameField label="Style name" initial={style.name} />
      </>
    ),
    action: ({ text }) => renameStyle(style, text('name')).then(done),
  });
}

function askDelete(style: Style, done: () => void): void {
  ask({
    title: `Delete ${style.name}?`,
    submit: 'Delete style',
    danger: true,
    body: <p>Its themes, CSS and images go with it.</p>,
    action: () => deleteStyle(style).then(done),
  });
}

function summary({ light_hash, dark_hash, images, cell }: Style): string {
  const count = Object.keys(images).length;
  const slots = light_hash === dark_hash ? 'One look' : 'Light and dark';
  return [slots, count > 0 && plural(count, 'image'), `kept by the cell ${cell}`].filter(Boolean).join(' · ');
}

function StyleList() {
  const styles = useLoad(listStyles);
  useRefresh(styles.reload);
  const add = (
    <button class="primary" onClick={askNew}>
      <Icon name="plus" /> New style
    </button>
  );
  return (
    <Page title="Styles" actions={add}>
      <Loaded from={styles}>
        {(all) =>
          all.length === 0 ? (
            <Blank icon="image" title="There are no styles yet">
              <p>A style gives a tenant its own colours, font and logo.</p>
            </Blank>
          ) : (
            <ul class="box" aria-label="Styles">
              {all.map((style, i) => {
                const { id, name } = style;
                const hidden = all[i - 1]?.name === name;
                const title = hidden ? name : <a href={links.style(name)}>{name}</a>;
                return (
                  <Row key={id} icon="image" title={title} detail={summary(style)}>
                    {!hidden && (
                      <Menu label={`Actions for ${name}`}>
                        <button onClick={() => askRename(style, styles.reload)}>Rename</button>
                        <button onClick={() => askDelete(style, styles.reload)}>Delete</button>
                      </Menu>
                    )}
                  </Row>
                );
              })}
            </ul>
          )
        }
      </Loaded>
      <p class="muted">
        Give a style to a <a href={links.tenants}>tenant</a> on that tenant’s Style tab.
      </p>
    </Page>
  );
}

export const StylesPage = ({ name }: { name?: string }) =>
  name ? <StyleEditor name={name} /> : <StyleList />;
