import { type ComponentProps, type ReactNode, useEffect, useRef } from 'react';
import { useT } from '../language.ts';
import { Icon } from './icon.tsx';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'secondary' | 'danger' | 'ghost';
  /** Each click of a quick series counts, as for an editor's Undo. */
  repeats?: boolean;
}

export function Button({
  variant = 'secondary',
  className = '',
  repeats,
  onClick,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      title={rest['aria-label']}
      className={`button ${variant} ${className}`}
      onClick={(event) => {
        // A double click's second half would act again, or on whatever has moved under it.
        if (event.detail > 1 && !repeats) event.preventDefault();
        else onClick?.(event);
      }}
      {...rest}
    />
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  /** One input, select or textarea. */
  children: ReactNode;
}

export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  return (
    <div className="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the child is the control */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small className="muted">{hint}</small>}
      {error && (
        <small className="error" role="alert">
          {error}
        </small>
      )}
    </div>
  );
}

export function Card({
  className = '',
  ...rest
}: ComponentProps<'section'>): ReactNode {
  return <section className={`card ${className}`} {...rest} />;
}

interface BadgeProps {
  tone?: 'neutral' | 'accent' | 'success' | 'warning' | 'danger';
  children: ReactNode;
}

export function Badge({ tone = 'neutral', children }: BadgeProps): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

interface ModalProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Modal({ title, onClose, children }: ModalProps): ReactNode {
  const t = useT();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    dialog.current
      ?.querySelector<HTMLElement>('input, select, textarea')
      ?.focus();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={dialog} className="modal" aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <Button variant="ghost" aria-label={t('Close')} onClick={onClose}>
          <Icon name="close" />
        </Button>
      </header>
      {children}
    </dialog>
  );
}

interface PageProps {
  title: string;
  description?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page(props: PageProps): ReactNode {
  return (
    <div className="page">
      <header>
        <div>
          <h1>{props.title}</h1>
          {props.description && <p className="muted">{props.description}</p>}
        </div>
        <div className="row">{props.actions}</div>
      </header>
      {props.children}
    </div>
  );
}
