import { type RefObject, useLayoutEffect, useRef } from 'react';

const NEAR_END_PIXELS = 60;

/** Keeps a scroller at its end until the person scrolls up, and again when `restart` changes. */
export function useFollowing(
  restart: number,
): RefObject<HTMLDivElement | null> {
  const ref = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is the trigger
  useLayoutEffect(
    () => (ref.current ? follow(ref.current) : undefined),
    [restart],
  );
  return ref;
}

function follow(scroller: HTMLElement): () => void {
  let following = true;
  let lastTop = 0;
  function onScroll(): void {
    const { scrollHeight, scrollTop, clientHeight } = scroller;
    const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
    if (atEnd || scrollTop < lastTop) following = atEnd;
    lastTop = scrollTop;
  }
  // What the person unfolds must stay where it is.
  function onClick({ target }: Event): void {
    if ((target as Element).closest('summary')) following = false;
  }
  const sizes = new ResizeObserver(() => {
    if (following) scroller.scrollTop = scroller.scrollHeight;
    else onScroll();
  });
  for (const box of [scroller, ...scroller.children]) sizes.observe(box);
  scroller.addEventListener('scroll', onScroll);
  scroller.addEventListener('click', onClick);
  return () => {
    sizes.disconnect();
    scroller.removeEventListener('scroll', onScroll);
    scroller.removeEventListener('click', onClick);
  };
}
