import {
  type ReactNode,
  useEffect,
  useState,
  useSyncExternalStore,
} from 'react';
import { UNAUTHORIZED } from './api.ts';
import { UnlockBar } from './config/passphrase.tsx';
import { Connection, ConnectionContext } from './connection.ts';
import { LanguageContext, useT } from './language.ts';
import { PAGES, type PageEntry } from './pages.ts';
import { useLanguage, useTheme } from './preferences.ts';
import { usePath } from './route.ts';
import { useStoredText } from './stored.ts';
import { storedToken, TOKEN_KEY } from './token.ts';
import { Button, Card, Icon } from './ui/index.ts';
import { WaitingMark } from './waiting.tsx';

export function App(): ReactNode {
  const [language, setLanguage] = useLanguage();
  const admitted = useAdmitted();
  const [connection] = useState(() => new Connection());
  useEffect(
    () => (admitted ? connection.open() : undefined),
    [admitted, connection],
  );
  const path = usePath();
  const page =
    PAGES.find((one) => `${path}/`.startsWith(`${one.path}/`)) ?? PAGES[0];
  return (
    <LanguageContext value={language}>
      <ConnectionContext value={connection}>
        <header className="top-bar">
          <span className="brand">
            <img src="/icon.svg" alt="" />
            <span>minicode</span>
          </span>
          {admitted && <Navigation current={page} />}
          {admitted && <WaitingMark />}
          <Button
            variant="ghost"
            onClick={() => setLanguage(language === 'en' ? 'zh' : 'en')}
          >
            {language === 'en' ? '中文' : 'EN'}
          </Button>
          <ThemeSwitch />
        </header>
        {admitted && <ConnectionBar connection={connection} />}
        {admitted && <UnlockBar />}
        <main>{admitted ? page && <page.Component /> : <Locked />}</main>
      </ConnectionContext>
    </LanguageContext>
  );
}

/** After a restart, the new address opened in one tab lets the others in again. */
function useAdmitted(): boolean {
  const token = useStoredText(TOKEN_KEY, localStorage);
  const [refused, setRefused] = useState('');
  useEffect(() => {
    const refuse = (event: Event): void =>
      setRefused((event as CustomEvent<string>).detail);
    addEventListener(UNAUTHORIZED, refuse);
    return () => removeEventListener(UNAUTHORIZED, refuse);
  }, []);
  return token !== '' && token !== refused;
}

function ConnectionBar({ connection }: { connection: Connection }): ReactNode {
  const t = useT();
  if (useSyncExternalStore(connection.onState, () => connection.isUp))
    return null;
  return (
    <p className="notice-bar" role="status">
      {t('The connection to minicode is lost. Trying again…')}
    </p>
  );
}

function Navigation({ current }: { current?: PageEntry }): ReactNode {
  const t = useT();
  return (
    <nav aria-label={t('Pages')}>
      {PAGES.map((page) => (
        <a
          key={page.path}
          href={`#${page.path}`}
          aria-current={page === current ? 'page' : undefined}
        >
          {t(page.label)}
        </a>
      ))}
    </nav>
  );
}

function ThemeSwitch(): ReactNode {
  const t = useT();
  const [theme, setTheme] = useTheme();
  const other = theme === 'dark' ? 'light' : 'dark';
  return (
    <Button
      variant="ghost"
      aria-label={
        other === 'dark'
          ? t('Switch to the dark theme')
          : t('Switch to the light theme')
      }
      onClick={() => setTheme(other)}
    >
      <Icon name={other} />
    </Button>
  );
}

function Locked(): ReactNode {
  const t = useT();
  const title = storedToken()
    ? 'The access token is no longer valid'
    : 'This page needs its access token';
  return (
    <Card className="locked" role="alert">
      <h1>{t(title)}</h1>
      <p className="muted">
        {t(
          'Open the whole address that this command printed in your terminal. It ends in a token, which keeps other people and programs out.',
        )}
      </p>
      <code>minicode serve</code>
    </Card>
  );
}
