import type { Phrases } from './language.ts';

/** What a session says when its bot, provider or model is gone. */
export const IDENTITY_PHRASES: Phrases = {
  'All tools': '全部工具',
  'The bot of this session has been removed.': '本会话的机器人已被删除。',
  'The provider of this session, {0}, is no longer configured.':
    '本会话的模型服务 {0} 已不在配置中。',
  'The model {0} is no longer in this folder.': '模型 {0} 已不在此文件夹中。',
  'Go on with another in its place?': '改用另一个继续吗？',
};
