export { takeUnsentReplies } from './answers.ts';
export { Badge, Button, Card, Field, Modal, Page } from './basics.tsx';
export { Icon } from './icon.tsx';
export { RequestCard, sendAnswer } from './request-card.tsx';
export { reveal } from './reveal.ts';
export { ViewBlock } from './view-block.tsx';
