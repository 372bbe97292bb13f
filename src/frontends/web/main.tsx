import './theme.css';
import './ui/ui.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { adoptToken } from './token.ts';

adoptToken();
// Opening the address in a tab that already shows the page does not load it anew.
addEventListener('hashchange', () => adoptToken() && location.reload());
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
