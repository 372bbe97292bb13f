import type { Phrases } from '../../protocol/language.ts';

export const CLI_PHRASES: Phrases = {
  'To go on with this session: minicode --resume {0}':
    '继续此会话：minicode --resume {0}',
  'This project has its own configuration, which can run programs:':
    '此项目带有自己的配置，其中可能会运行程序：',
  'This minicode folder cannot hold your data. Create {0} for it?':
    '此 minicode 文件夹无法保存你的数据。要创建 {0} 来保存吗？',
  'No, keep nothing of this run': '不创建，本次运行不保存任何内容',
  'Yes, keep my data on this computer': '创建，把我的数据保存在这台电脑上',
  'Trust it?': '信任它吗？',
  'No, go on without it': '不信任，忽略它继续',
  'Yes, I have read these files': '信任，我已读过这些文件',
  'Answer with a number:': '请输入编号：',
  'Your words:': '请输入：',
};
