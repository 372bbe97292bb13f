import type { Phrases } from '../../../protocol/language.ts';

export const CHAT_PHRASES: Phrases = {
  'Send the pairing code from the Platforms page of minicode.':
    '请发送 minicode“平台”页面上的配对码。',
  'Paired. Send a task, /new for a new session, or /stop.':
    '配对成功。请发送任务；/new 开始新会话，/stop 停止。',
  'Only text messages are read.': '只能读取文字消息。',
  'The only commands here are /new and /stop.':
    '这里只能使用 /new 和 /stop 命令。',
  'The next message starts a new session.': '下一条消息将开始新会话。',
  'Nothing is running.': '当前没有正在运行的任务。',
  'Stopped.': '已停止。',
  'Done.': '已完成。',
  'Stopped at the limit of replies.': '已达到回复次数上限，已停止。',
  'Error: {0}': '错误：{0}',
  'Reply with a number, or /stop.': '请回复序号，或发送 /stop。',
  '(add your words after the number)': '（在序号后写上你的话）',
  'That was sent before the question, so it is no answer.':
    '这条消息发送于提问之前，不算作回答。',
};
