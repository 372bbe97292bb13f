import { type ReactNode, useEffect, useState } from 'react';
import { UNAUTHORIZED } from './api.ts';
import { LanguageContext, useT } from './language.ts';
import { PAGES, type PageEntry } from './pages.ts';
import { useLanguage, useTheme } from './preferences.ts';
import { usePath } from './route.ts';
import { storedToken } from './token.ts';
import { Button, Card, Icon } from './ui/index.ts';

export function App(): ReactNode {
  const [language, setLanguage] = useLanguage();
  const admitted = useAdmitted();
  const path = usePath();
  const page =
    PAGES.find((one) => `${path}/`.startsWith(`${one.path}/`)) ?? PAGES[0];
  return (
    <LanguageContext value={language}>
      <header className="top-bar">
        <span className="brand">
          <img src="/icon.svg" alt="" />
          <span>minicode</span>
        </span>
        {admitted && <Navigation current={page} />}
        <Button
          variant="ghost"
          onClick={() => setLanguage(language === 'en' ? 'zh' : 'en')}
        >
          {language === 'en' ? '中文' : 'EN'}
        </Button>
        <ThemeSwitch />
      </header>
      <main>{admitted ? page && <page.Component /> : <Locked />}</main>
    </LanguageContext>
  );
}

function useAdmitted(): boolean {
  const [admitted, setAdmitted] = useState(storedToken() !== null);
  useEffect(() => {
    const refuse = (): void => setAdmitted(false);
    addEventListener(UNAUTHORIZED, refuse);
    return () => removeEventListener(UNAUTHORIZED, refuse);
  }, []);
  return admitted;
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
