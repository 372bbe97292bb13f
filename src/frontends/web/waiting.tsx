import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Request } from '../../protocol/request.ts';
import { useLoaded } from './hooks.ts';
import { useT } from './language.ts';
import { navigate } from './route.ts';
import { Button, Icon } from './ui/index.ts';

type Waiting = Request & { sessionId: string };

/** Calls the user to the chats that wait: in the top bar, in the tab's title, and by a notification. */
export function WaitingMark(): ReactNode {
  const t = useT();
  const { data } = useLoaded<Waiting[]>('/api/requests');
  const [permission, setPermission] = useState(
    globalThis.Notification?.permission,
  );
  const known = useRef<string[]>(undefined);
  const count = new Set(data?.map(({ sessionId }) => sessionId)).size;

  useEffect(() => {
    document.title = count > 0 ? `(${count}) minicode` : 'minicode';
  }, [count]);

  useEffect(() => {
    const before = known.current;
    known.current = data?.map(tagOf);
    // What waited when the page opened is in plain sight.
    if (!before || globalThis.Notification?.permission !== 'granted') return;
    for (const request of data ?? []) {
      const isShown =
        document.hasFocus() && location.hash === `#${pathOf(request)}`;
      if (!isShown && !before.includes(tagOf(request)))
        notify(t('Waiting for your answer'), request);
    }
  }, [data, t]);

  return (
    <>
      {data?.[0] && (
        <a className="waiting-mark" href={`#${pathOf(data[0])}`}>
          {t(`${count} waiting`)}
        </a>
      )}
      {permission === 'default' && (
        <Button
          variant="ghost"
          aria-label={t('Notify me when a chat waits')}
          onClick={() => Notification.requestPermission().then(setPermission)}
        >
          <Icon name="bell" />
        </Button>
      )}
    </>
  );
}

/** Notifications with one tag replace each other, so many tabs show one. */
function tagOf({ sessionId, id }: Waiting): string {
  return `${sessionId}/${id}`;
}

function pathOf({ sessionId }: Waiting): string {
  return `/chat/${sessionId}`;
}

function notify(title: string, request: Waiting): void {
  try {
    const options = {
      body: request.title,
      tag: tagOf(request),
      icon: '/icon.svg',
    };
    new Notification(title, options).onclick = () => {
      focus();
      navigate(pathOf(request));
    };
  } catch {
    // Browsers on phones let only a service worker notify.
  }
}
