import { render } from 'preact';
import { App } from './App';
import { startNavigation } from './routing/navigation';
import './styles/index.css';

startNavigation();
render(<App />, document.body);
