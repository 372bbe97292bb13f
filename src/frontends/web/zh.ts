import type { Phrases } from '../../protocol/language.ts';

export const FRAME_PHRASES: Phrases = {
  Chat: '对话',
  Workflows: '工作流',
  Providers: '模型服务',
  Bots: '机器人',
  Platforms: '平台',
  Pages: '页面',
  Close: '关闭',
  Cancel: '取消',
  Send: '发送',
  'Switch to the dark theme': '切换到深色主题',
  'Switch to the light theme': '切换到浅色主题',
  'This page needs its access token': '此页面需要访问令牌',
  'The access token is no longer valid': '访问令牌已失效',
  'Open the whole address that this command printed in your terminal. It ends in a token, which keeps other people and programs out.':
    '请打开此命令在终端中输出的完整地址。地址末尾的令牌可阻止其他人和程序访问。',
  'Cannot reach minicode. Is it still running?':
    '无法连接 minicode。它还在运行吗？',
  'Show all {0} lines': '显示全部 {0} 行',
  'exit code {0}': '退出码 {0}',
  'Waiting for your answer': '等待你的回答',
  pending: '待办',
  'in progress': '进行中',
  completed: '已完成',
};
