import { render } from 'preact';
import './styles/index.css';
import { App } from './App';
import { startWearing } from './look/wear';
import { startNavigation } from './routing/navigation';
import { applyTheme } from './state/theme';

applyTheme();
startWearing();
startNavigation();
render(<App />, document.body);
