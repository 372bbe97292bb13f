import type { Phrases } from '../../../protocol/language.ts';

export const RENDER_PHRASES: Phrases = {
  '+1 line': '另有 1 行',
  '+{0} lines': '另有 {0} 行',
  'Ctrl+O to expand': 'Ctrl+O 展开',
  'Exit code {0}': '退出码 {0}',
  'Stopped with no result': '已中止，没有结果',
  'Thinking…': '思考中…',
  Thought: '已思考',
  '[Image {0}]': '[图片 {0}]',
};
