import { render } from 'preact';
import './styles/index.css';
import { App } from './App';
import { startNavigation } from './routing/navigation';
import { applyTheme } from './state/theme';

applyTheme();
startNavigation();
render(<App />, document.body);
