import './theme.css';
import './ui/ui.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { adoptToken } from './token.ts';
import { guardUnsentInput } from './unsent.ts';

adoptToken();
guardUnsentInput();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
