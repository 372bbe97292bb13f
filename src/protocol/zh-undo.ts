import type { Phrases } from './language.ts';

export const UNDO_PHRASES: Phrases = {
  'Undo "{0}"?': '撤销“{0}”吗？',
  'Redo "{0}"?': '恢复“{0}”吗？',
  Yes: '是',
  'Will restore: {0}': '将还原：{0}',
  'Will remove: {0}': '将删除：{0}',
  'Will put back in git: {0}': '将在 git 中还原：{0}',
  'Changed since by you or another session: {0}': '之后被你或其他会话改过：{0}',
  'Nothing to redo.': '没有可恢复的撤销。',
  'Nothing was changed.': '未做任何修改。',
  'This session has nothing to undo. "minicode undo" takes back the last turn of any session.':
    '本会话没有可撤销的修改。“minicode undo”可撤销任何会话的最近一轮。',
  'Undid "{0}".': '已撤销“{0}”。',
  'Redid "{0}".': '已恢复“{0}”。',
  'Did not fully undo "{0}".': '未能完全撤销“{0}”。',
  'Did not fully redo "{0}".': '未能完全恢复“{0}”。',
  'No full checkpoint could be saved for it, so other changes of it may remain. The next undo goes further back.':
    '这一轮未能保存完整的检查点，可能还有其他修改未还原。再次撤销将回退到更早的一轮。',
  'Restored: {0}': '已还原：{0}',
  'Removed: {0}': '已删除：{0}',
  'Changed since, so kept: {0}': '之后改过，已保留：{0}',
  'No copy, so not restored: {0}': '没有副本，无法还原：{0}',
  'Possibly the only copy, so left as it is: {0}':
    '可能是唯一的副本，保持不变：{0}',
  'Folders left as they are: {0}': '保持不变的目录：{0}',
  'Could not restore {0}: {1}': '无法还原 {0}：{1}',
  'What was replaced is in {0}': '被替换的内容保存在 {0}',
  'To restore the kept files too, run: minicode {0} --force':
    '如需一并还原保留的文件，请运行：minicode {0} --force',
  '{0} is back on {1}.': '{0} 已回到 {1}。',
  'The commit {0} is kept as {1}.': '提交 {0} 保存在 {1}。',
  'The commits after {0} stay on {1}. Restored files show as changes to them.':
    '{0} 之后的提交仍在 {1} 上。还原的文件会显示为未提交的修改。',
  'Saving a checkpoint: {0} files so far.':
    '正在保存检查点：已处理 {0} 个文件。',
};
