import type { Phrases } from './language.ts';
import { IDENTITY_PHRASES } from './zh-identity.ts';
import { MODEL_PHRASES } from './zh-models.ts';
import { UNDO_PHRASES } from './zh-undo.ts';

const APPROVALS: Phrases = {
  'Yes, once': '允许一次',
  'Yes, this file for this turn': '本轮允许修改此文件',
  'Yes, all edits for this turn': '本轮允许所有修改',
  'Yes, from now on': '以后都允许',
  'No, and tell the model why': '拒绝，并告诉模型原因',
  'Yes, for this session': '本次会话内允许',
  'Yes, and sandboxed commands need no approval for this session':
    '允许，且本次会话中沙箱内的命令无需再批准',
  'Run it once outside the sandbox, with my full rights':
    '在沙箱之外运行一次，使用我的全部权限',
  'It will run in the sandbox. Needs approval: {0}.':
    '将在沙箱内运行。需要批准：{0}。',
  'It will run with your full rights. Needs approval: {0}.':
    '将以你的全部权限运行。需要批准：{0}。',
  'It stays in the sandbox. Needs approval: {0}.':
    '命令仍在沙箱内。需要批准：{0}。',
  'it connects to port {0} of this computer': '会连接本机的 {0} 端口',
  'it connects to {0}, which is at the private address {1}':
    '会连接 {0}，它位于内网地址 {1}',
  'it reads {0}, which the sandbox hides': '会读取被沙箱隐藏的 {0}',
  'it writes in {0}': '会写入 {0}',
  'The sandbox stopped a command: {0}. To permit it: {1}':
    '沙箱拦下了一条命令：{0}。如需允许：{1}',
  'Type an answer': '输入回答',
  'Needs approval: {0}.': '需要批准：{0}。',
  'it reads outside the project': '会读取项目之外的内容',
  'it writes outside the project': '会写入项目之外',
  'it is not known to be read-only': '无法确定它是只读的',
  'it would run outside the sandbox': '将在沙箱之外运行',
  'there is no sandbox to run it in': '没有可用的沙箱',
  'it could do anything': '它可能执行任何操作',
  'it connects to {0}': '会连接 {0}',
  '{0} may hold secrets': '{0} 可能含有机密',
  'it changes {0}, which configures git or minicode':
    '会修改 {0}，这是 git 或 minicode 的配置',
  'the rule {0} asks about it': '规则 {0} 要求询问',
  'the rule {0} denies it': '规则 {0} 禁止此操作',
  'plan mode changes nothing': '计划模式不做任何修改',
  'Refused {0}: {1}.': '已拒绝 {0}：{1}。',
};

const REPORTS: Phrases = {
  '/{0} – {1}': '/{0} – {1}',
  'Session: {0}': '会话：{0}',
  'Folder: {0}': '目录：{0}',
  'Model: {0}': '模型：{0}',
  'Server: {0}': '服务器：{0}',
  'Still denied, as before: {0}. To lift a rule, resume on the command line and give it to --allow.':
    '仍与之前一样被禁止：{0}。如需解除某条规则，请在命令行恢复会话，并将它传给 --allow。',
  'This session still works as the agent {0}. To change that, resume on the command line with --agent.':
    '此会话仍以智能体 {0} 的身份工作。如需更改，请在命令行用 --agent 恢复会话。',
  'This session has no tools, since its agent {0} is gone. Resume on the command line with --agent.':
    '此会话的智能体 {0} 已不存在，因此没有可用工具。请在命令行用 --agent 恢复会话。',
  'Preparing {0} ({1} characters)': '正在准备 {0}（{1} 个字符）',
  'Reading the prompt: {0}% of {1}': '正在读取提示词：{0}%，共 {1}',
  'Carry out this plan?': '执行此计划吗？',
  'Approve, and ask me before each change': '批准，每次修改前询问我',
  'Approve, and work in auto mode': '批准，以 auto 模式执行',
  'Approve, with full access': '批准，给予完全权限',
  'Change it': '修改计划',
  'No, discard it': '不，放弃此计划',
  'The plan is discarded. Plan mode stays on.':
    '已放弃此计划，仍处于 plan 模式。',
  'Mode: {0}': '模式：{0}',
  'Context: {0} of {1} tokens ({2})': '上下文：{0} / {1} 个 token（{2}）',
  'Tokens: {0} in ({1} cached), {2} out':
    '用量：输入 {0}（缓存 {1}），输出 {2}',
  'Data folder: {0}': '数据目录：{0}',
  'Project settings: {0}': '项目配置：{0}',
  'Your settings: {0}': '个人配置：{0}',
  'Baked settings: {0}': '内置配置：{0}',
  '{0} (absent)': '{0}（不存在）',
  '{0} (not trusted)': '{0}（未信任）',
  'Which model?': '使用哪个模型？',
  'This session now uses {0}. To keep it, use /model config.':
    '本会话现在使用 {0}。如需保存，请用 /model config。',
  'Streaming is on.': '流式输出已开启。',
  'Streaming is off.': '流式输出已关闭。',
  'Interrupted.': '已中断。',
  'Go on with which session?': '继续哪个会话？',
  'Renamed to "{0}".': '已重命名为“{0}”。',
  'Already in that session.': '已经在该会话中。',
  'Nothing to undo.': '没有可撤销的修改。',
  'Nothing to rewind.': '没有可回退的内容。',
  'Nothing was rewound.': '未回退。',
  'Go back to before which prompt?': '回退到哪条消息之前？',
  'Went back to before this prompt:': '已回退到这条消息之前：',
  'This session has changed no files.': '本会话没有修改文件。',
  'These files have changed since. Restore them anyway?':
    '这些文件之后又被改过。仍要还原吗？',
  'No, keep them as they are': '不，保持现状',
  'Yes, and save a copy of them': '还原，并保存一份副本',
  Cancel: '取消',
  'There is nothing to compact.': '没有可压缩的内容。',
  'Compacted: the context is now about {0} tokens.':
    '已压缩：上下文现约 {0} 个 token。',
  'Context compacted ({0}): from {1} to about {2} tokens.':
    '上下文已压缩（{0}）：从 {1} 减到约 {2} 个 token。',
  'snipped old output': '裁剪旧输出',
  'collapsed finished steps': '折叠已完成的步骤',
  summarised: '已总结',
  'Demo: a scripted model drives the real tools in a scratch project.':
    '演示：由脚本模型在临时项目中驱动真实的工具。',
  'The keys in {0} are now sealed with your passphrase.':
    '{0} 中的密钥已用你的口令加密。',
  '{0} holds a key that whoever finds this folder can read. To seal it, start minicode in a terminal or with a MINICODE_PASSPHRASE of at least 8 characters.':
    '{0} 中有密钥，拿到此文件夹的人都能读取。要加密它，请在终端中启动 minicode，或设置至少 8 个字符的 MINICODE_PASSPHRASE。',
  'Not trusted, so only its deny and ask rules apply: {0}. Read it, then run "minicode trust".':
    '未信任，因此只有其中的 deny 和 ask 规则生效：{0}。请先阅读，再运行“minicode trust”。',
  'This folder is shared and {0} does not exist, so nothing of this run is kept.':
    '此文件夹是共享的，而 {0} 不存在，本次运行不会保存任何内容。',
  'Cannot write to {0}, so nothing of this run is kept.':
    '无法写入 {0}，本次运行不会保存任何内容。',
};

const OUTCOMES: Phrases = {
  'Files changed: {0}': '已修改的文件：{0}',
  'No files changed.': '没有修改任何文件。',
  '{0} and {1} more': '{0}，以及另外 {1} 个',
  'Running the check: {0}': '正在运行检查：{0}',
  'Check passed: {0}': '检查通过：{0}',
  'Check failed: {0}': '检查未通过：{0}',
  'The check still fails: {0}': '检查仍未通过：{0}',
  'The check could not be run: {0}': '无法运行检查：{0}',
  'The check {0} was not run: {1}': '未运行检查 {0}：{1}',
  'Plan mode runs no check.': '计划模式不运行检查。',
  'The check may pass only because its test was changed: {0}':
    '检查可能只是因为测试被修改才通过：{0}',
  'The model described a change, but changed no file.':
    '模型描述了修改，但没有改动任何文件。',
  "Take back this turn's edits, and let the model try afresh?":
    '撤回本轮的修改，让模型重新尝试吗？',
  'The attempt is kept as a patch.': '这次尝试会保存为补丁。',
  'Yes, as often as needed in this turn': '本轮需要时都撤回',
  'No, stop here': '不，到此为止',
  'That attempt led nowhere, so its edits to {0} were taken back. It is kept in {1}':
    '这次尝试没有进展，已撤回对 {0} 的修改，并保存在 {1}',
};

/** What sessions say to people, for every front end. */
export const SESSION_PHRASES: Phrases = {
  ...APPROVALS,
  ...REPORTS,
  ...OUTCOMES,
  ...IDENTITY_PHRASES,
  ...MODEL_PHRASES,
  ...UNDO_PHRASES,
};
